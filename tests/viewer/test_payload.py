"""What the viewer is told of a game, without a browser."""

import json
from itertools import accumulate, pairwise
from operator import or_
from xml.etree import ElementTree

import pytest

from matches.replay import verify
from matches.summary import Stats
from spades import RULE_SETS, Rules
from tests.viewer.sample_games import play_board
from viewer import result_text
from viewer.cards import card_name, card_svg, sprite
from viewer.frames import build_frames
from viewer.key_moments import find_key_moments
from viewer.payload import build_payload


def whole_frames(reel):
    return list(accumulate(reel.frames, or_))


def test_every_card_has_a_drawing_of_its_own():
    cards = {*Rules().deck, *Rules.named("jokers").deck}
    symbols = {symbol.get("id") for symbol in ElementTree.fromstring(sprite()).iter("symbol")}
    assert symbols == {f"card-{card}" for card in [*cards, "back"]}
    drawings = {card_svg(card).partition(">")[2] for card in cards}
    assert len(drawings) == 54
    assert ElementTree.fromstring(card_svg("QH")).get("aria-label") == "queen of hearts"


@pytest.mark.parametrize("name", RULE_SETS)
def test_each_set_nil_and_penalty_is_a_moment_at_the_trick_that_settled_it(name):
    replay = play_board(name, "max_rounds=8")[0]
    rules = replay.rules
    reels, game = build_frames(replay)
    found = find_key_moments(replay, reels)
    lines = [line for lines in game.sheet for line in lines]
    assert len(found) == sum(
        (not line.made) + len(line.nils) + bool(line.penalties) for line in lines
    )
    for moment in found:
        frames = whole_frames(reels[moment.round - 1])
        frame, seats = frames[moment.step], rules.sides[moment.side]
        if moment.title.startswith("Set"):
            left = rules.tricks - sum(frame["tricks"])
            taken = sum(frame["tricks"][seat] for seat in seats)
            assert taken + left == frame["contracts"][moment.side] - 1
            assert frame["winner"] not in (None, *seats)
        elif "broken" in moment.title:
            assert frame["winner"] in set(frame["nils"]) & set(seats)
            assert frame["tricks"][frame["winner"]] == 1
        elif "made" in moment.title:
            assert moment.good
            assert sum(frame["tricks"]) == rules.tricks
        else:
            assert moment.title == "Bag penalty, −100"
            assert frame is frames[-1]


def test_the_games_above_hold_every_kind_of_moment():
    games = [play_board(name, "max_rounds=8")[0] for name in RULE_SETS]
    titles = {
        m.title.split(",")[0]
        for game in games
        for m in find_key_moments(game, build_frames(game)[0])
    }
    assert titles >= {"Set", "Nil made", "Nil broken", "Blind nil broken", "Bag penalty"}


def test_after_a_fault_among_three_the_referees_plays_are_told_as_its_own():
    replay = play_board("three", fails_at=(1, "play"))[0]
    actions = [
        frame["action"] for frame in whole_frames(build_frames(replay)[0][1]) if frame["action"]
    ]
    seat = replay.result.faults[0].seat
    assert all(("referee" in action["deed"]) == (action["seat"] == seat) for action in actions)
    assert result_text.explain_result(replay, verify(replay)).startswith(
        "bold-bidder crashed in round 1."
    )


def test_a_draw_is_told_with_the_card_that_was_kept_and_the_one_that_went():
    frames = whole_frames(build_frames(play_board("two", "max_rounds=1")[0])[0][0])
    for before, after in pairwise(frames[:27]):
        seat, deed = after["action"]["seat"], after["action"]["deed"]
        (taken,), (gone,) = (
            set(after[pile][seat].split()) - set(before[pile][seat].split())
            for pile in ("hands", "discards")
        )
        assert f"discards the {card_name(gone)}" in deed
        assert any(f"{verb} the {card_name(taken)}" in deed for verb in ("keeps", "takes"))


def test_a_bot_keeps_its_colour_from_table_to_table():
    games = json.loads(build_payload(play_board("solo", "max_rounds=1")))["games"]
    assert (
        len({pair for game in games for pair in zip(game["sides"], game["colours"], strict=True)})
        == 4
    )


EVEN = {"contracts": 10, "contracts_made": 9, "bid": 60, "bags": 8}


@pytest.mark.parametrize(
    ("winner", "loser", "sentences"),
    [
        ({}, {"contracts_made": 6}, ["B was set 4 times, A once."]),
        ({"bid": 75}, {}, ["A bid more: 75 tricks against 60."]),
        ({"nils": 2, "nils_made": 2}, {}, ["A made 2 nils, B none."]),
        ({}, {"nils": 3, "nils_made": 1}, ["B failed 2 nils, A none."]),
        ({"bid": 62}, {"bags": 21}, ["B took 21 bags against 8."]),
        (
            {},
            {"contracts_made": 7, "bags": 20},
            ["B was set 3 times, A once.", "B took 20 bags against 8."],
        ),
        ({}, {}, []),
    ],
)
def test_the_reason_for_a_win_is_what_was_worth_most(winner, loser, sentences):
    assert (
        result_text.describe_advantages("A", Stats(**EVEN | winner), "B", Stats(**EVEN | loser))
        == sentences
    )
