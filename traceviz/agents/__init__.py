"""One folder for each agent whose runs can be read, and what their decoders share.

`agent.py` says what an agent must know, and `registry.py` lists them. This file imports nothing,
since Claude Code's hook loads it at every tool call.
"""
