"""The error and the warning that `refine` raises on purpose."""


class InputError(ValueError):
    """The faces, knowledge or settings are unusable; the message names the row, column or setting."""


class ContextWarning(UserWarning):
    """Columns that look meant as context were not used."""
