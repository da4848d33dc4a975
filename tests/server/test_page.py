import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from serving import served
from tiny import TEST_GERMAN

pytestmark = pytest.mark.outside


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-quic"])


def opened(browser, address, width):
    page = browser.new_page(viewport={"width": width, "height": 700})
    page.goto(address)
    page.get_by_label("From").select_option("de")
    page.get_by_label("Text to translate").focus()
    return page


@pytest.mark.parametrize("width", [1100, 340])
def test_typing_and_swapping_by_keyboard(browser, trained, width):
    with served(trained) as (address, _):
        page = opened(browser, address, width)
        translation = page.get_by_label("Translation", exact=True)
        page.keyboard.type("Hund rot klein")
        expect(translation).to_have_text("dog red small")
        expect(page.locator("#alternatives li").first).to_be_visible()
        for key in ("Shift+Tab", "Shift+Tab", "Enter"):
            page.keyboard.press(key)
        expect(translation).to_have_text("Hund rot klein")
        expect(page.get_by_label("From")).to_have_value("en")

        page.keyboard.press("Enter")
        markup = '<img src="x" onerror="document.title=1">'
        page.get_by_label("Text to translate").fill(f"{markup}\n{' '.join(TEST_GERMAN[:30])}")
        expect(page.get_by_label("Warnings")).to_contain_text("in pieces")
        expect(translation).to_contain_text(markup)
        assert page.locator("img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        loaded = page.evaluate("performance.getEntriesByType('resource').map(entry => entry.name)")
        assert all(name.startswith(address) for name in loaded)


def test_it_asks_for_a_key_when_one_is_needed(browser, trained):
    with served(trained, "--api-key", "secret") as (address, _):
        page = opened(browser, address, 800)
        page.keyboard.type("Hund rot klein")
        expect(page.get_by_role("alert")).to_have_text("Invalid API key")
        page.get_by_label("API key").fill("secret")
        expect(page.get_by_label("Translation", exact=True)).to_have_text("dog red small")
