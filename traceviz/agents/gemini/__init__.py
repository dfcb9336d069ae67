"""Gemini CLI's session logs, and the single JSON documents that came before them."""
