"""Comparing two runs side by side, or many runs in groups."""
