"""The merge loop, its candidates and evidence, and the suggestions that it leaves."""
