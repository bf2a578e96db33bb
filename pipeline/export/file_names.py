"""Any text as the name of one file or folder, on every system."""

import re
import unicodedata

LONGEST = 180
"""Bytes. File systems allow 255, which leaves room for a suffix and an extension."""

_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]|^[. ]|[. ]$')
_DEVICE = re.compile(r"(CON(?:IN\$|OUT\$)?|PRN|AUX|NUL|COM[0-9¹²³]|LPT[0-9¹²³])(?= *(?:\.|$))", re.I)


def safe_name(text: str) -> str:
    short = _FORBIDDEN.sub("_", text).encode()[:LONGEST].decode(errors="ignore")
    name = _FORBIDDEN.sub("_", short) or "_"
    device = _DEVICE.match(name)
    return f"{device[0]}_{name[device.end() :]}" if device else name


def comparable(name: str) -> str:
    """Equal for names that Windows or macOS take for the same."""
    return unicodedata.normalize("NFC", name).casefold()
