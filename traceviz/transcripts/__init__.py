"""Agents' own files on disk: where they are kept, and which belong together."""
