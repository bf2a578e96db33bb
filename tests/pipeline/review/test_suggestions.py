"""Answering "Same person?", in Chromium."""

from playwright.sync_api import expect

from benchmarks.browser import serving
from benchmarks.libraries import add_table
from facekin.pipeline.grouping.regroup import regroup
from facekin.pipeline.library import Library
from facekin.pipeline.library.decisions.history import recent
from facekin.pipeline.library.grouping.suggestions import open_suggestions
from facekin.pipeline.library.people import faces_of, get_person
from facekin.pipeline.library.queries.browse import person_of
from refine.simulate import simulate_album
from tests.pipeline.review.driving import enter, press, sizes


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


def test_real_questions_have_reasons_and_stay_answered_after_regrouping(tab, tmp_path):
    with Library(tmp_path / "library", create=True) as library:
        add_table(library, simulate_album(people=12, events=8, seed=0).table(), tmp_path / "photos")
        regroup(library)
        with library.lock("group"), serving(library.folder) as url:
            tab.goto(f"{url}#/suggestions")
            answered = []
            for key in "nyn":
                expect(tab.locator(".reasons li").first).to_be_visible()
                faces = tab.locator(".question").get_attribute("data-faces")
                answered.append([int(face) for face in faces.split(",")])
                press(tab, key)
                expect(tab.locator(".heading")).to_contain_text(f"{len(answered)} answered")
            regroup(library, full=True)
        pairs = [{person_of(library, face) for face in faces} for faces in answered]
        assert [len(pair) for pair in pairs] == [2, 1, 2]
        left = [{question.a, question.b} for question in open_suggestions(library)]
        assert left
        assert not any(pair in left for pair in pairs)
