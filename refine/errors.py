"""The one error that `refine` raises on purpose."""


class InputError(ValueError):
    """The faces, knowledge or settings are unusable; the message names the row, column or setting."""
