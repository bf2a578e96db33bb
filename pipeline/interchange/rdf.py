"""Parsing an XMP packet, and finding and adding its properties in any of the forms that RDF allows."""

import re
from collections.abc import Iterable, Iterator
from copy import copy
from functools import cache, lru_cache
from html import escape
from typing import TYPE_CHECKING

from lxml import etree

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "x": "adobe:ns:meta/",
    "dc": "http://purl.org/dc/elements/1.1/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "xmpNote": "http://ns.adobe.com/xmp/note/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "mediapro": "http://ns.iview-multimedia.com/mediapro/1.0/",
    "acdsee": "http://ns.acdsee.com/iptc/1.0/",
    "MicrosoftPhoto": "http://ns.microsoft.com/photo/1.0/",
    "MPRI": "http://ns.microsoft.com/photo/1.2/t/RegionInfo#",
    "MPReg": "http://ns.microsoft.com/photo/1.2/t/Region#",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "stArea": "http://ns.adobe.com/xmp/sType/Area#",
    "stDim": "http://ns.adobe.com/xap/1.0/sType/Dimensions#",
}
RDF = f"{{{NAMESPACES['rdf']}}}"
_PARSER = etree.XMLParser(resolve_entities=False, no_network=True)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class XmpError(ValueError):
    """The packet cannot be understood; the message says why."""


def parse(data: bytes) -> "Element":
    """The packet's `rdf:RDF` element. Raises `XmpError`."""
    try:
        root = etree.fromstring(data, _PARSER)
    except etree.XMLSyntaxError as error:
        raise XmpError(f"not well-formed XML: {error.msg}") from error
    if root.getroottree().docinfo.doctype:
        raise XmpError("it has a document type, which XMP forbids")
    rdf = next(root.iter(RDF + "RDF"), None)
    if rdf is None:
        raise XmpError("it is XML but not XMP")
    return rdf


@cache
def tag(name: str) -> str:
    """A name such as `dc:subject`, spelt as lxml spells it."""
    prefix, _, local = name.partition(":")
    return f"{{{NAMESPACES[prefix]}}}{local}"


def xml_text(text: str) -> str:
    """`text` without the few characters that no XML file can hold."""
    return _NOT_XML.sub("\ufffd", text)


def properties(rdf: "Element") -> dict[str, "Element | str"]:
    """The photo's own properties by tag: an element, or the text of one that is written as an attribute."""
    found: dict[str, Element | str] = {}
    for description in rdf.iterchildren(RDF + "Description"):
        found |= {str(key): str(text) for key, text in description.items() if not str(key).startswith(RDF)}
        found |= {child.tag: child for child in description if isinstance(child.tag, str)}
    return found


def remove_property(rdf: "Element", name: str) -> None:
    """Removes the property with this tag, in either form."""
    for description in rdf.iterchildren(RDF + "Description"):
        description.attrib.pop(name, "")
        for child in description.findall(name):
            description.remove(child)


def add_properties(rdf: "Element", text: str) -> "Element":
    """Adds the properties in `text`, with prefixes from `NAMESPACES`, and returns their description."""
    return add_description(rdf, copy(_description(text)))


def add_description(rdf: "Element", description: "Element") -> "Element":
    """Appends a description, and returns it. All those of one packet must be about the same thing."""
    if (first := next(rdf.iterchildren(RDF + "Description"), None)) is not None:
        description.set(RDF + "about", first.get(RDF + "about", ""))
    description.tail = "\n "
    rdf.append(description)
    return description


def declarations(*prefixes: str) -> str:
    """The attributes that declare these prefixes of `NAMESPACES`."""
    return " ".join(f'xmlns:{prefix}="{NAMESPACES[prefix]}"' for prefix in prefixes)


@lru_cache(maxsize=1024)
def _description(text: str) -> "Element":
    start = f'<rdf:Description rdf:about="" {declarations(*NAMESPACES)}>'
    description = etree.fromstring(f"{start}{text}</rdf:Description>")
    etree.cleanup_namespaces(description)
    etree.indent(description, " ", level=2)
    return description


def list_text(name: str, kind: str, entries: Iterable[str]) -> str:
    """A property such as `dc:subject` as XML. `kind` is `Bag`, `Seq` or `Alt`."""
    language = ' xml:lang="x-default"' if kind == "Alt" else ""
    listed = "".join(f"<rdf:li{language}>{escaped(entry)}</rdf:li>" for entry in entries)
    return f"<{name}><rdf:{kind}>{listed}</rdf:{kind}></{name}>"


def escaped(text: str) -> str:
    """`text` as it stands between two tags."""
    return escape(xml_text(text), quote=False)


def items(listing: "Element") -> Iterator["Element"]:
    """The entries of a property that is a list."""
    for container in listing:
        yield from container.iterchildren(RDF + "li")


def container_of(listing: "Element") -> "Element":
    """The element that holds a list property's entries, made if need be."""
    found = next(listing.iterchildren(RDF + "Bag", RDF + "Seq"), None)
    return etree.SubElement(listing, RDF + "Bag") if found is None else found


def detach(element: "Element") -> None:
    if (parent := element.getparent()) is not None:
        parent.remove(element)


def fields(structure: "Element") -> "Element":
    """The element that holds a structure's fields: itself, or a description inside it."""
    return next(structure.iterchildren(RDF + "Description"), structure)


def field_text(structure: "Element", name: str) -> str:
    """The text of the field with this tag; empty if there is none."""
    holder = fields(structure)
    child = next(holder.iterchildren(name), None)
    return (holder.get(name, "") if child is None else "".join(map(str, child.itertext()))).strip()


def set_field(structure: "Element", name: str, text: str) -> None:
    holder = fields(structure)
    if name in holder.attrib:
        holder.set(name, xml_text(text))
    else:
        etree.strip_elements(holder, name)
        etree.SubElement(holder, name).text = xml_text(text)


def tidy(rdf: "Element") -> None:
    """Removes the descriptions that are left without a property."""
    for description in list(rdf.iterchildren(RDF + "Description")):
        if not len(description) and description.attrib.keys() in ([], [RDF + "about"]):
            rdf.remove(description)
