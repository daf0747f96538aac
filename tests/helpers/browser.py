"""Headless Chromium. Import `page` into a test file, and ask for it as a fixture."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

_QUIET = ["--disable-background-networking", "--disable-component-update", "--no-proxy-server"]


@pytest.fixture
def page():
    """Fails its test if a script threw, or logged an error."""
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("no chromium on PATH")
    errors = []

    def hear(message):
        # Chromium also logs each refused request, which a test may be making on purpose.
        if message.type == "error" and "responded with a status of 4" not in message.text:
            errors.append(message.text)

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=_QUIET)
        tab = browser.new_page(viewport={"width": 1280, "height": 900})
        tab.on("pageerror", lambda error: errors.append(str(error)))
        tab.on("console", hear)
        yield tab
        browser.close()
    assert not errors
