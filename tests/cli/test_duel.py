import json
import subprocess
from types import SimpleNamespace

import pytest

from matches.local import _group_by_board
from matches.replay import read
from tests.matches.games import play_games
from tests.sandbox_needs import need_bubblewrap
from tests.support import SHORTEST_BOT, SPAR, clean_environment, eventually, spar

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
    played = [SimpleNamespace(summary=g.summary) for g in play_games(rounds=1, boards=range(1, 4))]
    boards = _group_by_board(reversed(played), range(1, 4), tables=2)
    assert [[(game.summary.board, game.summary.table) for game in games] for games in boards] == [
        [(board, 0), (board, 1)] for board in (1, 2, 3)
    ]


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
    assert "Contracts made" in result.stdout


@pytest.mark.parametrize(("cores", "fresh_boards"), [(1, {1}), (2, {1}), (3, {1, 2})])
def test_bots_keep_their_processes_and_only_spare_cores_add_more(tmp_path, cores, fresh_boards):
    options = ["--max-boards", 5, "--cores", cores, "--replays", tmp_path]
    duel("house:random", "house:random", *options)
    replays = list(map(read, tmp_path.iterdir()))
    assert len(replays) == 10
    assert {each.board for each in replays if each.seats[0].first_id == 1} == fresh_boards


@pytest.mark.parametrize(
    ("bots", "more", "passed", "verdict"),
    [
        (["house:rulebook", "house:rulebook"], [], True, "undecided"),
        (["house:random", "house:rulebook"], [], False, "weaker"),
        (["house:rulebook", "house:rulebook"], ["--max-boards", 1], False, "undecided"),
    ],
)
def test_a_non_regression_test_succeeds_only_if_it_passes(bots, more, passed, verdict):
    result = spar("duel", *bots, *QUICK, "--by", "points", "--no-worse-than", -20, "--json", *more)
    report = json.loads(result.stdout)
    assert (result.returncode, report["passed"], report["verdict"]) == (not passed, passed, verdict)
    assert (report["points_low"] > -20) == passed


@pytest.mark.parametrize("margin", ["0", "nan", "-inf"])
def test_a_margin_that_could_never_be_tested_is_refused(run_spar, margin):
    result = run_spar("duel", "a", "b", "--no-worse-than", margin)
    assert result.returncode == 2 and "the loss that you accept" in result.stderr


def test_a_killed_duel_resumes_to_the_result_that_it_would_have_had(tmp_path):
    # It repeats its choices, and hangs once on board 4, which is when the duel is killed.
    (tmp_path / "new.py").write_text(
        SHORTEST_BOT.replace(
            '    if "legal"',
            '    if "seed" in message:\n'
            '        random.seed(message["seed"])\n'
            f'        while message["id"] > 40 and os.path.exists({str(tmp_path / "hang")!r}):\n'
            "            time.sleep(0.1)\n"
            '    if "legal"',
        ).replace("import json,", "import os, time, json,")
    )
    state = tmp_path / "duel.json"
    options = "--by points --max-boards 6 --set max_rounds=1 --bank-ms 900000 --sandbox none --json"
    command = ["duel", str(tmp_path / "new.py"), "house:random", *options.split(), "--cores", "1"]
    (tmp_path / "hang").touch()
    with subprocess.Popen([*SPAR, *command, "--resume", state], env=clean_environment()) as first:
        try:
            eventually(lambda: state.exists() and '"boards":3' in state.read_text())
        finally:
            first.kill()
    (tmp_path / "hang").unlink()
    result = spar(*command, "--resume", state)
    assert "Resuming after board 3." in result.stderr
    resumed = json.loads(result.stdout)
    unbroken = json.loads(spar(*command, "--seed", resumed["seed"]).stdout)
    for stats in resumed["stats"] + unbroken["stats"]:
        del stats["ms"]
    assert resumed == unbroken and resumed["boards"] == 6


def test_a_duel_is_not_resumed_after_a_change_and_its_file_is_kept(tmp_path, monkeypatch, run_spar):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "new.py").write_text(SHORTEST_BOT)
    (tmp_path / "edited.py").write_text(SHORTEST_BOT + "print()\n")
    options = [*QUICK, "--max-boards", 1, "--resume", "duel.json"]
    assert spar("duel", "new.py", "house:random", *options).returncode == 0
    saved = (tmp_path / "duel.json").read_bytes()
    for new, more, words in [
        ("edited.py", [], "a change to NEW's files."),
        ("new.py@depth=2", [], "a change to NEW's parameters."),
        ("new.py", ["--set", "target=100", "--seed", "other"], "to the rules and the seed."),
        ("new.py", ["--by", "points"], "a change to --by."),
        ("new.py", ["--resume", "new.py"], "new.py is not a duel"),
    ]:
        result = run_spar("duel", new, "house:random", *options, *more)
        assert result.returncode == 2 and words in result.stderr
    assert (tmp_path / "duel.json").read_bytes() == saved
    assert (tmp_path / "new.py").read_text() == SHORTEST_BOT


@pytest.mark.parametrize(
    "options",
    [["--resume", "bot/duel.json"], ["--resume", "bot/.duel", "--replays", "bot/games"]],
)
def test_a_duel_that_would_change_its_own_bot_is_refused_before_it_starts(
    tmp_path, monkeypatch, run_spar, options
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "bot").mkdir()
    (tmp_path / "bot/bot.py").write_text(SHORTEST_BOT)
    result = run_spar("duel", "bot", "house:random", *QUICK, "--max-boards", 1, *options)
    assert result.returncode == 2
    assert f"{options[-1]} would become part of the bot" in result.stderr
    assert [path.name for path in (tmp_path / "bot").iterdir()] == ["bot.py"]
