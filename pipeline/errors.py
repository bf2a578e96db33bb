"""Failures that the user can put right; the command line prints them without a traceback."""


class UserError(Exception):
    """The job failed for a reason that the message names (exit status 1)."""


class UsageError(UserError):
    """An argument, option or setting is wrong (exit status 2)."""
