"""Records Claude Code through its hooks, which start one short process for each event."""
