"""The button that scans the library's folders, and a video that it finds; in Chromium."""

import av
from PIL import Image
from playwright.sync_api import expect

from benchmarks.browser import serving
from facekin.pipeline.library import Library
from facekin.pipeline.library.scanned.remembered import remember
from tests.pipeline.review.driving import click, press, visit


def write_video(path, empty, portrait):
    """Three seconds without a face, then two with one."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libvpx", rate=5, width=640, height=480, bit_rate=2_000_000)
        for image in [Image.open(empty)] * 15 + [Image.open(portrait)] * 10:
            container.mux(stream.encode(av.VideoFrame.from_image(image)))
        container.mux(stream.encode())


def test_a_video_is_found_marked_and_played_from_its_moment(tab, tmp_path, make_photo, models):
    photo = make_photo(tmp_path / "photos" / "still.jpg", taken_at="2020:01:01 12:00:00")
    frames = [make_photo(tmp_path / f"{faces}.png", faces=faces, seed=1) for faces in (0, 1)]
    write_video(photo.with_name("clip.webm"), *frames)
    with Library(tmp_path / "library", create=True) as library:
        remember(library, folders=[str(photo.parent)])
    with serving(tmp_path / "library", "--models", str(models)) as url:
        tab.goto(url)
        click(tab.get_by_role("button", name="Look for new photos"))
        expect(tab.locator(".toast")).to_contain_text("Scanned 1 photo and 1 video", timeout=240_000)
        visit(tab, "#/photos", "Photos")
        expect(tab.locator(".photos .loaded")).to_have_count(2)
        expect(tab.locator(".tag.video")).to_have_text("0:05")
        click(tab.locator(".tile:has(.tag.video)"))
        expect(tab.locator(".box.current")).to_be_visible()
        press(tab, "p")
        tab.wait_for_function("() => document.querySelector('video').played.length")
        assert 3 <= tab.evaluate("document.querySelector('video').played.start(0)") < 5
