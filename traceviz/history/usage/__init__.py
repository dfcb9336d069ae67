"""Tokens and dollars across the history, by each request's own time and model."""
