import json
import shutil
import sys
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from matches import replay
from matches.clock import Clock
from matches.in_process import play_in_process
from matches.settings import MatchSettings
from spades import Rules
from spades.encoding import encode_action, encode_mask, encode_observation
from spar.training import HouseBot
from tests.cli.conftest import run_spar  # noqa: F401


def record(folder, rules, **bots):
    folder.mkdir(exist_ok=True)
    settings = MatchSettings(rules, Clock(), "dataset")
    games = [game.replay for game in play_in_process(settings, list(bots.items()), range(1, 2))]
    for game in games:
        (folder / f"{rules.table}-{game.table}.json").write_bytes(replay.encode(game))
    return games


@pytest.fixture
def games(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bots = {"blåbær": HouseBot("house:rulebook"), "weak": HouseBot("house:random")}
    return record(tmp_path / "games", Rules(max_rounds=2), **bots)


@pytest.fixture
def make(run_spar):  # noqa: F811
    def make(*arguments, status=0):
        result = run_spar("dataset", "--output", "out.npz", *arguments)
        assert result.returncode == status, result.stderr
        return (dict(np.load("out.npz")), result) if status == 0 else result.stderr

    return make


def test_each_row_is_a_request_that_a_bot_was_sent_and_its_answer(tmp_path, monkeypatch, make):
    monkeypatch.chdir(tmp_path)
    asked, played = [], []
    for rules in (Rules(blind_nil="always", team_bidding=True), Rules("two")):
        bot = HouseBot("house:random", rules)

        def spy(request, bot=bot):
            asked.append((request, bot(request)))
            return asked[-1][1]

        played += record(tmp_path / "games", replace(rules, max_rounds=2), a=spy, b=spy)
    arrays, result = make("games", "--json")
    assert json.loads(result.stdout) == {"output": "out.npz", "games": 4, "decisions": len(asked)}
    for row, (request, action) in enumerate(asked):
        game = played[arrays["game"][row]]
        assert arrays["observation"][row].tolist() == encode_observation(game.rules, request)
        assert arrays["action_mask"][row].tolist() == encode_mask(request)
        assert arrays["action"][row] == encode_action(action)
        assert (arrays["round"][row], arrays["seat"][row]) == (request["round"], request["seat"])
        assert arrays["bots"][arrays["bot"][row]] == game.seats[request["seat"]].name
        lines, side = replay.verify(game).sheet[request["round"] - 1], request["side"]
        margin = lines[side].worth - lines[1 - side].worth
        assert arrays["reward"][row] == pytest.approx(margin / 100)


def test_one_bots_decisions_are_rewarded_by_the_games_result(games, make):
    arrays, result = make("games", "--bot", "blåbær", "--reward", "win")
    assert "112 decisions from 2 games" in result.stdout
    assert arrays["reward"].tolist() == [1] * 112
    assert "Their names are: blåbær, weak." in make("games", "--bot", "waek", status=2)


def test_an_archive_gives_the_same_arrays_and_a_repeated_game_counts_once(games, make):
    archive = shutil.make_archive("games", "zip", "games")
    folder, both = make("games")[0], make(archive, "games")[0]
    assert all((folder[name] == both[name]).all() for name in folder if name != "replays")


def test_the_referees_actions_and_an_unfinished_round_are_left_out(tmp_path, monkeypatch, make):
    monkeypatch.chdir(tmp_path)
    rules = Rules("three", max_rounds=3)
    bot = HouseBot("house:rulebook", rules)

    def crash_in(round):
        return lambda ask: 1 / 0 if (ask["round"], len(ask["hand"])) == (round, 15) else bot(ask)

    record(tmp_path / "games", rules, first=crash_in(1), second=crash_in(2), steady=bot)
    arrays, _ = make("games")
    names = Counter(arrays["bots"][arrays["bot"]].tolist())
    assert names == {"first": 3 * 3, "second": 3 * 18, "steady": 3 * 18}
    assert len(arrays["observation"]) == len(arrays["action_mask"]) == names.total()
    by_win, _ = make("games", "--reward", "win", "--bot", "steady")
    assert set(by_win["round"]) == {1, 2} and set(by_win["reward"]) == {1}


def test_a_game_against_the_rules_is_named_and_an_earlier_file_stays_whole(games, make, tmp_path):
    games[0].rounds[1].actions[-1].action = "XX"
    (tmp_path / "games/partners-0.json").write_bytes(replay.encode(games[0]))
    arrays, result = make("games")
    assert len(arrays["action"]) == 112 and "partners-0.json: Round 2, action 56" in result.stderr
    assert "Round 2, action 56" in make("games/partners-0.json", status=1)
    assert len(np.load("out.npz")["action"]) == 112
    assert sorted(path.name for path in tmp_path.iterdir()) == ["games", "out.npz"]


def test_a_replay_cannot_be_overwritten(games, make):
    assert "must end in .npz" in make("games", "-o", "games/partners-0.json", status=2)


def test_without_numpy_it_says_what_to_install(games, make, monkeypatch):
    monkeypatch.delitem(sys.modules, "spar.training.dataset", raising=False)
    monkeypatch.setitem(sys.modules, "numpy", None)
    assert "spar-arena[training]" in make("games", status=1)
