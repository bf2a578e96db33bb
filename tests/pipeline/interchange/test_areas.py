import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facekin.pipeline.areas import Area, Region, fit_regions, match_areas
from facekin.pipeline.interchange.sidecars import FolderSidecars

share = st.floats(0.01, 1)
areas = st.builds(Area, share, share, share, share)


@pytest.mark.parametrize(
    ("orientation", "centre"),
    list(
        enumerate(
            [(0.1, 0.3), (0.9, 0.3), (0.9, 0.7), (0.1, 0.7), (0.3, 0.1), (0.7, 0.1), (0.7, 0.9), (0.3, 0.9)],
            1,
        )
    ),
)
def test_stored_to_upright(orientation, centre):
    size = (0.2, 0.4) if orientation < 5 else (0.4, 0.2)
    assert Area(0.1, 0.3, 0.2, 0.4).upright(orientation) == pytest.approx((*centre, *size))


@settings(derandomize=True, database=None, deadline=None)
@given(areas, areas, st.integers(1, 8))
def test_turning_is_reversible_and_keeps_overlaps(a, b, orientation):
    assert a.stored(orientation).upright(orientation) == pytest.approx(a)
    assert a.upright(orientation).overlap(b.upright(orientation)) == pytest.approx(b.overlap(a), abs=1e-9)


def test_a_box_is_cut_to_the_photo():
    assert Area.of_box((-10, 80, 30, 40), 100, 100) == pytest.approx((0.1, 0.9, 0.2, 0.2))


def test_each_face_takes_only_the_area_that_fits_it_best():
    face, near, far = Area(0.5, 0.5, 0.2, 0.2), Area(0.55, 0.5, 0.2, 0.2), Area(0.1, 0.1, 0.2, 0.2)
    assert match_areas([far, near, face], [face]) == {2: 0}


FACES = [Area(0.2, 0.3, 0.1, 0.15), Area(0.7, 0.4, 0.12, 0.16)]


def fitted(areas, orientation=1, faces=FACES):
    return fit_regions([Region("A", area) for area in areas], faces, orientation).faces


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("scale", [0.45, 0.9, 2.2], ids=["tight", "near", "loose"])
@pytest.mark.parametrize("frame", ["stored", "upright"])
def test_regions_find_their_faces_however_they_are_drawn(orientation, scale, frame):
    drawn = [face._replace(w=face.w * scale, h=face.h * scale) for face in FACES]
    given = [area.stored(orientation) if frame == "stored" else area for area in drawn]
    assert fitted(given, orientation) == {0: 0, 1: 1}


def test_regions_given_by_their_corner():
    assert fitted([Area(x - w / 2, y - h / 2, w, h) for x, y, w, h in FACES]) == {0: 0, 1: 1}


def test_the_standard_reading_stands_unless_another_fits_most_regions_clearly_better():
    mirrored = [Area(0.25, 0.5, 0.1, 0.1), Area(0.755, 0.5, 0.1, 0.1)]
    assert fitted([face._replace(w=0.12).stored(3) for face in mirrored], 3, mirrored) == {0: 0, 1: 1}
    assert fitted([FACES[0], Area(0.9, 0.9, 0.1, 0.1)], 6) == {}


def test_a_couple_that_fits_both_ways_round_is_uncertain():
    couple = [Area(0.25, 0.5, 0.1, 0.1), Area(0.75, 0.5, 0.1, 0.1)]
    regions = [Region("A", face._replace(w=0.12)) for face in couple]
    assert [fit_regions(regions, couple, orientation).is_certain for orientation in (1, 3)] == [True, False]


def test_our_own_region_beside_one_in_another_frame():
    assert fitted([FACES[0].stored(6), FACES[1]._replace(w=0.14)], 6) == {0: 0, 1: 1}


def test_a_region_does_not_take_a_small_face_at_its_edge():
    assert fitted([Area(0.3, 0.4, 0.3, 0.35)]) == {}


@pytest.mark.parametrize(
    ("others", "read", "written"),
    [
        ([], [], "a.jpg.xmp"),
        (["a.XMP"], ["a.XMP"], "a.XMP"),
        (["a.xmp", "a.jpg.xmp"], ["a.jpg.xmp", "a.xmp"], "a.jpg.xmp"),
        (["a.xmp", "a.CR2"], [], "a.jpg.xmp"),
    ],
)
def test_which_sidecars_belong_to_a_photo(others, read, written):
    sidecars = FolderSidecars(["a.jpg", *others])
    assert (sidecars.to_read("a.jpg"), sidecars.to_write("a.jpg", short=False)) == (read, written)


def test_a_raw_and_jpeg_pair_never_share_a_short_sidecar():
    sidecars = FolderSidecars(["a.jpg", "a.CR2"])
    assert [sidecars.to_write(name, short=True) for name in ("a.jpg", "a.CR2")] == ["a.jpg.xmp", "a.xmp"]
