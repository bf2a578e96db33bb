"""Any text as the name of one file or folder, on every system."""

import re
import unicodedata
from pathlib import Path

from facekin.pipeline.interchange.sidecars import split_name

LONGEST = 180
"""Bytes. File systems allow 255, which leaves room for a suffix and an extension."""

_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]|^[. ]|[. ]$')
_DEVICE = re.compile(r"(CON(?:IN\$|OUT\$)?|PRN|AUX|NUL|COM[0-9¹²³]|LPT[0-9¹²³])(?= *(?:\.|$))", re.I)


def safe_name(text: str) -> str:
    """The text, cut short and with `_` for whatever some system forbids in a name."""
    short = _FORBIDDEN.sub("_", text).encode()[:LONGEST].decode(errors="ignore")
    name = _FORBIDDEN.sub("_", short) or "_"
    device = _DEVICE.match(name)
    return f"{device[0]}_{name[device.end() :]}" if device else name


def comparable(name: str) -> str:
    """A key that is equal for names that Windows or macOS take for the same."""
    return unicodedata.normalize("NFC", name).casefold()


def free_names(paths: list[Path], taken: set[str]) -> list[str]:
    """Names with one stem for a photo and its clip, if any. They are added to the `comparable` names `taken`.

    The stem is the photo's own, else that with its folder's name, else that with a number.
    """
    stems = [split_name(path.name)[0] for path in paths]
    extensions = [
        safe_name(f"x{path.name.removeprefix(stem)[:20]}")[1:]
        for path, stem in zip(paths, stems, strict=True)
    ]
    own = safe_name(stems[0])
    stem, number = own, len(taken)

    def is_taken(stem: str) -> bool:
        return any(comparable(stem + extension) in taken for extension in extensions)

    if is_taken(stem):
        stem = safe_name(f"{own} ({paths[0].parent.name})")
    while is_taken(stem):
        stem = f"{own} ({(number := number + 1)})"
    taken.update(comparable(stem + extension) for extension in extensions)
    return [stem + extension for extension in extensions]
