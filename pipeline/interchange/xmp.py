"""One XMP packet, with its named face regions in MWG's form and in Microsoft's."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from lxml import etree

from facekin.pipeline.areas import Area, Region
from facekin.pipeline.interchange import rdf as xml
from facekin.pipeline.interchange.keywords import Keywords, as_level
from facekin.pipeline.interchange.rdf import RDF, tag
from facekin.pipeline.interchange.tags import MOST_NAMES, Tags

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

MWG, AREA, MICROSOFT = map(tag, ("mwg-rs:", "stArea:", "MPReg:"))
TOOLKIT = "facekin"
EMPTY_PACKET = (
    '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>'
    f'<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="{TOOLKIT}">\n'
    f' <rdf:RDF xmlns:rdf="{xml.NAMESPACES["rdf"]}">\n </rdf:RDF>\n</x:xmpmeta><?xpacket end="w"?>'
).encode()
_REGIONS = f"""<rdf:Description rdf:about="" {xml.declarations("rdf", "mwg-rs", "stArea", "stDim")}>
   <mwg-rs:Regions rdf:parseType="Resource">
    <mwg-rs:AppliedToDimensions stDim:w="{{}}" stDim:h="{{}}" stDim:unit="pixel"/>
    <mwg-rs:RegionList><rdf:Bag>{{}}
    </rdf:Bag></mwg-rs:RegionList>
   </mwg-rs:Regions>
  </rdf:Description>"""
_REGION = """
     <rdf:li rdf:parseType="Resource">
      <mwg-rs:Name>{}</mwg-rs:Name>
      <mwg-rs:Type>Face</mwg-rs:Type>
      <mwg-rs:Area stArea:x="{:.6f}" stArea:y="{:.6f}" stArea:w="{:.6f}" stArea:h="{:.6f}"
       stArea:unit="normalized"/>
     </rdf:li>"""


class Marked:
    """One face region of a packet, through which it can be renamed or removed."""

    def __init__(self, item: "Element", name_tag: str, area: Area) -> None:
        self._item, self._name_tag = item, name_tag
        self.region = Region(xml.field_text(item, name_tag), area)

    def rename(self, name: str) -> None:
        # digiKam stops reading at a region without a name, so one that gains a name goes first.
        if (bag := self._item.getparent()) is not None and not self.region.name:
            bag.insert(0, self._item)
        xml.set_field(self._item, self._name_tag, name)
        self.region = self.region._replace(name=name)

    def remove(self) -> None:
        xml.detach(self._item)
        self.region = self.region._replace(name="")


class Packet:
    """A parsed packet. Whatever is not changed through it is written back with the same meaning."""

    def __init__(self, data: bytes = EMPTY_PACKET) -> None:
        """Raises `XmpError`."""
        self.rdf = xml.parse(data)

    @property
    def is_ours(self) -> bool:
        """Whether facekin made it and no other program has saved it since."""
        return self.rdf.getroottree().getroot().get(tag("x:xmptk")) == TOOLKIT

    @property
    def regions(self) -> list[Region]:
        """The MWG face regions."""
        return [marked.region for marked in self.mwg()]

    def mwg(self) -> list[Marked]:
        found = ((item, _mwg_area(item)) for item in self._items(MWG + "RegionList"))
        return [Marked(item, MWG + "Name", area) for item, area in found if area][:MOST_NAMES]

    def microsoft(self) -> list[Marked]:
        found = ((item, _microsoft_area(item)) for item in self._items(tag("MPRI:Regions")))
        return [Marked(item, MICROSOFT + "PersonDisplayName", area) for item, area in found if area][
            :MOST_NAMES
        ]

    def tags(self) -> Tags:
        """The names that it gives. Microsoft's regions count only if no MWG region has a name."""
        mwg, microsoft = (
            [marked.region for marked in form if marked.region.name]
            for form in (self.mwg(), self.microsoft())
        )
        boxed = {as_level(region.name) for region in mwg + microsoft}
        names = [name for name in Keywords(self.rdf).people() if as_level(name) not in boxed]
        return Tags(mwg or microsoft, names[:MOST_NAMES])

    def add(self, regions: list[Region], stored_width: int, stored_height: int) -> None:
        """Adds MWG regions. Also states the photo's size, which Immich needs, unless others rest on one."""
        items = "".join(_REGION.format(xml.escaped(name), *area) for name, area in regions)
        new = etree.fromstring(_REGIONS.format(stored_width, stored_height, items))
        old = next(self.rdf.iter(MWG + "Regions"), None)
        if old is None:
            xml.add_description(self.rdf, new)
            return
        (size, listing), container = new[0], xml.fields(old)
        if container is old:
            old.set(RDF + "parseType", "Resource")
        if not any(True for _ in self._items(MWG + "RegionList")):
            etree.strip_elements(container, MWG + "AppliedToDimensions", MWG + "RegionList")
        if container.find(MWG + "AppliedToDimensions") is None:
            container.insert(0, size)
        if (present := container.find(MWG + "RegionList")) is None:
            container.append(listing)
        else:
            # First in the list, since digiKam stops reading at a region without a name.
            xml.container_of(present)[:0] = list(listing[0])

    def to_bytes(self) -> bytes:
        return etree.tostring(self.rdf.getroottree(), encoding="UTF-8", xml_declaration=False) + b"\n"

    def _items(self, list_tag: str) -> Iterator["Element"]:
        for listing in self.rdf.iter(list_tag):
            yield from xml.items(listing)


def _area(values: list[str]) -> Area | None:
    try:
        area = Area(*(float(value.replace(",", ".")) for value in values))
    except (TypeError, ValueError):
        return None
    return area if 0 < area.w <= 2 and 0 < area.h <= 2 and -1 <= area.x <= 2 and -1 <= area.y <= 2 else None


def _mwg_area(item: "Element") -> Area | None:
    element = next(xml.fields(item).iterchildren(MWG + "Area"), None)
    if element is None or xml.field_text(item, MWG + "Type").lower() not in ("face", ""):
        return None
    return _area([xml.field_text(element, AREA + key) for key in Area._fields])


def _microsoft_area(item: "Element") -> Area | None:
    corner = _area(xml.field_text(item, MICROSOFT + "Rectangle").split(","))
    return corner and corner.from_corner()
