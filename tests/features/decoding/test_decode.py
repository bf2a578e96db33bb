import io
import struct
import zlib
from contextlib import suppress

import numpy as np
import pillow_heif
import pytest
import rawpy
from hypothesis import given, settings
from hypothesis import strategies as st
from imagecodecs import jpegxl_encode, jpegxl_encode_jpeg
from PIL import Image, ImageOps
from PIL.ExifTags import Base
from PIL.TiffImagePlugin import IFDRational
from PIL.TiffTags import BYTE, SHORT, SIGNED_RATIONAL

from benchmarks.dng import CFA_PATTERN, dng
from facekin.features.decoding import raw
from facekin.features.decoding.decode import decode, preview
from facekin.features.decoding.formats import sniff, unsupported
from facekin.features.errors import UnreadablePhotoError
from facekin.features.metadata.tags import read_metadata

WHOLE = 10**9
KINDS = ("JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF", "GIF", "BMP")
TAGGED = KINDS[:6]
# Four colours, so that every turn and flip looks different.
CARD = Image.fromarray(np.uint8([[[220, 30, 30], [30, 200, 30]], [[30, 30, 220], [230, 230, 230]]])).resize(
    (96, 64), Image.Resampling.NEAREST
)


def difference(pixels, image):
    assert pixels.dtype == np.uint8
    assert pixels.shape == (image.height, image.width, 3)
    return np.abs(pixels - np.asarray(image.convert("RGB"), float)).mean()


def oriented(code):
    exif = Image.Exif()
    exif[Base.Orientation] = code
    return exif


def upright(image, code):
    image = image.copy()
    image.info["exif"] = oriented(code).tobytes()
    return ImageOps.exif_transpose(image)


@pytest.mark.parametrize("kind", KINDS)
def test_each_format_is_told_by_content_and_keeps_its_colours(encoded, kind):
    data = encoded(CARD, kind)
    assert sniff(data) == kind.lower()
    assert difference(decode(data, WHOLE).pixels, CARD) < 8


@pytest.mark.parametrize("code", range(1, 9))
@pytest.mark.parametrize("kind", TAGGED)
def test_a_photo_is_turned_once(encoded, kind, code):
    picture, wanted = decode(encoded(CARD, kind, exif=oriented(code).tobytes()), WHOLE), upright(CARD, code)
    assert (picture.size, picture.orientation) == (wanted.size, code)
    assert difference(picture.pixels, wanted) < 8


@pytest.mark.parametrize("code", [0, 9])
def test_an_impossible_orientation_turns_nothing(encoded, code):
    assert decode(encoded(CARD, exif=oriented(code)), WHOLE).orientation == 1


@pytest.mark.parametrize(("container", "exif", "wanted"), [(1, 6, 6), (6, 1, 6), (6, 6, 6), (8, 3, 8)])
def test_a_heic_is_turned_by_its_container_or_else_by_exif(container, exif, wanted):
    def entry(code):
        return struct.pack(">HHIH", Base.Orientation, 3, 1, code)

    pillow_heif.from_pillow(CARD).save(file := io.BytesIO(), exif=oriented(container).tobytes())
    assert file.getvalue().count(entry(container)) == 1
    picture = decode(file.getvalue().replace(entry(container), entry(exif)), WHOLE)
    assert picture.orientation == wanted
    assert difference(picture.pixels, upright(CARD, wanted)) < 8


@pytest.mark.parametrize("code", [1, 3, 6, 8])
@pytest.mark.parametrize("embedded", [None, (64, 48), (512, 384)])
def test_a_dng_never_opens_as_its_thumbnail(portrait, embedded, code):
    image = portrait.crop((0, 0, 512, 384))
    data = dng(image, embedded, {Base.Orientation: code, Base.DateTimeOriginal: "2019:06:06 07:29:51"})
    picture, wanted = decode(data, WHOLE), upright(image, code)
    assert (picture.size, picture.orientation) == (wanted.size, code)
    # The developed mosaic differs in tone; only the full-size preview matches closely.
    assert difference(picture.pixels, wanted) < (4 if embedded == image.size else 20)
    assert read_metadata(picture.tags, None).time.local.isoformat() == "2019-06-06T07:29:51"


@pytest.mark.parametrize("code", [1, 6])
@pytest.mark.parametrize(("margin", "pattern"), [(0, b"\0\1\1\2"), (2, b"\0\1\1\2"), (1, b"\2\1\1\0")])
def test_a_large_sensor_is_developed_as_libraw_would(portrait, monkeypatch, code, margin, pattern):
    monkeypatch.setattr(raw, "HALF_SIZE_FROM", 0)
    neutral = (SIGNED_RATIONAL, tuple(IFDRational(n, 10) for n in (6, 10, 8)))
    sensor = {CFA_PATTERN: (BYTE, pattern), Base.BlackLevel: 2000}
    sensor[Base.ActiveArea] = (SHORT, (margin, margin, 380, 500))
    data = dng(
        portrait.crop((0, 0, 512, 384)), None, {Base.Orientation: code, Base.AsShotNeutral: neutral}, sensor
    )
    wanted = rawpy.imread(io.BytesIO(data)).postprocess(half_size=True, use_camera_wb=True)
    assert 0 < difference(decode(data, WHOLE).pixels, Image.fromarray(wanted)) < 4


def test_a_smaller_raw_preview_serves_if_it_is_enough_and_keeps_the_sensors_size(portrait):
    picture = decode(dng(portrait, (256, 256)), 200 * 200)
    assert (picture.size, picture.pixels.shape) == ((512, 512), (256, 256, 3))


@pytest.mark.parametrize("code", [1, 6])
@pytest.mark.parametrize("compression", [52546, 9999], ids=["JPEG XL", "unknown"])
@pytest.mark.parametrize(("embedded", "seen"), [(None, (160, 120)), ((320, 240), (320, 240))])
def test_undecodable_sensor_data_leaves_size_metadata_and_the_largest_preview(
    portrait, embedded, seen, compression, code
):
    image = portrait.crop((0, 0, 512, 384))
    tags = {Base.Orientation: code, Base.DateTimeOriginal: "2019:06:06 07:29:51"}
    picture = decode(dng(image, embedded, tags, {Base.Compression: compression}), WHOLE)
    assert (picture.size, picture.flags) == (upright(image, code).size, ("preview_only",))
    assert difference(picture.pixels, upright(image.resize(seen), code)) < 5
    assert read_metadata(picture.tags, None).time.local.year == 2019


def test_a_dng_cut_off_is_flagged_while_it_has_a_preview_and_else_refused(portrait):
    assert decode(dng(portrait)[:90_000], WHOLE).flags == ("preview_only",)
    with pytest.raises(UnreadablePhotoError, match="RAW"):
        decode(dng(portrait)[:9_000], WHOLE)


@pytest.mark.parametrize("bits", [12, 16])
@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_deep_grey_does_not_clip_to_white(encoded, portrait, kind, bits):
    grey = portrait.convert("L")
    deep = Image.fromarray(np.asarray(grey, np.uint16) << (bits - 8))
    assert difference(decode(encoded(deep, kind), WHOLE).pixels, grey) < 2


@pytest.mark.parametrize(
    ("mode", "kind"),
    [("CMYK", "JPEG"), ("CMYK", "TIFF"), ("L", "JPEG"), ("L", "HEIF"), ("P", "PNG"), ("1", "TIFF")],
)
def test_other_colour_modes(encoded, mode, kind):
    image = CARD.convert(mode)
    assert difference(decode(encoded(image, kind), WHOLE).pixels, image) < 8


@pytest.mark.parametrize(
    ("mode", "kind"), [("LA", "PNG"), *(("RGBA", kind) for kind in ("PNG", "WEBP", "TIFF", "HEIF", "AVIF"))]
)
def test_transparency_is_laid_on_white(encoded, mode, kind):
    image = CARD.convert(mode)
    image.putalpha(Image.linear_gradient("L").resize(CARD.size))
    wanted = Image.alpha_composite(Image.new("RGBA", CARD.size, "white"), image.convert("RGBA"))
    assert difference(decode(encoded(image, kind), WHOLE).pixels, wanted) < 8


@pytest.mark.parametrize("kind", ["MPO", "TIFF", "GIF", "WEBP"])
def test_of_several_images_the_first_is_taken(encoded, kind):
    data = encoded(CARD, kind, save_all=True, append_images=[ImageOps.invert(CARD)])
    assert difference(decode(data, WHOLE).pixels, CARD) < 8


def test_a_motion_photo_is_a_photo(encoded):
    assert difference(decode(encoded(CARD) + b"\0\0\0\x18ftypmp42" + bytes(500), WHOLE).pixels, CARD) < 8


@pytest.mark.parametrize("progressive", [False, True])
def test_a_truncated_jpeg_yields_what_is_there(encoded, portrait, progressive):
    data = encoded(portrait, progressive=progressive)
    pixels = decode(data[: len(data) * 6 // 10], WHOLE).pixels
    assert difference(pixels[:200], portrait.crop((0, 0, 512, 200))) < 6


@pytest.mark.parametrize(
    ("mode", "kind"), [("CMYK", "JPEG"), *(("RGB", k) for k in ("JPEG", "PNG", "GIF", "BMP", "TIFF"))]
)
def test_a_truncated_file_is_flagged_and_a_whole_one_is_not(encoded, portrait, mode, kind):
    data = encoded(portrait.convert(mode), kind)
    assert decode(data[: len(data) // 2], WHOLE).flags == ("truncated",)
    assert decode(data, WHOLE).flags == decode(data + b"a motion photo's clip", WHOLE).flags == ()


@pytest.mark.parametrize("size", [(2, 300_000), (300_000, 2)])
def test_a_thin_image_past_the_limit_is_refused(encoded, size):
    with pytest.raises(UnreadablePhotoError, match="limit of 250,000 a side"):
        decode(encoded(Image.new("L", size), "PNG"), WHOLE)


@pytest.mark.parametrize(("dtype", "white"), [(np.uint8, 255), (np.uint16, 65535), (np.float32, 1)])
@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA"])
def test_jpeg_xl(mode, dtype, white):
    pixels = (np.asarray(CARD.convert(mode)) / 255 * white).astype(dtype)
    picture = decode(jpegxl_encode(pixels, lossless=True), WHOLE)
    assert (picture.size, picture.orientation) == (CARD.size, 1)
    assert difference(picture.pixels, CARD.convert(mode)) < 1


@pytest.mark.parametrize("code", [1, 6])
def test_a_jpeg_recompressed_as_jpeg_xl_keeps_its_turn_and_tags(encoded, code):
    exif = oriented(code)
    exif[Base.Model] = "Pinhole"
    picture = decode(jpegxl_encode_jpeg(encoded(CARD, exif=exif, quality=95), usecontainer=True), WHOLE)
    assert (picture.orientation, read_metadata(picture.tags, None).model) == (code, "Pinhole")
    assert difference(picture.pixels, upright(CARD, code)) < 4


def test_jpeg_xl_past_the_limit_is_refused_from_its_header():
    side = 29_999 << 2 | 2
    with pytest.raises(UnreadablePhotoError, match="30000 x 30000 pixels"):
        decode(b"\xff\x0a" + ((1 << 20 | side) << 1).to_bytes(20, "little"), WHOLE)


def test_a_large_jpeg_is_decoded_reduced_but_keeps_its_size(encoded):
    picture = decode(encoded(CARD.resize((1601, 1203)), exif=oriented(6)), 400 * 300)
    assert (picture.size, picture.pixels.shape) == ((1203, 1601), (401, 301, 3))


def test_a_preview_is_upright_and_no_larger_than_asked(encoded):
    assert preview(encoded(CARD.resize((1500, 1000)), exif=oriented(8)), 300).size == (200, 300)


def test_past_the_limit_a_file_is_refused_from_its_header(encoded):
    jpeg = encoded(CARD).replace(struct.pack(">HH", 64, 96), struct.pack(">HH", 30_000, 30_000))
    header = b"IHDR" + struct.pack(">IIBBBBB", 30_000, 30_000, 8, 2, 0, 0, 0)
    png = encoded(CARD, "PNG")
    png = png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]
    for data in (jpeg, png):
        with pytest.raises(UnreadablePhotoError, match="30000 x 30000 pixels is over the limit of 500 mega"):
            decode(data, WHOLE)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (b"<html>404</html>", "not an image"),
        (bytes(4096), "not an image"),
        (b"\xff\xd8\xff\xe0", "jpeg"),
        (b"\0\0\0\x18ftypheic" + bytes(40), "heif"),
        (b"FUJIFILMCCD-RAW " + bytes(200), "RAW"),
        (b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom", "video"),
        (b"\0\0\0\x14ftypqt  \0\0\0\0qt  ", "video"),
        (b"RIFF\0\0\0\0AVI LIST", "video"),
        (b"G@\x11\x10\0B", "video"),
    ],
)
def test_what_is_no_photo_is_refused_with_a_reason(data, reason):
    with pytest.raises(UnreadablePhotoError, match=reason):
        decode(data, WHOLE)


@pytest.fixture(scope="module")
def samples(encoded):
    return [
        dng(CARD),
        jpegxl_encode(np.asarray(CARD), usecontainer=True),
        *(encoded(CARD, kind, exif=oriented(6).tobytes()) for kind in TAGGED),
    ]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.integers(0, 7), st.dictionaries(st.integers(0, 500), st.integers(0, 255), max_size=4), st.floats(0, 2)
)
def test_a_damaged_file_gives_pixels_or_a_reason(samples, which, changes, share):
    data = bytearray(samples[which])
    for place, value in changes.items():
        data[place % len(data)] = value
    with suppress(UnreadablePhotoError):
        picture = decode(bytes(data[: int(share * len(data))]), 10_000)
        assert (picture.pixels.dtype, picture.pixels.shape[2]) == (np.uint8, 3)
        assert min(picture.size) > 0
        read_metadata(picture.tags, picture.xmp)


def test_other_images_and_archives_come_with_advice():
    assert [unsupported(extension) for extension in (".jxl", ".mov", ".txt")] == [None] * 3
    assert (unsupported(".psd")[0], unsupported(".zip")[0]) == ("image", "archive")
    assert "unpack" in unsupported(".tgz")[1]
