import json

import pytest

from tests.support import SHORTEST_BOT, spar

QUICK = ["--set", "max_rounds=2", "--boards", 1, "--move-ms", 1000, "--sandbox", "none"]


def tournament(*arguments):
    result = spar("tournament", *arguments, *QUICK, "--seed", "cup", "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


@pytest.fixture
def reckless(tmp_path):
    """A bot that always bids 13, so it loses to every bot except a copy of itself."""
    bot = tmp_path / "reckless.py"
    bot.write_text(SHORTEST_BOT.replace('random.choice(message["legal"])', 'message["legal"][-1]'))
    return bot


def test_a_knockout_has_a_bye_and_a_tie_gets_extra_boards_then_goes_to_the_higher_seed(reckless):
    report = tournament("--format", "single-elimination", "house:rulebook", reckless, reckless)
    assert [(m["round"], m["bots"], m["winner"]) for m in report["matches"]] == [
        (1, ["rulebook"], "rulebook"),
        (1, ["reckless", "reckless-2"], "reckless"),
        (2, ["rulebook", "reckless"], "rulebook"),
    ]
    tied = report["matches"][1]["result"]
    assert (tied["games"], tied["decided"]) == (14, "seed")
    ranks = [(row["rank"], row["bot"]) for row in report["standings"]]
    assert ranks == [(1, "rulebook"), (2, "reckless"), (3, "reckless-2")]


def test_a_tied_league_match_has_no_winner(reckless):
    report = tournament("--format", "swiss", "--rounds", 2, reckless, reckless)
    assert [match["winner"] for match in report["matches"]] == [None, None]


def test_a_table_of_three_is_printed_with_its_faults_and_tie_breaks(reckless, tmp_path):
    (tmp_path / "mute.py").write_text("pass\n")
    bots = [tmp_path / "mute.py", reckless, "house:rulebook"]
    result = spar("tournament", "--format", "round-robin", "--rules", "three", *bots, *QUICK)
    assert result.returncode == 0, result.stderr
    assert "rulebook 3, reckless 0, mute 0" in result.stdout
    assert "mute made 3 faults" in result.stdout
    assert result.stderr.count("mute made a fault (no_start) on board 1") == 1
    assert "the match points that they scored against each other" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["double-elimination", "--rules", "solo", "a", "b", "c", "d"], "these rules have 4 sides"),
        (["swiss", "a"], "at least 2 entrants"),
    ],
)
def test_a_format_that_cannot_seat_the_bots_is_a_usage_error(run_spar, arguments, reason):
    result = run_spar("tournament", "--format", *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert reason in result.stderr


def test_the_printed_seed_is_quoted_for_a_shell(reckless):
    result = spar(
        "tournament", "--format", "round-robin", reckless, reckless, *QUICK, "--seed", "a b"
    )
    assert "--seed 'a b'" in result.stdout


@pytest.mark.parametrize(("rounds", "warned"), [(1, False), (2, True)])
def test_swiss_warns_of_rematches_on_stderr(rounds, warned):
    bots = ["house:random", "house:rulebook"]
    result = spar("tournament", "--format", "swiss", "--rounds", rounds, *bots, *QUICK, "--json")
    assert len(json.loads(result.stdout)["matches"]) == rounds
    assert ("some bots will meet more than once" in result.stderr) == warned
