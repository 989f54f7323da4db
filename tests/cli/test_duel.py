import json

import pytest

from matches.summary import board_results
from spar.commands.duel import _boards_in_order
from tests.matches.games import play_games
from tests.sandbox_needs import need_bubblewrap
from tests.support import spar

QUICK = ["--set", "max_rounds=3", "--move-ms", "1000", "--seed", "duel"]


@pytest.fixture(autouse=True)
def bubblewrap():
    need_bubblewrap()


def duel(*arguments):
    run = spar("duel", *arguments, *QUICK, "--json")
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)


def test_it_stops_once_the_answer_is_clear():
    answer = duel("house:rulebook", "house:random", "--cores", 2)
    assert answer["verdict"] == "stronger"
    assert 0 < answer["elo_low"] <= answer["elo"] <= answer["elo_high"]
    assert answer["points_low"] < answer["points"] < answer["points_high"]
    assert answer["games"] == 2 * answer["boards"] < 40


def test_boards_are_counted_in_their_order_and_not_as_they_end():
    played = [game.summary for game in play_games(rounds=1, boards=range(1, 4))]
    boards = [board for board, _ in _boards_in_order(reversed(played), tables=2)]
    assert boards == board_results(played)
    assert [board.board for board in boards] == [1, 2, 3]


def test_equal_bots_are_undecided_at_the_cap_and_old_fills_the_other_seats(tmp_path):
    options = ["--rules", "three", "--max-boards", 2, "--replays", tmp_path]
    answer = duel("house:rulebook", "house:rulebook", *options)
    assert (answer["verdict"], answer["games"], answer["elo"]) == ("undecided", 6, 0)
    assert answer["elo_low"] < 0 < answer["elo_high"]
    seats = json.loads((tmp_path / "board-0001-table-0.json").read_text())["seats"]
    assert [seat["name"] for seat in seats] == ["rulebook", "rulebook-2", "rulebook-2"]


def test_a_bot_that_loses_by_faults_is_told_so_in_words(tmp_path):
    (tmp_path / "new.py").write_text("raise SystemExit(1)")
    run = spar("duel", tmp_path / "new.py", "house:random", *QUICK)
    assert run.returncode == 0
    assert "new is weaker than random." in run.stdout
    assert "faults, and a fault loses the game" in run.stdout
    assert "did not start" in run.stdout
