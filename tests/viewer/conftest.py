import pytest

from tests.viewer.viewer_page import ViewerPage
from viewer.export import export_html


@pytest.fixture(scope="package")
def tab(browser):
    """One for all these tests: a new tab costs more than most of them do."""
    tab = browser.new_page()
    tab.set_default_timeout(60_000)
    yield tab
    tab.close()


@pytest.fixture
def show(tab, tmp_path):
    """Open replays as the one file of `spar view`. Any error in the page fails the test."""
    errors = []
    listeners = {
        "pageerror": lambda error: errors.append(str(error)),
        "console": lambda line: line.type == "error" and errors.append(line.text),
    }

    def show(replays, fragment="", *, page=tab, width=1280, motion="reduce", scheme="light"):
        path = tmp_path / "game.html"
        path.write_text(export_html(replays), "utf-8")
        page.goto("about:blank")
        page.set_viewport_size({"width": width, "height": 900})
        page.emulate_media(reduced_motion=motion, color_scheme=scheme)
        page.goto(f"{path.as_uri()}#{fragment}")
        return ViewerPage(page)

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield show
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert errors == []
