import gzip
import json
import re

import pytest

from matches.replay import encode
from tests.viewer.sample_games import play_board
from tests.viewer.viewer_page import ViewerPage, expected_tables


def save_replay(path, replay):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(encode(replay))
    return path


def read_table_numbers(path):
    payload = re.search(r'id="payload">(.*)</script>', path.read_text("utf-8"))[1]
    return [game["table"] for game in json.loads(payload)["games"]]


def test_the_page_shows_the_game_and_its_other_table_and_asks_for_no_other_file(
    run_spar, tmp_path, page
):
    first, second = play_board()
    save_replay(tmp_path / "another-match.json", play_board(seed="another")[1])
    (tmp_path / "notes.json").write_text("[]")
    (tmp_path / "zz.json.gz").write_bytes(gzip.compress(encode(second)))
    result = run_spar("view", save_replay(tmp_path / "spill ø.json", first))
    written = tmp_path / "spill ø.html"
    assert (
        result.stdout == f"The page is saved as {written}\nIt can also show table 1 side by side.\n"
    )

    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(f"{written.as_uri()}#round=1&step=20&beside=1")
    assert ViewerPage(page).table(1) == expected_tables(second)[20]
    assert [url for url in requested if not url.startswith("data:")] == [written.as_uri()]


def test_another_table_may_be_named_but_not_another_board(run_spar, tmp_path):
    game, output = (
        save_replay(tmp_path / "a" / "game.json", play_board()[1]),
        tmp_path / "new" / "out.html",
    )
    other = save_replay(tmp_path / "b" / "other.json", play_board()[0])
    assert run_spar("view", game, "--beside", other, "--output", output).returncode == 0
    assert read_table_numbers(output) == [1, 0]

    result = run_spar("view", game, "--beside", save_replay(other, play_board(seed="another")[0]))
    assert result.returncode == 2
    assert "is not another table of the same board" in result.stderr


def test_the_page_never_replaces_the_replay(run_spar, tmp_path):
    game = save_replay(tmp_path / "game.json", play_board()[0])
    assert run_spar("view", game, "--output", game).returncode == 2
    assert game.read_bytes() == encode(play_board()[0])


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:900], "This replay is damaged: it is cut off."),
        (lambda data: data.replace(b'"version":1', b'"version":2'), "Upgrade Spar to open it."),
        (lambda data: data.replace(b'"play"', b'"bid"', 1), "is damaged. Round 1, action 5"),
        (lambda data: b"<html>", "This is not a Spar replay"),
    ],
)
def test_a_damaged_or_newer_replay_gives_a_one_line_error_and_no_page(
    run_spar, tmp_path, damage, message
):
    game = tmp_path / "game.json"
    game.write_bytes(damage(encode(play_board()[0])))
    result = run_spar("view", game)
    assert result.returncode == 1
    assert result.stderr.startswith(f"spar view: {game}: ")
    assert message in result.stderr
    assert result.stderr.count("\n") == 1
    assert list(tmp_path.iterdir()) == [game]


def test_a_missing_replay_is_a_usage_error(run_spar, tmp_path):
    result = run_spar("view", tmp_path / "absent.json")
    assert result.returncode == 2
    assert "absent.json" in result.stderr
