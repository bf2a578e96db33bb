"""Names in the formats of other photo programs."""
