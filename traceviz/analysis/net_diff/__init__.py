"""The net diff of a run: its edits composed, file by file."""
