"""What the user and the agent said to each other, and which of it was a correction."""
