"""Which positions are real."""

Position = tuple[float, float]


def position(latitude: float, longitude: float) -> Position | None:
    """The position, or None for NaN, a place off the globe, and the 0, 0 written without a fix."""
    real = abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude, longitude) != (0, 0)
    return (latitude, longitude) if real else None
