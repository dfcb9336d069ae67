"""Claude Code's transcripts. The format is internal, so what is not known is bookkeeping."""
