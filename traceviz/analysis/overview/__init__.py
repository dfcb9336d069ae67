"""The short texts about a run that the overview, `status` and `recall` show."""
