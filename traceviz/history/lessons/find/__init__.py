"""Finds the mistakes in one run, from what its analysis has kept. One module for each sort."""
