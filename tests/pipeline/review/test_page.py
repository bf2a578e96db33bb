"""What holds on every screen, in Chromium."""

import re

from playwright.sync_api import expect

from benchmarks.browser import serving
from facekin.pipeline.grouping.regroup import is_current
from facekin.pipeline.library import Library
from facekin.pipeline.library.decisions import actions
from facekin.pipeline.library.decisions.history import recent
from facekin.pipeline.library.people import find_person, get_person
from tests.pipeline.review.driving import enter, photos_of, press, settled, tile, visit

AWKWARD_NAMES = ["<script>alert(1)</script>", '"><img src=x onerror=alert(1)>', "../x", "=1+1", "CON", "李明"]


def test_single_key_shortcuts_can_be_turned_off(page, library):
    press(page, "?")
    page.get_by_label("Single-key shortcuts").uncheck()
    press(page, "Escape")
    tile(page, 4).focus()
    press(page, "i", "5", "Enter")
    expect(page.locator("h1")).to_have_text("Person 4")
    assert not recent(library)


def test_any_decision_can_be_undone_and_redone_from_the_history(page, library):
    actions.name_person(library, 1, "Ana")
    actions.name_person(library, 2, "Ben")
    press(page, "5")
    page.get_by_role("button", name=re.compile("Undo: .*Ana")).click()
    settled(page, "Undone")
    assert [get_person(library, person).name for person in (1, 2)] == [None, "Ben"]
    expect(page.locator(".undone")).to_contain_text("Ana")
    page.get_by_role("button", name=re.compile("Redo: .*Ana")).click()
    settled(page, "Redone")
    assert get_person(library, 1).name == "Ana"
    press(page, "Control+z")
    settled(page, "Undone")
    assert get_person(library, 2).name is None
    press(page, "Control+Shift+Z")
    settled(page, "Redone")
    assert get_person(library, 2).name == "Ben"


def test_names_stay_text_on_every_screen(page, library):
    for person, name in enumerate(AWKWARD_NAMES, 1):
        actions.name_person(library, person, name)
    page.reload()
    expect(page.locator(".tile .title")).to_have_text(AWKWARD_NAMES)
    visit(page, "#/person/1", AWKWARD_NAMES[0])
    expect(page.locator(".companions bdi")).to_have_text(AWKWARD_NAMES[1:])
    page.locator(".tile").first.click()
    expect(page.locator(".present bdi")).to_have_text([*AWKWARD_NAMES[:2], "=1+1"])
    press(page, "Escape", "5")
    expect(page.locator(".decisions li").last).to_contain_text(AWKWARD_NAMES[0])
    assert page.locator("body script, img[src=x]").count() == 0


def test_no_screen_overflows_a_phone_in_the_dark(page, library):
    actions.name_person(library, 3, "W" * 200)
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.set_viewport_size({"width": 320, "height": 640})
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light
    for address, title in [
        *[("person/3", "W" * 200), ("split/2", "Split Person 2"), ("guide", "Who is this?")],
        *[
            ("photos?with=3", "Photos"),
            ("search", "Search by image"),
            ("history", "History"),
            ("people", "People"),
        ],
    ]:
        visit(page, f"#/{address}", title)
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, address


def test_long_lists_load_as_they_scroll_and_keep_their_place(page, library):
    library.db.executemany("INSERT INTO people (faces, photos, best_face) VALUES (3, 3, 1)", [()] * 100)
    page.reload()
    expect(page.locator(".tile")).to_have_count(48)
    page.locator(".tile").first.press("End")
    expect(page.locator(".tile")).to_have_count(104)
    press(page, "End", "Enter")
    expect(page.locator("h1")).to_have_text("Person 106")
    page.go_back()
    expect(tile(page, 106)).to_be_focused()
    expect(tile(page, 106)).to_be_in_viewport()


def test_errors_say_what_to_do(page, library):
    visit(page, "#/person/1", "Person 1")
    library.db.execute("UPDATE locations SET path = CAST(path || '.gone' AS BLOB), missing = 1")
    page.locator(".tile").last.click()
    expect(page.get_by_text("Connect it, or scan its folder again")).to_be_visible()
    press(page, "a")
    expect(page.get_by_role("dialog").get_by_text("Adding a face needs the photo itself")).to_be_visible()
    press(page, "Escape", "u")
    expect(page.get_by_text("There is nothing to undo.")).to_be_visible()
    page.evaluate("location.hash = '#/person/999'")
    page.get_by_role("link", name="Back to people").click()
    expect(page.locator(".tile")).to_have_count(4)


def test_the_page_works_from_before_a_first_scan_until_the_server_stops(tab, album, tmp_path):
    with serving(tmp_path / "new") as url, Library(tmp_path / "new") as library:
        tab.goto(url)
        for key, title in [("2", "Guide"), ("3", "Photos"), ("1", "People")]:
            expect(tab.locator("code")).to_contain_text(re.compile("facekin run ~/Pictures --library .*new"))
            press(tab, key)
            expect(tab.locator("h1")).to_have_text(title)
        with library.lock("scan"):
            with library.lock("group"):
                album.copy_to(library)
                library.db.executescript(
                    "UPDATE members SET person = NULL, cluster = NULL, placed = 0; DELETE FROM people"
                )
                library.set("scan_progress", {"done": 12, "total": 5000})
            expect(tab.locator("#banner")).to_contain_text("Scanning: 12 of 5,000 files")
            tab.get_by_text("Add a name").first.click()
            enter(tab, "Ana")
            settled(tab, "Ana")
        expect(tab.locator("#banner")).to_be_hidden()
        for _ in range(600):
            if is_current(library):
                break
            tab.wait_for_timeout(100)
        assert is_current(library)
        assert photos_of(library, find_person(library, "Ana").id) == list(range(1, 13))
    expect(tab.get_by_role("alert")).to_contain_text("Start it again")
