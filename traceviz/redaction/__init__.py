"""Finds secrets, and replaces each with a placeholder that names its kind."""
