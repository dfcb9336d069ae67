"""Writes traces: an update becomes one redacted line, appended whole to its issue's file."""
