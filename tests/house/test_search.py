"""The search bot has its own fast code for playing cards, so the engine checks its work."""

from random import Random

import pytest

from spades import RULE_SETS, Game, Guess, Round
from tests.house.bots import AMPLE_MS, choose_action, load_bot
from tests.spades.positions import CLASSIC, act, deal, play_randomly

SEARCH = load_bot("search")
CARD = {bit: card for card, bit in SEARCH["BIT"].items()}


def positions_in_play(rules):
    for seed in range(4):
        for step, round in enumerate(play_randomly(rules, seed)):
            if round.decision == "play" and step % 5 == seed:
                yield round.copy()


@pytest.mark.parametrize("rules", RULE_SETS.values(), ids=RULE_SETS)
def test_a_playout_is_legal_and_agrees_with_the_engine(rules):
    for round in positions_in_play(rules):
        playout = SEARCH["Playout"](rules, round.request())
        tricks, _ = playout.run(list(map(SEARCH["to_bits"], round.hands)), tuple(round.bids))
        for bit in playout.played[len(round.trick) :]:
            round.apply(CARD[bit])
        assert round.is_over
        assert (list(tricks), playout.spades_broken) == (round.tricks, round.spades_broken)


@pytest.mark.parametrize("rules", RULE_SETS.values(), ids=RULE_SETS)
def test_a_sampled_deal_agrees_with_the_play_so_far(rules):
    for round in positions_in_play(rules):
        request = round.request()
        hands = SEARCH["DealSampler"](rules, request, Random(1)).sample()
        guess = {seat: [CARD[bit] for bit in CARD if bit & hand] for seat, hand in enumerate(hands)}
        assert Round.from_request(rules, request, Guess(guess)).request() == request


def test_the_ace_of_spades_is_dealt_to_the_high_bidder_far_more_often_than_to_the_nil():
    sampler = SEARCH["DealSampler"](CLASSIC, act(deal(), "3 7 0 3").request(), Random(1))
    holders = [
        [bool(hand & SEARCH["BIT"]["AS"]) for hand in sampler.sample()].index(True)
        for _ in range(300)
    ]
    assert holders.count(1) > 5 * holders.count(2)


@pytest.mark.parametrize("scores", [(200, -450), (200, -3000), (-600, 100)])
def test_a_large_lead_for_either_side_does_not_make_it_underbid(scores):
    def total_bid(scores):
        search = SEARCH["Search"]({"rules": {}, "seed": 1, "clock": {"move_ms": AMPLE_MS}})
        requests = [next(play_randomly(CLASSIC, seed)).request() for seed in range(12)]
        changes = {"scores": list(scores), "bank_ms": AMPLE_MS}
        return sum(search.decide(request | changes) for request in requests)

    assert total_bid(scores) >= 0.85 * total_bid((0, 0))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_it_finishes_a_game_against_a_beginner(seed):
    random, game = Random(seed), Game(CLASSIC, first_dealer=seed)
    while not game.outcome():
        round = game.deal(random.sample(CLASSIC.deck, 52))
        while not round.is_over:
            request = round.request()
            beginners_action = 3 if request["type"] == "bid" else request["legal"][-1]
            game.apply(beginners_action if request["side"] else choose_action("search", round))
    assert (game.outcome().reason, game.outcome().ranks) == ("target", (1, 2))
    assert len(game.sheet) <= 20
