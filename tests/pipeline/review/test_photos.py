"""Whole photos, marking faces and searching, in Chromium."""

import io
import os
import re
import zipfile

import pytest
from playwright.sync_api import expect

from facekin.pipeline.library.decisions import actions
from facekin.pipeline.library.decisions.history import recent
from facekin.pipeline.library.people import faces_of
from tests.pipeline.review.driving import click, enter, look, photos_of, press, settled, tile, visit


def test_the_whole_photo_shows_its_boxes_time_and_camera(page, library):
    visit(page, "#/person/2", "Person 2")
    page.locator(".tile").first.click()
    expect(page.locator(".facts")).to_contain_text(re.compile(r"Jan 15, 2020, 12:00\sPMCameraCanon EOS R5"))
    page.wait_for_function("() => document.querySelector('.picture img').naturalWidth == 640")
    picture, box = page.locator(".picture").bounding_box(), page.locator(".box.current").bounding_box()
    scale = 640 / picture["width"]
    shown = [box["x"] - picture["x"], box["y"] - picture["y"], box["width"], box["height"]]
    stored = library.db.execute(
        "SELECT x, y, w, h FROM faces WHERE id = ?", faces_of(library, 2)[:1]
    ).fetchone()
    assert [scale * side for side in shown] == pytest.approx(stored, abs=1)
    press(page, "ArrowRight")
    expect(page.locator(".facts")).to_contain_text("Feb 15")
    press(page, "x")
    expect(page.locator(".box")).to_have_count(2)
    assert photos_of(library, 2) == [1, 3, 4, 5, 6, 7, 8]
    press(page, "Escape")
    expect(page.locator(".tile").first).to_be_focused()


def test_the_viewer_walks_past_the_faces_that_are_loaded(page, library):
    columns = "photo, x, y, w, h, score, quality"
    library.db.executemany(f"INSERT INTO faces ({columns}) VALUES (1, 0, 0, 9, 9, 0, 0)", [()] * 49)
    page.set_viewport_size({"width": 320, "height": 400})
    visit(page, "#/people?shelf=unsorted", "People")
    expect(page.locator(".faces .tile")).to_have_count(48)
    page.locator(".tile").last.dispatch_event("click")
    for position in (48, 49, 50, 50):
        expect(page.get_by_text(f"{position} of 50")).to_be_visible()
        press(page, "ArrowRight")


def test_photos_of_people_together_between_dates(page):
    press(page, "3")
    expect(page.locator(".photos .tile")).to_have_count(12)
    for person, left in [("1", "Person 1"), ("2", "Person 2")]:
        press(page, "a")
        enter(page, person)
        expect(page.get_by_role("button", name=f"Remove {left}")).to_be_visible()
    page.get_by_label("From").fill("2020-07-15")
    expect(page.locator(".photos .caption")).to_have_text(["Jul 15, 2020", "Aug 15, 2020"])
    page.get_by_label("To", exact=True).fill("2020-07-15")
    expect(page.locator(".photos .caption")).to_have_text(["Jul 15, 2020"])
    page.wait_for_function("() => document.querySelector('.photos img').naturalWidth")
    page.get_by_label("To", exact=True).fill("2019-01-01")
    expect(page.get_by_text("The period ends before it starts")).to_be_visible()
    page.get_by_label("To", exact=True).press("Backspace")
    expect(page.locator(".photos .caption")).to_have_text(["Jul 15, 2020", "Aug 15, 2020"])


def test_marking_a_missed_face_by_pointer_and_by_keyboard(page, library):
    x, y, w, h = library.db.execute("SELECT x, y, w, h FROM faces WHERE photo = 1 ORDER BY x DESC").fetchone()
    visit(page, "#/person/3", "Person 3")
    page.locator(".tile").first.click()
    for button in ("Add a missed face", "Cancel", "Add a missed face"):
        click(page.get_by_role("button", name=button))
    area = page.locator(".marker").bounding_box()
    scale = area["width"] / 640
    page.mouse.move(area["x"] + scale * (x + w), area["y"] + scale * (y + h))
    page.mouse.down()
    page.mouse.move(area["x"] + scale * x, area["y"] + scale * y)
    page.mouse.up()
    enter(page, "#4")
    expect(page.locator(".present li")).to_have_count(3)
    assert photos_of(library, 4) == [1, 2, 3, 9]
    marked = "SELECT x, y, w, h FROM faces WHERE marked"
    assert library.db.execute(marked).fetchall() == [pytest.approx((x, y, w, h), abs=2)]
    press(page, "u")
    expect(page.locator(".present li")).to_have_count(2)
    press(page, "a", "Shift+ArrowRight", "Enter")
    enter(page, "Ana")
    expect(page.locator(".present")).to_contain_text("Ana")
    assert library.db.execute(marked).fetchall()[-1] == pytest.approx((320, 208, 64, 64), abs=1)
    assert [decision.text for decision in recent(library)] == ["Marked a missed face of Ana"]
    press(page, "a", "Shift+ArrowRight", "Enter")
    enter(page, "#5")
    settled(page, "Moved 1 face to person 5")
    assert library.value("SELECT count(*) FROM faces WHERE marked") == 2
    expect(page.locator(".present li")).to_have_count(3)


def test_an_image_dropped_on_the_viewer_is_searched_and_the_results_follow_the_library(
    page, library, make_photo, tmp_path
):
    visit(page, "#/person/2", "Person 2")
    page.locator(".tile").first.click()
    data = list(make_photo(tmp_path / "query.jpg", seed=99).read_bytes())
    dropped = page.evaluate_handle(
        """(bytes) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], "query.jpg"));
            return transfer;
        }""",
        data,
    )
    page.dispatch_event("dialog", "drop", {"dataTransfer": dropped})
    match = page.locator(".match").first
    expect(match.locator("h2")).to_have_text("12 matching photos")
    expect(match.locator(".chip bdi")).to_have_text(["Person 1"])
    expect(page.get_by_role("dialog")).to_have_count(0)
    actions.name_person(library, 1, "Ana")
    expect(match.locator(".chip bdi")).to_have_text(["Ana"])
    library.db.execute("DELETE FROM faces WHERE id IN (SELECT face FROM members WHERE person = 1)")
    expect(match).to_contain_text("Nobody in the library looks like this face")
    expect(page.locator("main")).not_to_contain_text("Ana")
    page.set_input_files("input[type=file]", {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": b"words"})
    expect(page.get_by_text("Not an image in a known format.")).to_be_visible()


def test_photos_without_someone_alone_in_a_folder_and_undated(page, library, album):
    months = page.locator(".photos .caption")
    visit(page, "#/photos?with=1,2", "Photos")
    press(page, "w")
    enter(page, "#4")
    expect(months).to_have_count(5)
    page.get_by_label("Nobody else").check()
    expect(months).to_have_text(["Aug 15, 2020"])
    library.db.execute("UPDATE photos SET taken_at = NULL WHERE id = 12")
    library.db.execute("UPDATE locations SET missing = 1 WHERE photo = 11")
    visit(page, "#/photos?from=2020-10-01", "Photos")
    expect(page.locator(".heading p")).to_have_text("1 photo · 1 photo without a date left out")
    library.db.execute(
        "UPDATE locations SET path = ? WHERE photo = 3", (os.fsencode(album.photos / "trip" / "3.jpg"),)
    )
    visit(page, "#/photos", "Photos")
    page.get_by_label("In", exact=True).fill("trip")
    expect(page.locator("#folders option")).to_have_count(1)
    expect(page.locator("#folders option")).to_have_attribute("value", str(album.photos / "trip"))
    page.get_by_label("In", exact=True).fill(str(album.photos / "trip"))
    expect(months).to_have_text(["Mar 15, 2020"])


def test_a_selection_is_downloaded_and_absent_files_are_explained(page, library, album):
    library.db.execute("UPDATE locations SET path = CAST(path || '.gone' AS BLOB) WHERE photo = 2")
    library.db.execute("UPDATE photos SET digest = x'02' WHERE id = 2")
    visit(page, "#/photos?with=4", "Photos")
    expect(page.get_by_text("Some files cannot be opened")).to_be_visible()
    expect(page.get_by_text("File not found").locator("visible=true")).to_have_count(1)
    page.locator(".tile .tick").first.click()
    page.get_by_role("button", name="Select all").click()
    expect(page.locator(".selection")).to_contain_text("3 selected")
    with page.expect_download() as download:
        press(page, "d")
    settled(page, "Downloading 2 photos. 1 file could not be found.")
    with zipfile.ZipFile(io.BytesIO(download.value.path().read_bytes())) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == {
            album.path(n).name: album.path(n).read_bytes() for n in (1, 3)
        }


def test_the_pencil_names_an_unnamed_person_and_undo_stays_in_the_viewer(page, library):
    actions.name_person(library, 1, "Ana")
    tile(page, 2).locator("img").click()
    click(page.locator(".faces .tile").first)
    expect(page.locator(".present li")).to_have_count(3)
    press(page, "Control+z")
    click(page.locator(".present .current").get_by_role("button", name="Say who this is"))
    enter(page, "Ben")
    settled(page, "Named person 2")
    assert photos_of(library, 2) == list(range(1, 9))
    press(page, "Control+z", "Control+z")
    look(page)
    assert [decision.text for decision in recent(library)] == ["Named person 1 “Ana”"]
    page.go_back()
    expect(page.locator("h1")).to_have_text("People")
    expect(page.get_by_role("dialog")).to_have_count(0)
