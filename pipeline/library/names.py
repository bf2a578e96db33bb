"""What may be a person's name, and when two names are the same."""

import re
import unicodedata

from facekin.pipeline.errors import UsageError

LONGEST_NAME = 200

_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def clean_name(name: str) -> str:
    """The name with its accents composed and its spaces single."""
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if len(name) > LONGEST_NAME:
        raise UsageError(f"a name can have at most {LONGEST_NAME} characters")
    if _NOT_TEXT.search(name):
        raise UsageError("a name cannot hold control characters, or bytes that are not text")
    return name


def name_key(name: str) -> str:
    return clean_name(name).casefold()
