"""Bytes from files, whether finished or growing. Nothing here knows what they mean."""
