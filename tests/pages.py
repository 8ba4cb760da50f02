"""What a user does on a page."""

from playwright.sync_api import expect

expect.set_options(timeout=60_000)


def labelled(page, label):
    return page.get_by_label(label, exact=True)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def enter(page, label, text):
    labelled(page, label).fill(text)
    labelled(page, label).press("Enter")
