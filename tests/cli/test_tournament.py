import json

import pytest

from tests.support import SHORTEST_BOT, spar

QUICK = ["--set", "max_rounds=2", "--boards", 1, "--move-ms", 1000, "--sandbox", "none"]


def tournament(*arguments):
    run = spar("tournament", *arguments, *QUICK, "--seed", "cup", "--json")
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)


@pytest.fixture
def reckless(tmp_path):
    """It bids 13 and has no chance in it, so it always loses, except to its twin."""
    bot = tmp_path / "reckless.py"
    bot.write_text(SHORTEST_BOT.replace('random.choice(message["legal"])', 'message["legal"][-1]'))
    return bot


def test_a_knockout_has_a_bye_and_a_level_match_goes_on_and_then_to_the_better_seed(reckless):
    answer = tournament("--format", "single-elimination", "house:rulebook", reckless, reckless)
    assert [(m["round"], m["bots"], m["winner"]) for m in answer["matches"]] == [
        (1, ["rulebook"], "rulebook"),
        (1, ["reckless", "reckless-2"], "reckless"),
        (2, ["rulebook", "reckless"], "rulebook"),
    ]
    level = answer["matches"][1]["result"]
    assert (level["games"], level["decided"]) == (14, "seed")
    ranks = [(line["rank"], line["bot"]) for line in answer["standings"]]
    assert ranks == [(1, "rulebook"), (2, "reckless"), (3, "reckless-2")]


def test_a_level_league_match_has_no_winner(reckless):
    answer = tournament("--format", "swiss", "--rounds", 2, reckless, reckless)
    assert [match["winner"] for match in answer["matches"]] == [None, None]


def test_a_table_of_three_is_printed_with_its_faults_and_tie_breaks(reckless, tmp_path):
    (tmp_path / "mute.py").write_text("pass\n")
    bots = [tmp_path / "mute.py", reckless, "house:rulebook"]
    run = spar("tournament", "--format", "round-robin", "--rules", "three", *bots, *QUICK)
    assert run.returncode == 0, run.stderr
    assert "rulebook 3, reckless 0, mute 0" in run.stdout
    assert "mute had 3 faults" in run.stdout
    assert run.stderr.count("mute: no_start at board 1") == 1
    assert "the points that they took from each other" in run.stdout


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["double-elimination", "--rules", "solo", "a", "b", "c", "d"], "these rules have 4 sides"),
        (["swiss", "a"], "at least 2 entrants"),
    ],
)
def test_a_format_that_cannot_seat_the_bots_is_a_wrong_call(arguments, reason):
    run = spar("tournament", "--format", *arguments)
    assert (run.returncode, run.stdout) == (2, "")
    assert reason in run.stderr


def test_the_seed_is_printed_so_that_a_shell_takes_it_back(reckless):
    run = spar("tournament", "--format", "round-robin", reckless, reckless, *QUICK, "--seed", "a b")
    assert "--seed 'a b'" in run.stdout


@pytest.mark.parametrize(("rounds", "warned"), [(1, False), (2, True)])
def test_swiss_warns_of_rematches_on_stderr(rounds, warned):
    bots = ["house:random", "house:rulebook"]
    run = spar("tournament", "--format", "swiss", "--rounds", rounds, *bots, *QUICK, "--json")
    assert len(json.loads(run.stdout)["matches"]) == rounds
    assert ("some bots will meet more than once" in run.stderr) == warned
