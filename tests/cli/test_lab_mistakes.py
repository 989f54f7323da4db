"""Slips that are easy to make when going from one of the author's commands to the next."""

import json

import pytest

from matches.replay import encode
from tests.matches.games import play_games
from tests.support import spar

SHORT = "house:random", "house:rulebook", "--set", "max_rounds=1", "--sandbox", "none"


@pytest.fixture
def game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    replay = play_games()[0].replay
    (tmp_path / "game.json").write_bytes(encode(replay))
    (tmp_path / "positions.txt").write_text("hand: ♠AKQ72 ♥AK4 ♦853 ♣92", encoding="utf-8")
    return replay


@pytest.mark.parametrize(
    ("command", "folder"),
    [
        (("match", *SHORT, "--boards"), ""),
        (("duel", *SHORT, "--max-boards"), ""),
        (("gauntlet", SHORT[0], "--against", *SHORT[1:], "--boards"), "1-random-vs-rulebook"),
    ],
    ids=["match", "duel", "gauntlet"],
)
def test_an_earlier_runs_files_are_not_taken_for_this_ones(tmp_path, command, folder):
    games = tmp_path / folder
    games.mkdir(exist_ok=True)
    for name in ("0001-table-0.json", "0002-table-0.json", "0001-table-0-seat-0.log"):
        (games / f"board-{name}").write_text("old")
    result = spar(*command, "1", "--cores", "1", "--replays", tmp_path, "--logs", tmp_path)
    assert f"{games} also has 1 replay from an earlier run" in result.stderr
    assert (games / "board-0002-table-0.json").read_text() == "old"
    assert not list(games.glob("*.log"))


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("ask game.json house:counter --round 1 --step 0", "Give the bot first"),
        ("test positions.txt house:counter", "Give the bot first"),
        ("ask house:counter positions.txt --round 1 --step 0", "positions.txt: This is not a"),
    ],
)
def test_a_file_in_the_wrong_place_is_named(run_spar, game, command, words):
    result = run_spar(*command.split())
    assert result.returncode != 0 and words in result.stderr


def test_a_house_bot_is_chosen_by_the_name_that_it_was_played_with(run_spar, game, tmp_path):
    name = game.seats[0].name
    chosen = "game.json", "--bot", f"house:{name}", "--json"
    assert [bot["bot"] for bot in json.loads(run_spar("report", *chosen).stdout)["bots"]] == [name]
    with_prefix = run_spar("dataset", *chosen, "-o", "a.npz")
    assert with_prefix.returncode == 0
    assert (
        with_prefix.stdout == run_spar("dataset", *chosen[:2], name, "--json", "-o", "a.npz").stdout
    )


@pytest.mark.parametrize("command", ["params", "tune"])
def test_nobody_is_told_to_edit_a_house_bot(command):
    result = spar(command, "house:counter")
    said = result.stdout + result.stderr
    assert "spar new mybot --from house:counter" in said and "bot.toml" not in said


def test_a_ladders_other_csv_is_told_from_its_results(run_spar, tmp_path):
    (tmp_path / "deals.csv").write_text("match,board,table,round,bot_0,bid_0,tricks_0\n")
    assert "ratings need results.csv" in run_spar("ratings", tmp_path / "deals.csv").stderr
