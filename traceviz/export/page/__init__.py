"""Exports the viewer and one trace as an HTML file, which opens from disk and fetches nothing."""
