"""Exports a run as one file to share. Every format is made from the same redacted trace."""
