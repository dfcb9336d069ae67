"""Finding runs on disk, and reading their bytes: plain, compressed, piped or still growing."""
