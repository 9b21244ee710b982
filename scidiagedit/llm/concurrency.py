"""How many requests are under way at once. It stands alone, so that naming the default loads nothing."""

# As many as the paper runs.
DEFAULT_CONCURRENCY = 8
