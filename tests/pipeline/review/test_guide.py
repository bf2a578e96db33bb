"""The guided way through a library, in Chromium. conftest.py describes the album."""

import pytest
from playwright.sync_api import expect

from benchmarks.browser import serving
from facekin.pipeline.grouping.regroup import regroup
from facekin.pipeline.library import Library
from facekin.pipeline.library.decisions import actions
from facekin.pipeline.library.decisions.history import recent
from facekin.pipeline.library.decisions.name_questions import put_questions
from facekin.pipeline.library.grouping.suggestions import open_suggestions
from facekin.pipeline.library.people import faces_of, find_person, get_person
from facekin.pipeline.library.queries.browse import person_of
from facekin.pipeline.review.demo.album import fill_library
from tests.pipeline.review.driving import click, enter, look, photos_of, press, settled, sizes, suggest_pair

ALSO, EVERYONE = "Which of these are also this person?", "Is everyone here this person?"


def past_naming(page, title):
    press(page, "2")
    click(page.get_by_role("button", name="Stop naming"))
    expect(page.locator("h1")).to_have_text(title)


def test_the_guide_names_gathers_checks_and_stops(page, library):
    expect(page.locator(".badge")).to_have_text("5")
    page.get_by_role("link", name="Start the guide").click()
    for photos, name in [(12, "Ana"), (8, "Ben"), (4, "Cai")]:
        expect(page.locator(".heading")).to_contain_text(f"Who is this?{photos} photos")
        expect(page.get_by_role("combobox")).to_be_focused()
        enter(page, name)
    expect(page.locator(".heading")).to_contain_text("3 photos")
    press(page, "Escape", "s")
    expect(page.locator("h1")).to_have_text("Which of these are also Cai?")
    tiles = page.get_by_role("checkbox")
    assert [each.get_attribute("aria-label") for each in tiles.all()] == [
        "3 faces",
        "2 faces",
        "Jun 15, 2020",
    ]
    expect(tiles.first.locator(".loaded")).to_be_visible()
    tiles.first.locator(".whole").hover()
    expect(page.locator(".peek .box")).to_be_visible()
    click(tiles.first)
    press(page, "y")
    expect(page.locator("h1")).to_have_text("Is everyone here Ben?")
    expect(page.get_by_role("checkbox", checked=True)).to_have_count(3)
    click(tiles.last)
    press(page, "y")
    expect(page.get_by_text("Nothing is left to ask")).to_be_visible()
    assert photos_of(library, find_person(library, "Cai").id) == [1, 2, 3, 9, 10, 11, 12]
    assert photos_of(library, find_person(library, "Ben").id) == [1, 2, 3, 4, 5, 6, 7]
    assert len(recent(library)) == 5


def test_undo_from_anywhere_brings_the_question_back(page, library):
    before = sizes(library)
    past_naming(page, ALSO)
    press(page, "a", "y")
    settled(page, "Confirmed 6 faces")
    click(page.locator(".toast").get_by_text("Undo"))
    expect(page.locator("h1")).to_have_text(ALSO)
    expect(page.locator(".progress")).not_to_contain_text("answered")
    expect(page.get_by_role("button", name="Back")).to_be_disabled()
    press(page, "r")
    expect(page.locator("h1")).to_have_text(EVERYONE)
    press(page, "s")
    expect(page.get_by_role("button", name="1 skipped question")).to_be_visible()
    press(page, "b", "b")
    settled(page, "Undone")
    expect(page.locator("h1")).to_have_text(ALSO)
    assert sizes(library) == before


def test_a_tile_that_never_came_into_view_is_not_answered(page, library):
    page.set_viewport_size({"width": 200, "height": 720})
    past_naming(page, ALSO)
    expect(page.locator(".outcome")).to_contain_text("more below")
    unseen = int(page.locator(".outcome").inner_text().split()[0])
    press(page, "y")
    settled(page, "apart")
    assert len(open_suggestions(library)) == unseen > 0


def test_people_with_a_few_tiles_each_share_a_screen_and_one_decision(page, library):
    library.db.execute("UPDATE suggestions SET confidence = 0.3")
    before = sizes(library)
    page.set_viewport_size({"width": 1280, "height": 900})
    past_naming(page, "Which of these match?")
    click(page.get_by_role("group", name="Also Person 3?").get_by_role("checkbox", name="3 faces"))
    click(page.get_by_role("group", name="Also Person 2?").get_by_role("checkbox").first)
    press(page, "y")
    settled(page, "Confirmed 5 faces of 2 people, and ruled out 4")
    assert sizes(library) == {1: 12, 2: 7, 3: 7, 5: 2, 6: 1}
    press(page, "b")
    settled(page, "Undone")
    assert sizes(library) == before
    press(page, "s")
    expect(page.get_by_text("Nothing is left to ask")).to_be_visible()


def test_long_shots_are_asked_only_on_request(page, library):
    library.db.execute("UPDATE suggestions SET confidence = 0.02")
    library.db.execute("UPDATE members SET confidence = 1")
    press(page, "2")
    click(page.get_by_role("button", name="Stop naming"))
    expect(page.get_by_text("You can stop here")).to_be_visible()
    click(page.get_by_role("button", name="Go on anyway"))
    expect(page.locator("h1")).to_have_text(ALSO)


def test_people_who_are_always_tagged_together_are_told_apart(page, library):
    both = [faces_of(library, person)[0] for person in (1, 2)]
    put_questions(library, {"Ana": both, "Ben": both})
    press(page, "2")
    click(page.get_by_role("button", name="This is Ana").last)
    click(page.get_by_role("button", name="This is Ben"))
    settled(page, "Ben")
    assert [get_person(library, person).name for person in (1, 2)] == ["Ben", "Ana"]


@pytest.fixture
def pair(page, library):
    """The question whether persons 1 and 7 are one, which is the first."""
    suggest_pair(library)
    past_naming(page, "Same person?")
    expect(page.locator(".reasons li")).to_have_text(["same clothes"])
    return page


def test_names_given_while_a_question_is_open_are_shown_and_not_dropped(pair, library):
    actions.name_person(library, 1, "Ana")
    actions.name_person(library, 7, "Ben")
    expect(pair.locator(".side h2")).to_have_text(["Ana", "Ben"])
    press(pair, "y")
    click(pair.get_by_role("dialog", name="Which name stays?").get_by_role("button", name="Keep “Ben”"))
    settled(pair, "of Ben")
    assert find_person(library, "Ben").faces == 23


def test_no_holds_although_the_two_were_merged_meanwhile(pair, library):
    ours, theirs = faces_of(library, 1), faces_of(library, 7)
    actions.merge_people(library, [7, 1])
    press(pair, "n")
    settled(pair, "Kept 11 faces apart")
    assert [faces_of(library, person_of(library, faces[0])) for faces in (ours, theirs)] == [ours, theirs]


def test_answers_at_a_human_pace_hold_while_the_real_regrouping_runs(tab, tmp_path):
    shown = """tiles => tiles.map((tile) => [
        +tile.closest(".matching, .gathering").querySelector("img").dataset.face,
        tile.ariaChecked == "true",
        +tile.querySelector("img").dataset.face])"""
    with Library(tmp_path / "library", create=True) as library:
        fill_library(library, tmp_path / "photos")
        regroup(library)
        with serving(library.folder) as url:
            tab.set_viewport_size({"width": 1400, "height": 2400})
            tab.goto(f"{url}#/guide")
            click(tab.get_by_role("button", name="Stop naming"))
            expect(tab.locator("[data-kind=name]")).to_have_count(0)
            said, groupings = [], set()
            for turn in range(1, 5):
                expect(tab.locator(".question, .notice")).to_be_visible()
                if (more := tab.get_by_role("button", name="Go on anyway")).count():
                    click(more)
                subject, other, *_ = map(int, tab.locator(".question").get_attribute("data-faces").split(","))
                look(tab)
                # The question stays open until the last answer's regrouping has been stored under it.
                while turn % 2 == 0 and str(library.get("grouping")) in groupings:
                    tab.wait_for_timeout(100)
                groupings.add(str(library.get("grouping")))
                if tiles := tab.get_by_role("checkbox").all():
                    click(tiles[0])
                    said += tab.get_by_role("checkbox").evaluate_all(shown)
                else:
                    said.append((subject, False, other))
                press(tab, "y" if tiles else "n")
                expect(tab.locator(".progress")).to_contain_text(f"{turn} answered")
        regroup(library, full=True)
        assert len({(subject, face) for subject, _, face in said}) == len(said) >= 5
        for subject, same, face in said:
            assert (person_of(library, subject) == person_of(library, face)) == same
