"""OpenCode: its SQLite database, its older folder of JSON files, and its exports."""
