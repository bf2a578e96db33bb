"""The stored grouping, which is derived from the measurements and the decisions."""
