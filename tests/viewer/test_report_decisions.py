"""What the report makes of reviews."""

import pytest

from matches.review import DecisionReview
from spades import RULE_SETS, Round, Rules
from spar.questions import find_question
from tests.viewer.made_up_reviews import make_review
from tests.viewer.sample_games import play_board
from viewer.report.decisions import BotDecisions, DecisionTotals, place_decisions
from viewer.report.situations import (
    SITUATION_TITLES,
    classify_habit,
    classify_situation,
    describe_position,
)

PLAY = {"type": "play", "seat": 0, "side": 0, "nils": [], "tricks": [0] * 4, "contracts": [3, 5]}
PLAY |= {"trick": [], "legal": ["2H", "KH"]}


@pytest.mark.parametrize(
    ("fields", "situation"),
    [
        ({"type": "maybe"}, "bid"),
        ({"nils": [0, 1]}, "own_nil"),
        ({"nils": [1, 2]}, "partner_nil"),
        ({"nils": [1, 2], "tricks": [0, 0, 1, 0]}, "opponent_nil"),
        ({"tricks": [1, 0, 2, 0]}, "contract_made"),
        ({"tricks": [1, 5, 1, 0]}, "lead"),
        ({"trick": ["5H"]}, "follow"),
        ({"trick": ["5C"]}, "void"),
    ],
)
def test_situations(fields, situation):
    assert classify_situation(Rules(), PLAY | fields) == situation


@pytest.mark.parametrize(
    ("kind", "played", "best", "habit"),
    [
        ("bid", 0, 1, "bad_nil"),
        ("bid", 4, 3, "high_bid"),
        ("sure", 0, 1, "low_bid"),
        ("blind", "look", "blind_nil", "missed_nil"),
        ("draw", "keep", "discard", "keeps"),
        ("play", "LS", "AS", "high_card"),
        ("play", "TH", "AH", "low_card"),
        ("play", "2S", "2H", "trumps"),
        ("play", "2H", "2S", "no_trump"),
        ("play", "2H", "2D", "suit"),
    ],
)
def test_habits(kind, played, best, habit):
    decision = DecisionReview(1, 0, 0, kind, played, best, 9, 1, None, [], 9)
    assert classify_habit({"trick": ["5C"]}, decision) == habit


@pytest.mark.parametrize("rules", RULE_SETS)
def test_the_situations_add_up_to_the_players_losses(rules):
    totals, replay = DecisionTotals(1), play_board(rules)[0]
    totals.add("game", replay, review := make_review(replay))
    for bot, each in totals.bots.items():
        players = [player for player in review.players if player.name == bot.name]
        assert each.games == 1 and set(each.by_situation) <= set(SITUATION_TITLES)
        assert sum(losses.count for _, losses in each.situations) == sum(
            player.decisions for player in players
        )
        assert each.by_situation["bid"].total == sum(player.bidding for player in players)
        assert not each.worst or "most (100%) when bidding" in each.advice


def test_steps_count_a_fault_as_the_viewer_does():
    replay = play_board("solo", fails_at=(1, "play"))[0]
    last = [*place_decisions("game", replay, make_review(replay))][10]
    assert last.step == last.review.index + 1
    assert find_question(replay, 1, last.step).request["hand"] == last.request["hand"]


@pytest.mark.parametrize(
    ("reviewed", "played", "hands", "warning"),
    [
        ((10, 5), (100, 55), 200, None),
        ((10, 0), (10, 0), 200, "lost every reviewed game"),
        ((10, 1), (100, 55), 200, "but 55 of all 100"),
        ((2, 1), (2, 1), 40, "only 40 hands"),
    ],
)
def test_a_biased_or_small_sample_gets_a_warning(reviewed, played, hands, warning):
    warnings = BotDecisions(*reviewed, hands).list_warnings(*played)
    assert [warning in each for each in warnings] == ([True] if warning else [])


def test_a_position_shows_the_talk_and_which_nil_is_blind():
    rules = Rules(team_bidding=True, blind_nil="always")
    round, answers = Round(rules, rules.deck), iter(["blind_nil"])
    while round.decision != "bid":
        choices = {"sure": 3, "maybe": 1, "nil": "no"}
        round.apply(choices.get(round.decision) or next(answers, "look"))
    rows = describe_position(rules, round.request())
    assert rows["Bids"].endswith(" blind nil") and " 3 sure and 1 maybe" in rows["Talk"]
