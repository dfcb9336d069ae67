"""Maintains a trace folder: the checks of `doctor`, and the rules of `prune`."""
