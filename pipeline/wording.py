"""Phrases that messages share."""


def counted(number: int, noun: str, plural: str = "") -> str:
    """`1 face`, `2,500 faces`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
