"""The history in one disposable SQLite file, and the reading of runs into it."""
