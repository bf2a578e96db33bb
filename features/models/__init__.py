"""Model files, the runtime, and each network."""
