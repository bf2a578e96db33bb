import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facekin.pipeline.areas import Area, Region, match_areas, match_regions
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


def test_only_microsoft_regions_may_be_in_the_upright_frame():
    face = Area(0.2, 0.3, 0.1, 0.1)
    assert match_regions([Region("A", face, microsoft=True)], [face], 6) == {0: 0}
    assert match_regions([Region("A", face.stored(6), microsoft=True)], [face], 6) == {0: 0}
    assert match_regions([Region("A", face)], [face], 6) == {}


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
