"""The frames, key moments and sentences of the payload. These tests need no browser."""

import json
from itertools import accumulate, pairwise
from operator import or_
from xml.etree import ElementTree

import pytest
from msgspec.structs import replace

from matches.replay import GameResult, verify
from spades import RULE_SETS, Rules
from tests.viewer.sample_games import play_board
from viewer import result_text
from viewer.cards import build_sprite, card_name, card_svg
from viewer.frames import build_frames
from viewer.key_moments import find_key_moments
from viewer.payload import build_payload


def expand_frames(round_frames):
    return list(accumulate(round_frames.frames, or_))


def test_every_card_has_a_drawing_of_its_own():
    cards = {*Rules().deck, *Rules.named("jokers").deck}
    symbols = {symbol.get("id") for symbol in ElementTree.fromstring(build_sprite()).iter("symbol")}
    assert symbols == {f"card-{card}" for card in [*cards, "back"]}
    drawings = {card_svg(card).partition(">")[2] for card in cards}
    assert len(drawings) == 54
    assert ElementTree.fromstring(card_svg("QH")).get("aria-label") == "queen of hearts"


@pytest.mark.parametrize("name", RULE_SETS)
def test_each_set_nil_and_penalty_is_a_key_moment_at_the_step_that_decided_it(name):
    replay = play_board(name, "max_rounds=8")[0]
    rules = replay.rules
    rounds, game = build_frames(replay)
    found = find_key_moments(replay, rounds)
    lines = [line for lines in game.sheet for line in lines]
    assert len(found) == sum(
        (not line.made) + len(line.nils) + bool(line.penalties) for line in lines
    )
    for moment in found:
        frames = expand_frames(rounds[moment.round - 1])
        frame, seats = frames[moment.step], rules.sides[moment.side]
        if moment.title.startswith("Contract set"):
            left = rules.tricks - sum(frame["tricks"])
            taken = sum(frame["tricks"][seat] for seat in seats)
            assert taken + left == frame["contracts"][moment.side] - 1
            assert frame["winner"] not in (None, *seats)
        elif "failed" in moment.title:
            assert frame["winner"] in set(frame["nils"]) & set(seats)
            assert frame["tricks"][frame["winner"]] == 1
        elif "made" in moment.title:
            assert moment.good
            assert sum(frame["tricks"]) == rules.tricks
        else:
            assert moment.title == "Bag penalty (−100)"
            assert frame is frames[-1]


def test_the_sample_games_include_every_kind_of_key_moment():
    games = [play_board(name, "max_rounds=8")[0] for name in RULE_SETS]
    titles = {
        moment.title.split(" (")[0]
        for game in games
        for moment in find_key_moments(game, build_frames(game)[0])
    }
    assert titles >= {"Contract set", "Nil made", "Nil failed", "Blind nil failed", "Bag penalty"}


def test_actions_that_the_referee_chooses_after_a_fault_are_labelled():
    replay = play_board("three", fails_at=(1, "play"))[0]
    actions = [
        frame["action"] for frame in expand_frames(build_frames(replay)[0][1]) if frame["action"]
    ]
    seat = replay.result.faults[0].seat
    assert all(("referee" in action["deed"]) == (action["seat"] == seat) for action in actions)
    assert result_text.explain_result(replay, verify(replay)).startswith(
        "bold-bidder crashed in round 1."
    )


def test_a_draw_names_the_card_that_was_taken_and_the_card_that_was_discarded():
    replays = play_board("two", "max_rounds=1")
    frames, declined = expand_frames(build_frames(replays[0])[0][0]), []
    for before, after in pairwise(frames[:27]):
        seat, phrase = after["action"]["seat"], after["action"]["deed"]
        (taken,), (discarded,) = (
            set(after[pile][seat].split()) - set(before[pile][seat].split())
            for pile in ("hands", "discards")
        )
        assert f"discards the {card_name(discarded)}" in phrase
        assert any(f"{verb} the {card_name(taken)}" in phrase for verb in ("keeps", "takes"))
        if before["stock"].startswith(discarded):
            declined.append([discarded, taken])
    assert 0 < len(declined) < 26
    assert json.loads(build_payload(replays))["games"][0]["rounds"][0]["declined"] == declined


def test_a_bot_keeps_its_colour_from_table_to_table():
    games = json.loads(build_payload(play_board("solo", "max_rounds=1")))["games"]
    assert (
        len({pair for game in games for pair in zip(game["sides"], game["colours"], strict=True)})
        == 4
    )


@pytest.mark.parametrize(
    ("result", "sentence"),
    [
        (GameResult([-40, 512], [2, 1], "target", []), "bold-bidder won, 512 to −40."),
        (
            GameResult([90, 90], [1, 1], "max_rounds", []),
            "ada and bold-bidder tied with a score of 90.",
        ),
        (GameResult([0, 90], [1, 2], "fault", []), "ada won because of a fault."),
    ],
)
def test_the_result_names_the_winner_first(result, sentence):
    assert result_text.describe_result(replace(play_board()[0], result=result)) == sentence
