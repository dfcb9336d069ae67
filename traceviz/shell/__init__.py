"""What shell commands and their outputs say, by their words alone. Nothing is ever run."""
