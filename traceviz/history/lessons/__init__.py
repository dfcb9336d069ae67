"""Lessons: mistakes that recur across runs, grouped by cause and ranked by what they cost."""
