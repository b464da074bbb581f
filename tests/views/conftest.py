"""Pages in a real Chromium. The tests skip where there is none on the PATH."""

import itertools
import shutil

import pytest
from playwright.sync_api import sync_playwright

from symshape.views.page import to_html

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    """It lasts for one module, as Playwright keeps an event loop running that other tests do not expect."""
    if (program := shutil.which("chromium") or shutil.which("chromium-browser")) is None:
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture
def tab(browser):
    """A test fails if its page has an error, breaks its security policy, or asks for anything but itself."""
    problems = []
    tab = browser.new_page(offline=True)
    tab.on("pageerror", lambda error: problems.append(error))
    tab.on("console", lambda message: problems.append(message.text))
    tab.on("request", lambda request: request.is_navigation_request() or problems.append(request.url))
    yield tab
    tab.close()
    assert problems == []


@pytest.fixture
def open_page(tab, tmp_path):
    numbers = itertools.count()

    def open_page(analysis, title="model"):
        path = tmp_path / f"{next(numbers)}.html"
        path.write_text(to_html(analysis, title), encoding="ascii")
        tab.goto(path.as_uri())
        return tab

    return open_page
