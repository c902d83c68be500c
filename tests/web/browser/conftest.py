"""Real Chromium against the real `postbox` command."""

import pytest

from tests.support.chromium import launch_options


@pytest.fixture(scope="session")
def chromium(playwright):
    return playwright.chromium.launch(**launch_options())


@pytest.fixture
def new_page(chromium):
    """Opens a page that agrees to questions, and fails the test on a script or policy error."""
    contexts, errors = [], []

    def open_page(**options):
        contexts.append(chromium.new_context(**options))
        page = contexts[-1].new_page()
        page.on("dialog", lambda box: box.accept() if box.type == "confirm" else errors.append(box))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda line: "Policy" in line.text and errors.append(line.text))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []
