"""Headless Chromium. A test module gets its fixtures with `from tests.browser import chromium, tab`."""

import shutil
from contextlib import closing

import pytest
from playwright.sync_api import sync_playwright

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


class Tab:
    """A Playwright page, with what went wrong in it and what it asked for."""

    def __init__(self, page):
        self.page = page
        self.errors = []
        self.requests = []
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("dialog", lambda dialog: (self.errors.append(f"A dialog said {dialog.message}"), dialog.dismiss()))
        page.on("request", lambda request: self.requests.append(request.url))


@pytest.fixture(scope="module")
def chromium():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as driver, closing(driver.chromium.launch(executable_path=program, args=_QUIET)) as browser:
        yield browser


@pytest.fixture
def tab(chromium):
    with closing(chromium.new_context(viewport={"width": 1280, "height": 900})) as context:
        yield Tab(context.new_page())
