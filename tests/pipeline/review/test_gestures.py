"""One gesture is one action, on what the user is looking at; in Chromium."""

from playwright.sync_api import expect

from facekin.pipeline.library.decisions import actions
from facekin.pipeline.library.decisions.history import recent
from facekin.pipeline.library.people import get_person
from tests.pipeline.review.driving import click, enter, hold_down, look, press, settled, sizes, tile, visit


def double_click(control, result):
    """The second click comes as soon as the first has had its result, when it would do the most harm."""
    page = control.page
    look(page)
    control.hover()
    box = control.bounding_box()
    place = {"clientX": box["x"] + box["width"] / 2, "clientY": box["y"] + box["height"] / 2}
    page.evaluate(
        """([result, place]) => new MutationObserver((_, watcher) => {
            if (!document.body.textContent.includes(result)) return;
            watcher.disconnect();
            setTimeout(() => document.elementFromPoint(place.clientX, place.clientY).dispatchEvent(
                new MouseEvent("click", { ...place, bubbles: true, cancelable: true, detail: 2 })));
        }).observe(document.body, { subtree: true, childList: true })""",
        [result, place],
    )
    control.click()
    expect(page.locator("body")).to_contain_text(result)
    look(page)


def test_a_double_click_answers_or_undoes_once(page, library):
    actions.name_person(library, 1, "Ana")
    press(page, "2")
    click(page.get_by_role("button", name="Stop naming"))
    double_click(page.get_by_role("button", name="Confirm"), "Is everyone here")
    assert len(recent(library)) == 2
    double_click(page.get_by_role("button", name="Undo the last change"), "Which of these")
    assert len(recent(library)) == 1


def test_a_held_undo_undoes_once(page, library):
    for person in (1, 2, 3):
        actions.name_person(library, person, f"Name {person}")
    hold_down(page, "Control+z", repeats=10)
    settled(page, "Undone")
    assert len(recent(library)) == 2


def test_a_second_s_does_not_split_unseen_and_undo_stays_in_the_split(page, library):
    actions.name_person(library, 1, "Ana")
    page.evaluate(
        """() => new MutationObserver((_, watcher) => {
            if (!document.querySelector(".sides")) return;
            watcher.disconnect();
            const again = new KeyboardEvent("keydown", { key: "s", bubbles: true, cancelable: true });
            document.body.dispatchEvent(again);
        }).observe(document.body, { subtree: true, childList: true })"""
    )
    tile(page, 2).press("s")
    leaving = page.get_by_role("listbox", name="Becomes a new person").get_by_role("option")
    expect(leaving).to_have_count(3)
    page.set_viewport_size({"width": 320, "height": 400})
    leaving.last.scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    click(leaving.last)
    expect(leaving).to_have_count(2)
    assert page.evaluate("scrollY") == place > 0
    press(page, "Control+z", "Control+z")
    expect(leaving).to_have_count(3)
    look(page)
    assert len(recent(library)) == 1


def test_what_is_typed_while_a_name_is_being_stored_does_nothing(page, library):
    tile(page, 2).press("n")
    with library.writing():
        enter(page, "Ana")
        expect(page.get_by_role("dialog")).to_have_count(0)
        page.keyboard.type("nMix")
    settled(page, "Ana")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert len(recent(library)) == 1


def test_a_key_acts_on_the_selection_or_the_focused_tile(page, library):
    tile(page, 4).press("x")
    settled(page, "Marked 3 detections")
    visit(page, "#/person/2", "Person 2")
    page.locator(".tile .tick").first.click()
    press(page, "s", "i")
    settled(page, "Ignored 1 face")
    assert not get_person(library, 2).ignored
    assert sizes(library)[2] == 7


def test_a_selection_outlasts_the_fold_and_the_find_field_and_takes_in_unloaded_tiles(page, library):
    actions.name_person(library, 3, "Ana")
    tile(page, 4).locator(".tick").click()
    page.get_by_role("button", name="seen once or twice").click()
    expect(tile(page, 6)).to_be_visible()
    page.get_by_role("searchbox").fill("ana")
    expect(page.locator(".tile")).to_have_count(1)
    tile(page, 3).click()
    press(page, "m")
    settled(page, "Merged person 4 into Ana")
    library.db.executemany("INSERT INTO people (faces, photos, best_face) VALUES (3, 3, 1)", [()] * 200)
    page.get_by_role("searchbox").fill("")
    expect(tile(page, 1)).to_be_visible()
    tile(page, 1).press("Control+a")
    expect(page.locator(".selection")).to_contain_text("203 selected")
