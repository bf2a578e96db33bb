"""Steps that the tests of the page share. conftest.py describes the album."""

from playwright.sync_api import expect

from facekin.pipeline.library.people import list_people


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
