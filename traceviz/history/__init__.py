"""Questions across all of a user's runs, which the index answers: search, usage and lessons."""
