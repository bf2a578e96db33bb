"""Named face regions in an XMP packet: MWG's and Microsoft's are read, MWG's are written."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from lxml import etree

from facekin.pipeline.areas import Area, Region

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "stArea": "http://ns.adobe.com/xmp/sType/Area#",
    "stDim": "http://ns.adobe.com/xap/1.0/sType/Dimensions#",
}
RDF, MWG, AREA, DIMENSIONS = (f"{{{uri}}}" for uri in NAMESPACES.values())
MICROSOFT_LIST = "{http://ns.microsoft.com/photo/1.2/t/RegionInfo#}Regions"
MICROSOFT = "{http://ns.microsoft.com/photo/1.2/t/Region#}"
STRUCTURE = {RDF + "parseType": "Resource"}
EMPTY_PACKET = (
    '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>'
    f'<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="facekin">\n <rdf:RDF xmlns:rdf="{NAMESPACES["rdf"]}"/>\n'
    '</x:xmpmeta><?xpacket end="w"?>'
).encode()
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
MOST_REGIONS = 5000
"""Ten times a large crowd; more is a damaged file, and matching them all would take minutes."""


class XmpError(Exception):
    """The packet cannot be understood; the message says why."""


class Packet:
    """One parsed packet. Whatever is not changed through it is written back with the same meaning."""

    def __init__(self, data: bytes = EMPTY_PACKET) -> None:
        parser = etree.XMLParser(resolve_entities=False, no_network=True)
        try:
            self._root = etree.fromstring(data, parser)
        except etree.XMLSyntaxError as error:
            raise XmpError(f"not well-formed XML: {error.msg}") from error
        if self._root.getroottree().docinfo.doctype:
            raise XmpError("it has a document type, which XMP forbids")
        rdf = next(self._root.iter(RDF + "RDF"), None)
        if rdf is None:
            raise XmpError("it is XML but not XMP")
        self._rdf = rdf
        self._items = [
            (item, region) for item in _items(rdf, MWG + "RegionList") if (region := _mwg_region(item))
        ]
        self.regions = [region for _, region in self._items]
        """The MWG face regions as parsed; `rename` and `remove` take positions in this list."""

    def named_regions(self) -> list[Region]:
        """MWG's if it names anyone, else Microsoft's: the two may be in different frames."""
        microsoft = (_microsoft_region(item) for item in _items(self._rdf, MICROSOFT_LIST))
        named = [r for r in self.regions if r.name] or [r for r in microsoft if r and r.name]
        return named[:MOST_REGIONS]

    def rename(self, position: int, name: str) -> None:
        item = self._items[position][0]
        if (bag := item.getparent()) is not None and not self.regions[position].name:
            bag.insert(0, item)
        fields = _fields(item)
        fields.attrib.pop(MWG + "Name", "")
        for old in fields.findall(MWG + "Name"):
            fields.remove(old)
        etree.SubElement(fields, MWG + "Name").text = xml_text(name)

    def remove(self, position: int) -> None:
        item = self._items[position][0]
        if (bag := item.getparent()) is not None:
            bag.remove(item)

    def add(self, regions: list[Region], stored_width: int, stored_height: int) -> None:
        """Also states the photo's size, which Immich needs, unless other regions rest on a stated one."""
        container = self._container()
        if not any(True for _ in _items(container, MWG + "RegionList")):
            etree.strip_elements(container, MWG + "AppliedToDimensions")
        if container.find(MWG + "AppliedToDimensions") is None:
            size = {"w": str(stored_width), "h": str(stored_height), "unit": "pixel"}
            container.insert(0, _record(container, MWG + "AppliedToDimensions", DIMENSIONS, size))
        listing = _child(container, MWG + "RegionList")
        bag = next(listing.iterchildren(RDF + "Bag", RDF + "Seq"), None)
        if bag is None:
            bag = etree.SubElement(listing, RDF + "Bag")
        # First in the list, since digiKam stops reading at a region without a name.
        for position, region in enumerate(regions):
            item = etree.SubElement(bag, RDF + "li", STRUCTURE, NAMESPACES)
            etree.SubElement(item, MWG + "Name").text = xml_text(region.name)
            etree.SubElement(item, MWG + "Type").text = "Face"
            area = {key: f"{value:.6f}" for key, value in region.area._asdict().items()}
            _record(item, MWG + "Area", AREA, area | {"unit": "normalized"})
            bag.insert(position, item)
        if (description := container.getparent()) is not None:
            etree.indent(container, " ", level=len(list(description.iterancestors())) + 1)

    def to_bytes(self) -> bytes:
        return etree.tostring(self._root.getroottree(), encoding="UTF-8", xml_declaration=False) + b"\n"

    def _container(self) -> "Element":
        regions = next(self._rdf.iter(MWG + "Regions"), None)
        if regions is None:
            # Every description in a packet must be about the same thing.
            about = next((d.get(RDF + "about", "") for d in self._rdf.iterchildren(RDF + "Description")), "")
            description = etree.SubElement(self._rdf, RDF + "Description", {RDF + "about": about}, NAMESPACES)
            regions = etree.SubElement(description, MWG + "Regions")
        if _fields(regions) is regions:
            regions.attrib.update(STRUCTURE)
        return _fields(regions)


def xml_text(text: str) -> str:
    """`text` without the few characters that no XML file can hold."""
    return NOT_XML.sub("\ufffd", text)


def _record(parent: "Element", tag: str, namespace: str, values: dict[str, str]) -> "Element":
    return etree.SubElement(parent, tag, {namespace + key: text for key, text in values.items()}, NAMESPACES)


def _child(parent: "Element", tag: str) -> "Element":
    found = parent.find(tag)
    return etree.SubElement(parent, tag) if found is None else found


def _items(rdf: "Element", list_tag: str) -> Iterator["Element"]:
    for listing in rdf.iter(list_tag):
        yield from listing.iterfind(f"*/{RDF}li")


def _fields(structure: "Element") -> "Element":
    """The element that holds a structure's fields: itself, or a description inside it."""
    description = structure.find(RDF + "Description")
    return structure if description is None else description


def _text(structure: "Element", tag: str) -> str:
    fields = _fields(structure)
    child = fields.find(tag)
    return (fields.get(tag, "") if child is None else "".join(child.itertext())).strip()


def _area(values: list[str]) -> Area | None:
    try:
        area = Area(*(float(value.replace(",", ".")) for value in values))
    except (TypeError, ValueError):
        return None
    return area if 0 < area.w <= 2 and 0 < area.h <= 2 and -1 <= area.x <= 2 and -1 <= area.y <= 2 else None


def _mwg_region(item: "Element") -> Region | None:
    element = _fields(item).find(MWG + "Area")
    if element is None or _text(item, MWG + "Type").lower() not in ("face", ""):
        return None
    area = _area([_text(element, AREA + key) for key in Area._fields])
    return area and Region(_text(item, MWG + "Name"), area)


def _microsoft_region(item: "Element") -> Region | None:
    corner = _area(_text(item, MICROSOFT + "Rectangle").split(","))
    if corner is None:
        return None
    area = corner._replace(x=corner.x + corner.w / 2, y=corner.y + corner.h / 2)
    return Region(_text(item, MICROSOFT + "PersonDisplayName"), area, microsoft=True)
