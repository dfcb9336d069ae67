"""Where and why a run went wrong: findings and scores, from events alone. No I/O, no clock."""
