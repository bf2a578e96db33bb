"""People's names in an XMP packet's keyword lists: reading, adding, renaming and removing them."""

from collections.abc import Sequence
from html import escape
from typing import TYPE_CHECKING, NamedTuple

from lxml import etree

from facekin.pipeline.interchange import rdf as xml
from facekin.pipeline.interchange.rdf import RDF, tag

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

PEOPLE = frozenset(
    ("people", "persons", "person", "faces", "personen", "personnes", "personas", "persone", "pessoas")
) | {"personer", "mensen", "henkilöt", "osoby", "ludzie", "lidé", "emberek", "kişiler", "люди", "人物"}
"""What the branch of people is called, in lower case. digiKam names it in the user's language."""


class KeywordList(NamedTuple):
    name: str
    separator: str = ""
    """Between the levels of an entry; empty for a flat list."""


PERSONS = KeywordList("Iptc4xmpExt:PersonInImage")
SUBJECT = KeywordList("dc:subject")
TREES = (KeywordList("digiKam:TagsList", "/"), KeywordList("lr:hierarchicalSubject", "|"))
WRITTEN = (PERSONS, *TREES, SUBJECT)
"""The lists that an export adds names to. The library records them as bits, in this order."""
_REPEATED = (
    KeywordList("MicrosoftPhoto:LastKeywordXMP", "/"),
    KeywordList("mediapro:CatalogSets", "|"),
    KeywordList("mediapro:People"),
)
"""Other lists in which digiKam and its peers repeat a name."""
_KNOWN = {tag(each.name): each for each in (*WRITTEN, *_REPEATED)}
TAGS = frozenset(_KNOWN)
ALL_LISTS = (1 << len(WRITTEN)) - 1

Levels = list[str]
Entry = tuple["Element", Levels]


def as_level(name: str) -> str:
    """The name as one level of a keyword, with a backslash for each separator, as in digiKam."""
    return xml.xml_text(name).replace("/", "\\").replace("|", "\\")


class Keywords:
    """The keyword lists of one packet."""

    def __init__(self, rdf: "Element") -> None:
        self._rdf = rdf
        self._lists = {
            _KNOWN[child.tag]: child for description in rdf for child in description if child.tag in _KNOWN
        }

    def people(self) -> list[str]:
        """The names in `PersonInImage`, and at the tips of a People branch."""
        names = [levels[-1] for _, levels in self._entries(PERSONS)]
        for kind in (*TREES, *_REPEATED[:2]):
            paths = [levels for _, levels in self._entries(kind) if _is_person(levels)]
            # Some programs list each level above a keyword as well, such as People|Family.
            above = {tuple(levels[:depth]) for levels in paths for depth in range(len(levels))}
            names += [levels[-1] for levels in paths if tuple(levels) not in above]
        return list(dict.fromkeys(names))

    def is_in_all(self, name: str) -> bool:
        """Whether every list that an export writes holds the name."""
        return all(_holding(self._entries(kind), name) for kind in WRITTEN)

    def tips(self) -> set[str]:
        """The last level of every keyword."""
        return {levels[-1] for kind in self._lists for _, levels in self._entries(kind)}

    def add(self, names: Sequence[str]) -> dict[str, int]:
        """Adds distinct names to the lists that lack them. Returns the bits of those lists for each name."""
        added, lacking = dict.fromkeys(names, 0), ""
        # Readers take the first tree that they find, so a new one must hold the other keywords too.
        others = next(filter(None, map(self._entries, (*TREES, *_REPEATED[:2], SUBJECT))), [])
        for bit, kind in enumerate(WRITTEN):
            entries = self._entries(kind) if kind in self._lists or not kind.separator else others
            new = [name for name in names if not _holding(entries, name)]
            texts = [f"People{kind.separator}{as_level(name)}" if kind.separator else name for name in new]
            for name in new:
                added[name] |= 1 << bit
            if kind in self._lists:
                for text in texts:
                    etree.SubElement(xml.container_of(self._lists[kind]), RDF + "li").text = xml.xml_text(
                        text
                    )
            elif names:
                kept = [kind.separator.join(levels) for _, levels in entries]
                lacking += xml.list_text(kind.name, "Seq" if kind == TREES[0] else "Bag", kept + texts)
        if lacking:
            self._lists |= {_KNOWN[str(each.tag)]: each for each in xml.add_properties(self._rdf, lacking)}
        return added

    def remove(self, name: str, bits: int) -> None:
        """Takes the name out of the lists with these bits."""
        lists = len(self._lists)
        for bit, kind in enumerate(WRITTEN):
            if bits >> bit & 1 and kind in self._lists:
                going = _holding(entries := self._entries(kind), name)
                for item, _ in going:
                    xml.detach(item)
                if len(going) == len(entries):
                    xml.detach(self._lists.pop(kind))
        if len(self._lists) < lists:
            xml.tidy(self._rdf)

    def rename(self, old: str, new: str) -> None:
        """Puts the new name wherever the old one stands for a person."""
        for kind in self._lists:
            present = bool(_holding(self._entries(kind), new))
            for item, levels in _holding(self._entries(kind), old):
                item.text = kind.separator.join([*levels[:-1], as_level(new)]) if kind.separator else new
                if present:
                    xml.detach(item)
        # ACDSee's list is one text, which holds XML of its own.
        categories = tag("acdsee:categories")
        for description in self._rdf.iterchildren(RDF + "Description"):
            if text := xml.field_text(description, categories):
                renamed = text.replace(f">{escape(old, False)}<", f">{escape(new, False)}<")
                if renamed != text:
                    xml.set_field(description, categories, renamed)

    def _entries(self, kind: KeywordList) -> list[Entry]:
        if kind not in self._lists:
            return []
        if lone := ((listing := self._lists[kind]).text or "").strip():  # One keyword with no list around it.
            listing.text, etree.SubElement(xml.container_of(listing), RDF + "li").text = None, lone
        texts = ((item, (item.text or "").strip()) for item in xml.items(listing))
        return [(item, text.split(kind.separator) if kind.separator else [text]) for item, text in texts]


def _holding(entries: list[Entry], name: str) -> list[Entry]:
    """The entries for the person. `Places/Paris` is not one if there is a `People/Paris`."""
    found = [entry for entry in entries if entry[1][-1] in (name, as_level(name))]
    return [entry for entry in found if _is_person(entry[1])] or found


def _is_person(levels: Levels) -> bool:
    return any(level.strip().casefold() in PEOPLE for level in levels[:-1])
