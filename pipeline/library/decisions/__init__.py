"""The user's decisions, which nothing can recompute."""
