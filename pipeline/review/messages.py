"""Words an error for the page."""

import re

_COMMAND_HINT = re.compile(r"[;.] [^;.]*`facekin [^`]*`[^;.]*")


def for_the_page(message: str) -> str:
    """The message as a sentence, without its advice on what to type in a terminal."""
    text = _COMMAND_HINT.sub("", message).encode(errors="replace").decode()
    return f"{text[:1].upper()}{text[1:].rstrip('.')}."
