"""Full-text search over the history, and the history of a file."""
