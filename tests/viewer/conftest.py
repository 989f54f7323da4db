from itertools import count

import pytest

from tests.viewer.viewer_page import ViewerPage
from viewer.export import export_html


@pytest.fixture(scope="package")
def shared_page(browser):
    """One browser tab for all these tests, because opening one takes longer than most of them."""
    page = browser.new_page()
    page.set_default_timeout(60_000)
    yield page
    page.close()


@pytest.fixture
def open_viewer(shared_page, tmp_path):
    """Open replays as the file that `spar view` exports. Any error in the page fails the test."""
    errors, page_numbers = [], count()
    listeners = {
        "pageerror": lambda error: errors.append(str(error)),
        "console": lambda line: line.type == "error" and errors.append(line.text),
    }

    def open_replays(
        replays,
        fragment="",
        *,
        reviews=None,
        page=shared_page,
        width=1280,
        motion="reduce",
        scheme="light",
    ):
        # Each page has its own URL, so that the browser loads it and does not only scroll.
        path = tmp_path / f"game-{next(page_numbers)}.html"
        path.write_text(export_html(replays, reviews), "utf-8")
        page.set_viewport_size({"width": width, "height": 900})
        page.emulate_media(reduced_motion=motion, color_scheme=scheme)
        page.goto(f"{path.as_uri()}#{fragment}")
        return ViewerPage(page)

    for event, listener in listeners.items():
        shared_page.on(event, listener)
    yield open_replays
    for event, listener in listeners.items():
        shared_page.remove_listener(event, listener)
    assert errors == []
