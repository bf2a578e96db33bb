"""Each flow of the review page, in Chromium. conftest.py describes the album."""

import re

import pytest
from playwright.sync_api import expect

from benchmarks.browser import serving
from pipeline.grouping import is_current
from pipeline.library import Library, decisions
from pipeline.library.history import recent
from pipeline.library.people import faces_of, find_person, get_person, list_people

AWKWARD_NAMES = ["<script>alert(1)</script>", '"><img src=x onerror=alert(1)>', "../x", "=1+1", "CON", "李明"]


def tile(page, person):
    return page.locator(f'[data-key="people {person}"]')


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def enter(page, text):
    page.get_by_role("combobox").fill(text)
    press(page, "Enter")


def settled(page, message):
    expect(page.locator(".toast")).to_contain_text(message)
    expect(page.locator("main")).to_have_attribute("aria-busy", "false")


def visit(page, address, title):
    page.evaluate("address => location.hash = address", address)
    expect(page.locator("h1")).to_have_text(title)


def sizes(library):
    return {who.id: who.faces for who in list_people(library)}


def photos_of(library, person):
    return library.column("SELECT photo FROM members WHERE person = ? ORDER BY photo", person)


def test_rare_people_are_folded_until_asked_for_or_named(page, library):
    expect(page.locator(".tile .caption")).to_have_text(
        [f"#{n} · {k} photos" for n, k in [(1, 12), (2, 8), (3, 4), (4, 3)]]
    )
    page.wait_for_function(
        "() => [...document.querySelectorAll('.tile img')].every((img) => img.naturalWidth)"
    )
    page.get_by_role("button", name="2 people seen once or twice").click()
    tile(page, 6).get_by_text("Add a name").click()
    enter(page, "Ana")
    expect(page.get_by_role("listbox", name="People").get_by_role("option").last).to_contain_text("Ana")
    assert get_person(library, 6).name == "Ana"


def test_a_fold_that_holds_everyone_stays_open_while_they_are_named(page, library):
    decisions.ignore_people(library, [1, 2, 3, 4])
    page.reload()
    tile(page, 5).press("n")
    enter(page, "Ana")
    expect(page.locator(".tile .title")).to_have_text(["Ana", "Add a name"])


def test_naming_and_finding_need_only_the_keyboard(page, library):
    press(page, "ArrowDown", "n")
    enter(page, "Zoë")
    settled(page, "Zoë")
    press(page, "ArrowRight", "n")
    enter(page, "Ben")
    settled(page, "Ben")
    expect(tile(page, 2)).to_be_focused()
    press(page, "/")
    page.keyboard.type("zoe")
    expect(page.locator(".tile .title")).to_have_text(["Zoë"])
    press(page, "Enter", "Enter")
    expect(page.locator("h1")).to_have_text("Zoë")
    press(page, "/")
    enter(page, "ben")
    expect(page.locator("h1")).to_have_text("Ben")
    press(page, "1")
    page.get_by_role("searchbox").press_sequentially("nobody 12")
    expect(page.get_by_text("Nobody by that name")).to_be_visible()
    expect(page.get_by_role("searchbox")).to_have_value("nobody 12")


def test_an_existing_name_offers_a_merge(page, library):
    decisions.name_person(library, 3, "Ana")
    tile(page, 4).press("n")
    enter(page, " ANA ")
    page.get_by_role("dialog", name="Merge with Ana?").get_by_text("Cancel").click()
    assert len(recent(library)) == 1
    press(page, "n")
    enter(page, "ana")
    page.get_by_role("dialog").get_by_role("button", name="Merge").click()
    settled(page, "Merged")
    assert find_person(library, "Ana").faces == 7


def test_merging_several_asks_which_name_stays_and_can_be_undone(page, library):
    decisions.name_person(library, 2, "Ana")
    decisions.name_person(library, 4, "Ben")
    before = sizes(library)
    page.reload()
    tile(page, 2).locator(".tick").click()
    tile(page, 4).click(modifiers=["Shift"])
    press(page, "m")
    page.get_by_role("button", name="Keep “Ben”").click()
    settled(page, "Merged")
    assert find_person(library, "Ben").faces == 15
    page.locator(".toast").get_by_text("Undo").click()
    settled(page, "Undone")
    assert sizes(library) == before
    expect(tile(page, 2)).to_contain_text("Ana")


def test_ignoring_a_stranger_and_taking_it_back(page, library):
    tile(page, 4).press("i")
    expect(tile(page, 4)).to_have_count(0)
    expect(tile(page, 3)).to_be_focused()
    page.get_by_role("link", name="Ignored").click()
    tile(page, 4).press(" ")
    page.get_by_role("button", name="Stop ignoring").click()
    expect(page.get_by_text("Nobody is ignored")).to_be_visible()
    assert not get_person(library, 4).ignored


def test_a_person_by_date_by_doubt_and_with_others(page):
    tile(page, 2).locator("img").click()
    expect(page.locator(".faces .caption")).to_have_text(
        [
            re.compile(f"^{month} 15, 2020")
            for month in ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug"]
        ]
    )
    page.get_by_role("link", name="Least certain first").click()
    expect(page.locator(".faces .caption")).to_have_text(["60% sure"] * 3 + ["95% sure"] * 5)
    expect(page.locator(".companions .chip")).to_have_text(
        ["Person 18", "Person 43", "Person 52", "Person 61"]
    )
    page.locator(".companions .chip").nth(1).click()
    expect(page.get_by_text("3 photos with all of these people")).to_be_visible()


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


def test_moving_faces_to_a_person_a_new_person_and_nobody(page, library):
    visit(page, "#/person/2", "Person 2")
    page.locator(".tile").first.focus()
    press(page, "Shift+ArrowRight", "m")
    enter(page, "#3")
    settled(page, "Moved 2 faces")
    press(page, "m")
    enter(page, "Ana")
    settled(page, "Ana")
    press(page, "m")
    page.get_by_role("option", name="Nobody").click()
    settled(page, "1 face out")
    assert photos_of(library, 3) == [1, 2, 9, 10, 11, 12]
    assert photos_of(library, find_person(library, "Ana").id) == [3]
    assert photos_of(library, 2) == [5, 6, 7, 8]
    visit(page, "#/people?shelf=unsorted", "People")
    expect(page.locator(".faces .tile")).to_have_count(2)


def test_false_detections_are_set_aside_and_can_be_given_back(page, library):
    tile(page, 4).press(" ")
    press(page, "x")
    settled(page, "not a face")
    page.get_by_role("link", name="Not faces").click()
    expect(page.locator(".faces .tile")).to_have_count(3)
    page.locator(".tile").first.press("Control+a")
    page.get_by_role("button", name="Move to").click()
    enter(page, "person 3")
    expect(page.get_by_text("Nothing is marked")).to_be_visible()
    assert sizes(library)[3] == 7


def test_the_proposed_split_can_be_adjusted(page, library):
    tile(page, 2).press("s")
    leaving = page.get_by_role("listbox", name="Becomes a new person").get_by_role("option")
    expect(leaving).to_have_count(3)
    leaving.get_by_label(f"Face {faces_of(library, 2)[5]}").click()
    page.get_by_role("button", name="Split", exact=True).click()
    expect(page.locator("h1")).to_have_text("Person 2")
    assert photos_of(library, 2) == [1, 2, 3, 4, 5, 6]
    assert photos_of(library, 7) == [7, 8]


def test_a_persons_page_follows_them_into_a_merge_made_elsewhere(page, library):
    visit(page, "#/person/4", "Person 4")
    decisions.merge_people(library, [3, 4])
    expect(page.locator("h1")).to_have_text("Person 3")
    expect(page.locator(".tile")).to_have_count(7)


def test_suggestions_yes_no_skip_and_back(page, library):
    asked = page.locator(".side h2")
    press(page, "2")
    expect(asked).to_have_text(["Person 3", "Person 4"])
    expect(page.locator(".reasons li")).to_have_text(["same clothes", "4 minutes apart"])
    press(page, "n")
    expect(asked).to_have_text(["Person 3", "Person 5"])
    press(page, "b")
    expect(asked).to_have_text(["Person 3", "Person 4"])
    assert not recent(library)
    for key, following in [("y", "Person 5"), ("s", "Person 6")]:
        press(page, key)
        expect(asked).to_have_text(["Person 3", following])
    press(page, "n")
    expect(page.get_by_text("Only skipped questions are left")).to_be_visible()
    assert sizes(library) == {1: 12, 2: 8, 3: 7, 5: 2, 6: 1}
    page.reload()
    expect(asked).to_have_text(["Person 3", "Person 5"])
    page.get_by_role("button", name="No", exact=True).click()
    expect(page.get_by_text("No open questions")).to_be_visible()


def test_a_question_shows_the_photos_nearest_in_time_and_lets_a_stranger_be_ignored(page, library):
    library.db.execute("UPDATE photos SET taken_at = '2020-02-15T12:04:00' WHERE id = 11")
    library.db.execute("UPDATE people SET best_face = ? WHERE id = 3", faces_of(library, 3)[:1])
    library.db.execute("UPDATE suggestions SET gain = gain / 12")
    library.db.execute("UPDATE changes SET decisions = decisions + 1")
    press(page, "2")
    expect(page.locator(".shot").nth(1)).to_have_attribute("title", "Feb 15, 2020")
    expect(page.locator(".heading")).to_contain_text("1 question left · those that fix the most")
    expect(page.locator(".badge")).to_have_text("1")
    page.get_by_role("button", name="Ignore Person 4").click()
    expect(page.locator(".side h2")).to_have_text(["Person 3", "Person 5"])
    expect(page.locator(".heading")).to_contain_text("only long shots")
    page.get_by_role("button", name="Name Person 3").click()
    enter(page, "Ana")
    expect(page.locator(".side h2")).to_have_text(["Ana", "Person 5"])
    assert get_person(library, 4).ignored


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


def test_marking_a_missed_face_by_pointer_and_by_keyboard(page, library):
    x, y, w, h = library.db.execute("SELECT x, y, w, h FROM faces WHERE photo = 1 ORDER BY x DESC").fetchone()
    visit(page, "#/person/3", "Person 3")
    page.locator(".tile").first.click()
    for button in ("Add a missed face", "Cancel", "Add a missed face"):
        page.get_by_role("button", name=button).click()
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
    assert library.db.execute(marked).fetchall() == [pytest.approx((320, 208, 64, 64), abs=1)]
    assert [decision.text for decision in recent(library)] == ["Marked a missed face of Ana"]


def test_single_key_shortcuts_can_be_turned_off(page, library):
    press(page, "?")
    page.get_by_label("Single-key shortcuts").uncheck()
    press(page, "Escape")
    tile(page, 4).focus()
    press(page, "i", "5", "Enter")
    expect(page.locator("h1")).to_have_text("Person 4")
    assert not recent(library)


def test_dropping_an_image_lists_the_matching_people_and_photos(page, make_photo, tmp_path):
    data = list(make_photo(tmp_path / "query.jpg", seed=99).read_bytes())
    dropped = page.evaluate_handle(
        """(bytes) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], "query.jpg"));
            return transfer;
        }""",
        data,
    )
    page.dispatch_event("main", "drop", {"dataTransfer": dropped})
    match = page.locator(".match").first
    expect(match.locator("h2")).to_have_text("12 matching photos")
    expect(match.locator(".chip bdi")).to_have_text(["Person 1"])
    page.set_input_files("input[type=file]", {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": b"words"})
    expect(page.get_by_text("Not an image in a known format.")).to_be_visible()


def test_any_decision_can_be_undone_from_the_history(page, library):
    decisions.name_person(library, 1, "Ana")
    decisions.name_person(library, 2, "Ben")
    press(page, "5")
    page.get_by_role("button", name=re.compile("Undo: .*Ana")).click()
    settled(page, "Undone")
    assert [get_person(library, person).name for person in (1, 2)] == [None, "Ben"]


def test_names_stay_text_on_every_screen(page, library):
    for person, name in enumerate(AWKWARD_NAMES, 1):
        decisions.name_person(library, person, name)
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
    decisions.name_person(library, 3, "W" * 200)
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.set_viewport_size({"width": 320, "height": 640})
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light
    for address, title in [
        *[("person/3", "W" * 200), ("split/2", "Split Person 2"), ("suggestions", "Same person?")],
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
    press(page, "u")
    expect(page.get_by_role("dialog").get_by_text("There is nothing to undo.")).to_be_visible()
    press(page, "Escape")
    page.evaluate("location.hash = '#/person/999'")
    page.get_by_role("link", name="Back to people").click()
    expect(page.locator(".tile")).to_have_count(4)


def test_the_page_works_from_before_a_first_scan_until_the_server_stops(tab, album, tmp_path):
    with serving(tmp_path / "new") as url, Library(tmp_path / "new") as library:
        tab.goto(url)
        for key, title in [("2", "Suggestions"), ("3", "Photos"), ("1", "People")]:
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
    expect(tab.get_by_role("alert")).to_contain_text("Start “facekin review” again")
