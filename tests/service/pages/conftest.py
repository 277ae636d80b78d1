import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium")
# Its background services would otherwise look up hosts of their own.
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"


@pytest.fixture(scope="module")
def browser():
    """For a module only: while Playwright runs, its event loop keeps async tests from starting theirs."""
    if CHROMIUM is None:
        pytest.skip("needs Chromium: apt-get install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=[LOOPBACK_ONLY, "--no-proxy-server"])


@pytest.fixture
def page(browser):
    """It fails the test if the page breaks its own content security policy."""
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    page, messages = context.new_page(), []
    page.on("console", lambda message: messages.append(message.text))
    yield page
    context.close()
    assert not [text for text in messages if "Content Security Policy" in text]


@pytest.fixture
def look(page, tmp_path):
    """Check that the page fits a desktop and a phone, and save a picture of each in SCREENSHOTS, if that is set."""
    folder = Path(os.environ.get("SCREENSHOTS") or tmp_path)

    def take(name):
        for width, scheme in ((390, "dark"), (1280, "light")):
            page.set_viewport_size({"width": width, "height": 600})
            page.emulate_media(color_scheme=scheme)
            page.screenshot(path=folder / f"{name}-{width}.png", full_page=True)
            assert page.evaluate("document.documentElement.scrollWidth") <= width

    return take
