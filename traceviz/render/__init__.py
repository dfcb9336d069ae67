"""Events into HTML, through the templates. Trace text stays text."""
