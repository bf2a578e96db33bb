"""Picasa's face boxes, from each folder's `.picasa.ini`, and its contacts' names."""

import os
import re
import stat
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

from facekin.pipeline.areas import Area, Region
from facekin.pipeline.interchange.sidecars import LARGEST_SIDECAR, read_sidecar
from facekin.pipeline.interchange.tags import MOST_NAMES, Tags
from facekin.pipeline.text_files import read_as_text

INI_NAMES = (".picasa.ini", "picasa.ini")
CONTACTS = "contacts.xml"
NOBODY = (0, 0xFFFFFFFFFFFFFFFF)
"""The ids of a face that nobody has named."""
_FACE = re.compile(r"rect64\(([0-9a-f]{1,16})\)\s*,\s*([0-9a-f]{1,16})", re.I)

Sections = dict[str, dict[str, str]]


class PicasaFolder:
    """One folder's ini file. It is read when first asked about a photo."""

    def __init__(self, ini: Path) -> None:
        self.ini = ini
        # Picasa lets a folder use the contacts of the folders above it.
        nearby = [folder / name for folder in ini.parents for name in (INI_NAMES[0], "Picasa.ini", CONTACTS)]
        stamps = {path: stamp for path in (ini, *nearby, *_installed_contacts()) if (stamp := _stamp(path))}
        self._stamps = stamps
        self.stamp = " ".join(stamps.values())
        """Changes whenever the ini file or a list of contacts does."""

    def tags(self, photo: str) -> tuple[Tags, int]:
        """The named faces of the photo with this file name, and how many more have an unknown contact.

        Raises `OSError`.
        """
        regions, unknown = [], 0
        for rectangle, contact in _FACE.findall(self._sections[_key(photo)].get("faces", ""))[:MOST_NAMES]:
            left, top, right, bottom = (int(rectangle, 16) >> shift & 0xFFFF for shift in (48, 32, 16, 0))
            if int(contact, 16) in NOBODY or right <= left or bottom <= top:
                continue
            if name := self._contacts.get(int(contact, 16)):
                area = Area.of_box((left, top, right - left, bottom - top), 0xFFFF, 0xFFFF)
                regions.append(Region(name, area))
            else:
                unknown += 1
        return Tags(regions), unknown

    @cached_property
    def _sections(self) -> Sections:
        return _read_ini(self.ini)

    @cached_property
    def _contacts(self) -> dict[int, str]:
        names: dict[int, str] = {}
        for path, stamp in reversed(self._stamps.items()):
            with suppress(OSError):
                names |= _read_contacts(path, stamp)
        return names


def find_picasa(folder: str, names: Iterable[str]) -> PicasaFolder | None:
    """The Picasa file among the `names` in a folder, if there is one."""
    found = min((name for name in names if len(name) <= 11 and name.lower() in INI_NAMES), default=None)
    return PicasaFolder(Path(folder, found)) if found and _stamp(Path(folder, found)) else None


def _installed_contacts() -> list[Path]:
    """Where Picasa keeps its contacts on Windows and on macOS."""
    homes = {
        "Picasa2": Path(os.environ.get("LOCALAPPDATA", "~/AppData/Local")),
        "Picasa3": Path("~/Library/Application Support"),
    }
    return [
        Path(os.path.expanduser(home), "Google", name, "contacts", CONTACTS)  # noqa: PTH111 (never raises)
        for name, home in homes.items()
    ]


def _stamp(path: Path) -> str | None:
    """A text that changes with the file; None unless it is an ordinary file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return f"{status.st_size}:{status.st_mtime_ns}" if stat.S_ISREG(status.st_mode) else None


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold()


def _read_ini(path: Path) -> Sections:
    """Values by section and key, both in lower case. Real files repeat both, and have stray lines."""
    sections: Sections = defaultdict(dict)
    section: dict[str, str] = {}
    for line in map(str.strip, read_as_text(path, LARGEST_SIDECAR).split("\n")):
        if line.startswith("[") and line.endswith("]"):
            section = sections[_key(line[1:-1])]
        else:
            key, _, value = line.partition("=")
            section[_key(key)] = value
    return sections


@lru_cache(maxsize=32)
def _read_contacts(path: Path, _stamp: str) -> dict[int, str]:
    """Names by contact id, from an ini file or a `contacts.xml`."""
    if path.name == CONTACTS:
        from lxml import etree

        parser = etree.XMLParser(resolve_entities=False, no_network=True)
        try:
            contacts = etree.fromstring(read_sidecar(path), parser).iter("contact")
        except etree.XMLSyntaxError:
            return {}
        named = {each.get("id", ""): each.get("name") or each.get("display", "") for each in contacts}
    else:
        named = {key: value.partition(";")[0] for key, value in _read_ini(path)["contacts2"].items()}
    return {int(key, 16): name for key, name in named.items() if name and re.fullmatch("[0-9a-fA-F]+", key)}
