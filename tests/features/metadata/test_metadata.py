"""Time, camera and place from inside a file."""

from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from facekin.features.decoding.decode import decode
from facekin.features.metadata.tags import read_metadata
from facekin.features.metadata.times import time_from_tag
from facekin.features.records import CaptureTime, Metadata

TAKEN, EARLIER = "2019:06:09 12:57:32", "1984:07:21 12:57:32"
MOMENT = datetime(2019, 6, 9, 12, 57, 32)
BERLIN = {
    "GPSLatitudeRef": "N",
    "GPSLatitude": (52, 30, 0),
    "GPSLongitudeRef": "E",
    "GPSLongitude": (13, 24, 0),
}


def packet(attributes="", children=""):
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description xmlns:xap="http://ns.adobe.com/xap/1.0/" xmlns:e="http://ns.adobe.com/exif/1.0/" '
        f'xmlns:ps="http://ns.adobe.com/photoshop/1.0/" {attributes}>{children}</rdf:Description>'
        "</rdf:RDF></x:xmpmeta>"
    ).encode()


@pytest.fixture
def read(encoded):
    def read(kind="JPEG", xmp=b"", **tags):
        exif = Image.Exif()
        for name, value in tags.items():
            if name.startswith("GPS"):
                exif.get_ifd(IFD.GPSInfo)[GPS[name]] = value
            else:
                (exif if Base[name] < Base.ExposureTime else exif.get_ifd(IFD.Exif))[Base[name]] = value
        picture = decode(encoded(Image.new("RGB", (64, 64)), kind, exif=exif.tobytes(), xmp=xmp), 10**9)
        return read_metadata(picture.tags, picture.xmp)

    return read


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
def test_every_format_gives_time_offset_camera_and_place(read, kind):
    found = read(
        kind, DateTimeOriginal=TAKEN, OffsetTimeOriginal="-03:30", Make="A ", Model="B\0\0", **BERLIN
    )
    assert found == Metadata(CaptureTime(MOMENT, "exif", "second", -210), "A", "B", 52.5, 13.4)


@pytest.mark.parametrize("kind", ["JPEG", "WEBP", "HEIF", "AVIF"])
def test_xmp_dates_are_read(read, kind):
    found = read(kind, packet('xap:CreateDate="2019-06-09T12:57:32.25+05:45"'))
    assert found.time == CaptureTime(MOMENT, "xmp", "second", 345)


def test_dates_are_tried_in_order(read):
    xmp = packet('xap:CreateDate="2013-03-03T03:03"', "<ps:DateCreated>2012-02-02</ps:DateCreated>")
    digitised = {"DateTimeDigitized": "2011:11:11 11:11:11"}
    assert read(xmp=xmp, DateTimeOriginal=TAKEN, **digitised).time.local == MOMENT
    assert read(xmp=xmp, DateTimeOriginal="0000:00:00 00:00:00", **digitised).time.local.year == 2011
    assert read(xmp=xmp).time == CaptureTime(datetime(2012, 2, 2), "xmp", "day")


def test_a_date_of_editing_is_no_capture_time(read):
    assert read(xmp=packet('xap:ModifyDate="2019-06-09T12:57:32"'), DateTime=TAKEN).time is None


@pytest.mark.parametrize("offset", [None, "", "   :  ", "+25:00", "+01:75"])
def test_a_missing_or_impossible_offset_is_unknown(read, offset):
    tags = {} if offset is None else {"OffsetTimeOriginal": offset}
    assert read(DateTimeOriginal=TAKEN, **tags).time == CaptureTime(MOMENT, "exif", "second", None)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "    :  :     :  :  ",
        "0000:00:00 00:00:00",
        "1970:01:01 00:00:00",
        "1970:01:01 03:12:09",
        "1980:01:01 00:00:11",
        "2000:01:01 00:14:02",
        "2008:01:01 00:00:00",
        "2002:12:08 12:00:00",
        "2019:02:30 10:00:00",
        "2099:06:01 10:00:00",
        "03/04/2019 10:00:00",
    ],
)
def test_blank_zero_default_and_ambiguous_dates_are_unknown(read, text):
    assert read(DateTimeOriginal=text).time is None


def test_a_new_years_party_keeps_its_time(read):
    assert read(DateTimeOriginal="2019:01:01 00:02:41").time.local == datetime(2019, 1, 1, 0, 2, 41)


def test_midnight_sharp_gives_only_the_day(read):
    assert read(DateTimeOriginal="1984:07:21 00:00:00").time.precision == "day"


@settings(derandomize=True)
@given(
    st.datetimes(datetime(2003, 1, 2), datetime(2024, 12, 31)).filter(lambda m: m.day > 1 and m.second),
    st.sampled_from(
        ["%Y:%m:%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S.%f", "%Y/%m/%d %I:%M:%S %p", "%Y.%m.%d %H.%M.%S"]
    ),
)
def test_any_year_first_spelling_gives_the_same_time(moment, spelling):
    assert time_from_tag(moment.strftime(spelling), "exif").local == moment.replace(microsecond=0)


@pytest.mark.parametrize(
    ("changes", "place"),
    [
        ({"GPSLatitudeRef": "S", "GPSLongitudeRef": "W"}, (-52.5, -13.4)),
        ({"GPSLatitude": (0, 0, 0)}, (0, 13.4)),
        ({"GPSLatitude": (0, 0, 0), "GPSLongitude": (0, 0, 0)}, (None, None)),
        ({"GPSStatus": "V"}, (None, None)),
        ({"GPSLatitudeRef": ""}, (None, None)),
        ({"GPSLatitude": (152, 0, 0)}, (None, None)),
    ],
)
def test_positions(read, changes, place):
    found = read(**BERLIN | changes)
    assert (found.latitude, found.longitude) == place


@pytest.mark.parametrize(
    "tags",
    [
        {"Make": "EPSON", "Model": "Perfection V600"},
        {"Make": "EPSON", "Model": "FF-680W"},
        {"Make": "Canon", "Model": "CanoScan LiDE 220"},
        {"Make": "Canon", "Model": "MG5300 series"},
        {"Make": "FUJI PHOTO FILM CO., LTD.", "Model": "SP-3000"},
        {"Make": "NORITSU KOKI", "Model": "EZ Controller"},
        {"Make": "FUJITSU", "Model": "fi-7160"},
        {"Software": "VueScan 9 x64"},
        {"Make": "Google", "Model": "Pixel 6", "Software": "Google PhotoScan"},
        {"FileSource": b"\2"},
    ],
)
def test_a_scanners_time_is_marked_as_such(read, tags):
    assert read(DateTimeOriginal=TAKEN, **tags).time.source == "scanner"


@pytest.mark.parametrize(
    ("make", "model"),
    [
        ("OLYMPUS IMAGING CORP.", "SP350"),
        ("FUJITSU", "F-04G"),
        ("KYOCERA", "Finecam S5R"),
        ("SEIKO EPSON CORP.", "R-D1"),
        ("Hewlett-Packard", "HP PhotoSmart R707"),
        ("FUJIFILM", "FinePixS1Pro"),
    ],
)
def test_cameras_from_makers_of_scanners_keep_their_time(read, make, model):
    assert read(DateTimeOriginal=TAKEN, Make=make, Model=model).time.source == "exif"


def test_a_scan_that_someone_dated_gives_that_day(read):
    time = read(DateTimeOriginal=EARLIER, DateTimeDigitized=TAKEN, Software="VueScan").time
    assert (time.local.year, time.source, time.precision) == (1984, "exif", "day")


def test_damaged_xmp_costs_only_itself(read):
    assert read(xmp=b"<x:xmpmeta><rdf", DateTimeOriginal=TAKEN).time.local == MOMENT
