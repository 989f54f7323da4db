"""Building a full round from a request and a guess at the hidden cards."""

from random import Random

import pytest

from spades import Guess, GuessError, Knowledge, Round, Rules
from tests.spades.positions import (
    CLASSIC,
    act,
    deal_and_bid,
    describe_changes,
    for_every_variant,
    play_randomly,
)
from tests.spades.test_play import HANDS


@for_every_variant
def test_any_random_guess_rebuilds_a_round_that_sends_the_same_request(rules):
    random = Random(1)
    for round in play_randomly(rules, describe_changes(rules)):
        if round.decision == "play" and random.random() < 0.7:
            continue
        request = round.request()
        guess = Knowledge(rules, request).guess(random)
        rebuilt = Round.from_request(rules, request, guess)
        assert rebuilt.request() == request
        assert [set(hand) for hand in rebuilt.hands] == [set(h) for h in guess.hands.values()]


@for_every_variant
def test_the_true_guess_gives_a_round_that_plays_out_the_same(rules):
    random = Random(2)
    for round in play_randomly(rules, describe_changes(rules)):
        if random.random() < 0.85:
            continue
        truth = Guess(dict(enumerate(round.hands)), round.stock[1:])
        rounds = round.copy(), Round.from_request(rules, round.request(), truth)
        while not rounds[0].is_over:
            action = random.choice(rounds[0].legal_actions())
            for each in rounds:
                each.apply(action)
        assert rounds[0].final_view() == rounds[1].final_view()


def test_a_seat_that_does_not_follow_is_known_to_be_void():
    knowledge = Knowledge(CLASSIC, act(deal_and_bid(*HANDS), "AH 5C").request())
    assert knowledge.voids == [set(), {"H"}, set(), set()]
    assert knowledge.sizes == [12, 12, 13, 13]
    assert len(knowledge.unseen) == 37


def test_a_forced_spade_lead_shows_a_hand_of_spades():
    request = act(deal_and_bid("23456789TJQKAS"), "2S").request()
    assert Knowledge(CLASSIC, request).voids[0] == {"C", "D", "H"}


def test_guesses_spread_a_card_evenly_over_those_who_may_hold_it():
    knowledge, random = (
        Knowledge(CLASSIC, act(deal_and_bid(*HANDS), "AH 5C 2H 5H").request()),
        Random(1),
    )
    guesses = [knowledge.guess(random).hands for _ in range(400)]
    holders = [sum("TH" in hands[seat] for hands in guesses) for seat in range(4)]
    assert holders[:2] == [0, 0]
    assert 160 < holders[2] < 240


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"AS": None}, "Seat 1 holds 12 cards, but the guess gives it 11"),
        ({"AS": "KS"}, "KS in two places"),
        ({"AS": "5C"}, "Seat 1 cannot hold '5C'"),
        ({"AS": "ace"}, "Seat 1 cannot hold 'ace'"),
        ({"AD": "AC", "AC": "AD"}, "Seat 2 is known to hold AC"),
        ({"AS": "KH", "KH": "AS"}, "Seat 1 could not have chosen 5C. A seat must follow suit"),
    ],
)
def test_a_guess_that_cannot_be_true_is_refused_with_the_reason(changes, reason):
    round = act(deal_and_bid(*HANDS), "AH 5C")
    hands = [[changes.get(card, card) for card in hand] for hand in round.hands]
    guess = Guess({seat: list(filter(None, hand)) for seat, hand in enumerate(hands)})
    with pytest.raises(GuessError, match=reason):
        Round.from_request(CLASSIC, round.request(), guess)


def test_a_request_from_other_rules_is_refused():
    rules = Rules(blind_nil="always", blind_nil_pass=False)
    request = Round(rules, rules.deck).request()
    with pytest.raises(GuessError, match="No round under these rules"):
        Round.from_request(CLASSIC, request, Knowledge(CLASSIC, request).guess(Random(1)))
