"""Recording Claude Code through its hooks: one short process for each thing that it does."""
