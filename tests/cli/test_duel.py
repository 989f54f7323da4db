import json

import pytest

from matches.summary import board_results
from spar.commands.duel import _group_by_board
from tests.matches.games import play_games
from tests.sandbox_needs import need_bubblewrap
from tests.support import spar

QUICK = ["--set", "max_rounds=3", "--move-ms", "1000", "--seed", "duel"]


@pytest.fixture(autouse=True)
def bubblewrap():
    need_bubblewrap()


def duel(*arguments):
    result = spar("duel", *arguments, *QUICK, "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_a_duel_stops_once_the_result_is_clear():
    report = duel("house:rulebook", "house:random", "--cores", 2)
    assert report["verdict"] == "stronger"
    assert 0 < report["elo_low"] <= report["elo"] <= report["elo_high"]
    assert report["points_low"] < report["points"] < report["points_high"]
    assert report["games"] == 2 * report["boards"] < 40


def test_boards_are_counted_in_their_order_and_not_as_they_end():
    played = [game.summary for game in play_games(rounds=1, boards=range(1, 4))]
    boards = [board for board, _ in _group_by_board(reversed(played), tables=2)]
    assert boards == board_results(played)
    assert [board.board for board in boards] == [1, 2, 3]


def test_equal_bots_are_undecided_at_the_limit_and_old_fills_the_other_seats(tmp_path):
    options = ["--rules", "three", "--max-boards", 2, "--replays", tmp_path]
    report = duel("house:rulebook", "house:rulebook", *options)
    assert (report["verdict"], report["games"], report["elo"]) == ("undecided", 6, 0)
    assert report["elo_low"] < 0 < report["elo_high"]
    seats = json.loads((tmp_path / "board-0001-table-0.json").read_text())["seats"]
    assert [seat["name"] for seat in seats] == ["rulebook", "rulebook-2", "rulebook-2"]


def test_a_loss_by_faults_is_explained(tmp_path):
    (tmp_path / "new.py").write_text("raise SystemExit(1)")
    result = spar("duel", tmp_path / "new.py", "house:random", *QUICK)
    assert result.returncode == 0
    assert "new is weaker than random." in result.stdout
    assert "faults. A fault loses the game" in result.stdout
    assert "did not start" in result.stdout
