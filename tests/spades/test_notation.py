from random import Random

import pytest

from spades import (
    RULE_SETS,
    IllegalAction,
    NotationError,
    Round,
    Rules,
    parse_card,
    parse_cards,
    sorted_cards,
)


@pytest.mark.parametrize(
    "text",
    [
        "AS KS TH 2C",
        " as,ks, 10h;2c ",
        "A♠ K♠\ufe0f\u00a010♡ 2♣",
        "ASKSTH2C",
        "SA SK H10 C2",
        "♠AK♥10♦-♣2",
        "♠ A K ♥ 10 ♦ — ♣ 2",
        "S:AK H:T D: C:2",
        "AKs Th 2c",
        "♠AK TH 2C",
        "AK.T..2",
        "AK.10.-.2",
        '["AS", “KS”, \'TH\', "2C"]',
    ],
)
def test_cards_are_read_as_people_type_them(text):
    assert parse_cards(text) == ["AS", "KS", "TH", "2C"]


@pytest.mark.parametrize(
    "text", ["A", "1S", "11H", "AX", "AS K", "A ♠", "LH", "AK.T.2", "ace", "2-5H", "S2-5", "♠2-♠5"]
)
def test_other_text_is_refused(text):
    with pytest.raises(NotationError, match="is not a card"):
        parse_cards(text)


def test_one_card():
    assert (parse_card("10d"), parse_card("bs")) == ("TD", "BS")
    for text in "", "AS KS":
        with pytest.raises(NotationError):
            parse_card(text)


@pytest.mark.parametrize("rules", RULE_SETS.values(), ids=RULE_SETS)
def test_each_seat_gets_its_hand(rules):
    for dealer in range(rules.seats):
        deck = rules.shuffled_deck(Random(dealer))
        hands = [deck[seat :: rules.seats][: rules.tricks] for seat in range(rules.seats)]
        round = Round.from_hands(rules, [" ".join(hands[0]), *hands[1:]], dealer, number=4)
        assert round.hands == [sorted_cards(hand) for hand in hands]
        assert (round.due, round.number) == ((dealer + 1) % rules.seats, 4)
        assert round.decision in ("bid", "sure")


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ([], "need 4 hands, not 3"),
        (["432.432.432.543"], "Seat 3 has 12 cards"),
        (["432.432.432.A432"], "AC is dealt more than once"),
        (["B32.432.432.5432"], "'BS', which is not in"),
    ],
)
def test_impossible_hands_are_refused(last, message):
    hands = ["AKQJ.AKQ.AKQ.AKQ", "T98.JT98.JT9.JT9", "765.765.8765.876", *last]
    with pytest.raises(IllegalAction, match=message):
        Round.from_hands(Rules(), hands)
