"""The review page and the loopback server behind it."""
