"""Finding secrets, and replacing each with a placeholder that names its kind."""
