"""Simulated runs, written through the real emitter. They say what happened, never how it went."""
