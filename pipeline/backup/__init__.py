"""The user's decisions, to and from one plain file."""
