"""GitHub Copilot CLI: its event logs, and the workspace file beside each."""
