"""Renders events as HTML, through the templates. Trace text stays text."""
