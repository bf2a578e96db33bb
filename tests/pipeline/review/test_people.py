"""Naming and correcting people, in Chromium."""

import re

from playwright.sync_api import expect

from facekin.pipeline.library.decisions import actions
from facekin.pipeline.library.decisions.history import recent
from facekin.pipeline.library.people import faces_of, find_person, get_person
from tests.pipeline.review.driving import click, enter, photos_of, press, settled, sizes, tile, visit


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
    actions.ignore_people(library, [1, 2, 3, 4])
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
    actions.name_person(library, 3, "Ana")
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
    actions.name_person(library, 2, "Ana")
    actions.name_person(library, 4, "Ben")
    before = sizes(library)
    page.reload()
    tile(page, 2).locator(".tick").click()
    tile(page, 4).click(modifiers=["Shift"])
    press(page, "m")
    expect(page.get_by_role("dialog")).to_contain_text("They appear together in 3 photos")
    click(page.get_by_role("button", name="Merge anyway"))
    expect(page.locator(".line-up bdi")).to_have_text(["Ana", "Ben"])
    click(page.locator(".line-up figure").last.get_by_role("button", name="Keep “Ben”"))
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
    actions.merge_people(library, [3, 4])
    expect(page.locator("h1")).to_have_text("Person 3")
    expect(page.locator(".tile")).to_have_count(7)


def test_a_split_keeps_the_name_with_the_named_faces_and_gives_a_lost_name_back(page, library):
    actions.name_person(library, 5, "Ana")
    actions.name_person(library, 3, "Ben")
    actions.merge_people(library, [5, 3])
    visit(page, "#/split/3", "Split Ana")
    expect(page.get_by_label("Name of the new person")).to_have_value("Ben")
    press(page, "s")
    settled(page, "as Ben")
    assert photos_of(library, find_person(library, "Ana").id) == [4, 5]
    assert photos_of(library, find_person(library, "Ben").id) == [9, 10, 11, 12]


def test_a_cover_and_a_birth_date(page, library):
    visit(page, "#/person/2", "Person 2")
    page.locator(".tile").last.press("c")
    settled(page, "cover")
    expect(page.locator(".profile > img")).to_have_attribute("data-face", str(faces_of(library, 2)[-1]))
    page.get_by_role("button", name="Birth date").click()
    page.get_by_role("dialog").get_by_label("Birth date").fill("2020-03-01")
    press(page, "Enter")
    expect(page.locator(".profile")).to_contain_text("Born Mar 1, 2020")
    assert photos_of(library, 2) == [3, 4, 5, 6, 7, 8]


def test_a_loose_face_can_be_ignored_and_a_rejected_one_taken_back(page, library):
    actions.reject_faces(library, faces_of(library, 6))
    visit(page, "#/people?shelf=rejected", "People")
    page.locator(".faces .tile").press("f")
    expect(page.get_by_text("Nothing is marked")).to_be_visible()
    visit(page, "#/people?shelf=unsorted", "People")
    page.locator(".faces .tile").first.press("Control+a")
    expect(page.locator(".selection")).to_contain_text("2 selected")
    press(page, "i")
    settled(page, "Ignored 2 faces")
    page.get_by_role("link", name="Ignored").click()
    expect(page.locator(".people .tag")).to_have_text(["Ignored"] * 2)


def test_a_stale_tile_or_filter_follows_its_person_but_overwrites_nothing_unseen(page, library):
    tile(page, 4).press("n")
    actions.name_person(library, 3, "Ana")
    actions.merge_people(library, [3, 4])
    enter(page, "Ben")
    settled(page, "These faces have just become Ana, so nothing was changed.")
    assert get_person(library, 3).name == "Ana"
    visit(page, "#/photos?with=4", "Photos")
    expect(page.locator(".chip bdi")).to_have_text(["Ana"])
    visit(page, "#/person/4", "Ana")
    assert page.url.endswith("#/person/3")
