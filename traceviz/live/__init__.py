"""Runs kept up to date as their files change: a digest of each, and the events of viewed ones."""
