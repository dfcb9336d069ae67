"""Writes a run as one ATIF trajectory, the format of Harbor."""
