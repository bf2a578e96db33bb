"""What can go wrong while measuring, with messages written for the user."""


class UnreadablePhotoError(Exception):
    """One file cannot be measured; the message is the reason to record."""


class ModelError(Exception):
    """A face model is missing, damaged or misdescribed, so no photo can be measured."""
