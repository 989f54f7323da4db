import pytest

from tests.viewer.screen import Screen
from viewer.export import single_file


@pytest.fixture
def show(page, tmp_path):
    """Open replays as the one file of `spar view`."""

    def show(replays, fragment="", motion="reduce"):
        path = tmp_path / "game.html"
        path.write_text(single_file(replays), "utf-8")
        page.emulate_media(reduced_motion=motion)
        page.goto(f"{path.as_uri()}#{fragment}")
        return Screen(page)

    return show
