"""Traces kept up to date as their files change: the watcher feeding the parser."""
