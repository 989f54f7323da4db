import hashlib
import re
from random import Random

import numpy as np
import pytest

from spades import Game, IllegalAction, Knowledge, Round, Rules, encoding, parse_cards
from spades.encoding import (
    ACTIONS,
    LAYOUT,
    OBSERVATION_SIZE,
    SHAPES,
    decode_action,
    encode_action,
    encode_mask,
    encode_observation,
)
from tests.spades.positions import CLASSIC, QUICK_VARIANTS, describe_changes
from tests.support import ROOT


def list_rounds(rules, random):
    """Yield the round before each decision of two rounds of random play."""
    game = Game(rules)
    for _ in range(2):
        round = game.deal(rules.shuffled_deck(random))
        while not round.is_over:
            yield round
            round.apply(random.choice(round.legal_actions()))


def read_fields(rules, request):
    observation = np.array(encode_observation(rules, request))
    return {name: observation[LAYOUT[name]].reshape(SHAPES[name]) for name in LAYOUT}


def test_the_layout_never_changes():
    """Uploaded models depend on it. Never change what this test expects."""
    digest = hashlib.sha256(repr(ACTIONS).encode())
    for rules in QUICK_VARIANTS:
        game = Game(rules)
        for number in range(3):
            # Python's own random numbers may change between its releases.
            deck = sorted(
                rules.deck, key=lambda card: hashlib.md5(f"{number}{card}".encode()).digest()
            )
            round = game.deal(deck)
            while not round.is_over:
                request = round.request()
                digest.update(bytes(encode_observation(rules, request) + encode_mask(request)))
                legal = request["legal"][:5] if request["type"] == "bid" else request["legal"]
                round.apply(legal[digest.digest()[0] % len(legal)])
            if game.outcome():
                break
    assert (OBSERVATION_SIZE, len(ACTIONS)) == (1234, 78)
    assert digest.hexdigest()[:16] == "cb65bdc9f2482961"


def test_a_position_is_shown_from_the_seat_that_decides():
    hands = ["♣AK2 ♦5432 ♥432 ♠432", "♣QJT9876543 ♠AK5", "♦AKQJT ♥AKQJT ♠QJT", "♦9876 ♥98765 ♠9876"]
    round = Round.from_hands(CLASSIC, hands, 3, number=48, scores=[480, 390], bags=[0, 7])
    for action in (2, 4, 5, 0, "AC", "3C", "TH", "5H", "2D", "5S", "TD"):
        round.apply(action)
    fields = read_fields(CLASSIC, round.request())

    def cards(name, row=0):
        return {ACTIONS[index] for index in np.flatnonzero(fields[name][row])}

    def counts(name):
        return fields[name].sum(axis=1).tolist()

    def marked(name):
        return np.flatnonzero(fields[name]).tolist()

    assert cards("hand") == set(parse_cards("♦9876 ♥9876 ♠9876"))
    assert cards("winners") == set(parse_cards("♠9876"))
    assert cards("top_cards") == set()
    assert cards("trick") == {"2D", "5S", "TD"} and cards("winning_card") == {"5S"}
    assert [cards("played", row) for row in range(4)] == [
        {"5H"}, {"AC", "2D"}, {"3C", "5S"}, {"TH", "TD"},
    ]  # fmt: skip
    assert len(cards("unseen")) == 52 - 12 - 7
    assert fields["voids"].tolist() == [[1, 0, 0, 0], [0] * 4, [0, 1, 0, 0], [1, 0, 0, 0]]
    assert counts("suit_lengths") == [0, 4, 4, 4]
    assert (counts("bids"), counts("tricks")) == ([0, 2, 4, 5], [0, 1, 0, 0])
    assert (counts("tricks_needed"), counts("bags")) == ([4, 6, 0, 0], [7, 0, 0, 0])
    assert (counts("points_to_go"), counts("lead")) == ([11, 2, 0, 0], [5])
    assert (counts("tricks_left"), counts("rounds_left")) == ([12], [2])
    singles = ("decision", "suit_led", "dealer", "leader", "winning_seat", "nil", "nil_intact")
    assert [marked(name) for name in singles] == [[7], [1], [0], [1], [2], [0], [0]]
    assert (marked("spades_broken"), marked("winning_card_is_top")) == ([0], [])


@pytest.mark.parametrize("rules", QUICK_VARIANTS, ids=describe_changes)
def test_the_mask_gives_back_the_legal_actions_and_hidden_cards_change_nothing(rules):
    random = Random(1)
    for step, round in enumerate(list_rounds(rules, random)):
        request = round.request()
        allowed = np.flatnonzero(encode_mask(request))
        assert [decode_action(index) for index in allowed] == request["legal"]
        if step % 4 == 0 or request["type"] != "play":
            other = Round.from_request(rules, request, Knowledge(rules, request).guess(random))
            assert encode_observation(rules, other.request()) == encode_observation(rules, request)


def test_a_seat_that_may_bid_blind_sees_no_card():
    rules = Rules(blind_nil="always")
    round = Round(rules, rules.deck)
    for request in (round.request(), round.view(2)):
        fields = read_fields(rules, request)
        assert not fields["hand"].any() and not fields["suit_lengths"].any()
        assert fields["unseen"].sum() == 52


def test_what_is_not_a_decision_is_refused():
    with pytest.raises(ValueError, match='Answer hello with "ready"'):
        encode_observation(CLASSIC, {"type": "hello", "legal": ["ready"]})
    with pytest.raises(IllegalAction, match="'ready' has no index"):
        encode_action("ready")
    for index in (-1, 78, 1.5, "AS", None):
        with pytest.raises(IllegalAction, match="from 0 to 77"):
            decode_action(index)


def test_the_manual_lists_every_name_and_every_field_with_its_shape():
    page = (ROOT / "docs/encoding.md").read_text()
    assert set(encoding.__all__) <= set(re.findall(r"`(\w+)", page))
    listed = {
        name: (int(rows), int(columns))
        for names, rows, columns in re.findall(r"^\| (`.+`) \| (\d+) × (\d+) \|", page, re.M)
        for name in re.findall(r"\w+", names)
    }
    assert list(listed.items()) == list(SHAPES.items())
