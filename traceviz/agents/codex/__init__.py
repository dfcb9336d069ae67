"""Codex's rollouts. The story is built from response items; events add detail to it."""
