"""Copies a transcript into the trace folder, as a redacted trace with the same stats."""
