"""Many runs at once. All of it derives from their digests; there is no second store."""
