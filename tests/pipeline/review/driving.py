"""Steps that the tests of the page share. conftest.py describes the album."""

from playwright.sync_api import expect

from facekin.pipeline.library.people import list_people, new_person, recount


def tile(page, person):
    return page.locator(f'[data-key="people {person}"]')


def look(page):
    """Waits as long as a person needs to see a new screen, after which any gesture counts again."""
    expect(page.locator("body[data-settling], main[aria-busy=true]")).to_have_count(0)


def press(page, *keys):
    for key in keys:
        look(page)
        page.keyboard.press(key)


def click(control, **options):
    look(control.page)
    control.click(**options)


def hold_down(page, key, repeats=5):
    look(page)
    *modifiers, last = key.split("+")
    for each in [*modifiers, *[last] * repeats]:
        page.keyboard.down(each)
        page.wait_for_timeout(120)
    for each in [last, *modifiers]:
        page.keyboard.up(each)


def enter(page, text):
    page.locator("[role=combobox]").fill(text)
    press(page, "Enter")


def settled(page, message):
    expect(page.locator(".toast")).to_contain_text(message)
    look(page)


def visit(page, address, title):
    page.evaluate("address => location.hash = address", address)
    expect(page.locator("h1")).to_have_text(title)
    look(page)


def sizes(library):
    return {who.id: who.faces for who in list_people(library)}


def photos_of(library, person):
    return library.column("SELECT photo FROM members WHERE person = ? ORDER BY photo", person)


def suggest_pair(library):
    """Makes person 7 of the last face in each photo but the first, and suggests that they are person 1."""
    faces = library.column("SELECT max(face) FROM members WHERE photo > 1 GROUP BY photo")
    with library.writing() as db:
        person = new_person(library)
        db.executemany(
            "UPDATE members SET person = ?1, cluster = ?1 WHERE face = ?2", [(person, face) for face in faces]
        )
        recount(library, range(1, person + 1))
        db.execute("DELETE FROM suggestions")
        db.execute("""INSERT INTO suggestions VALUES (1, 1, ?, 0.9, 9, '["same clothes"]')""", faces[:1])
