"""The parts of the expert, checked against the engine, and its strength."""

import subprocess
import sys
from importlib.util import find_spec
from random import Random

import numpy as np
import pytest

from bots.house.expert.analyst.networks import Networks
from bots.house.expert.analyst.public_features import PublicFeatures
from bots.house.expert.analyst.sampler import DealSampler
from bots.house.expert.analyst.search import Search
from bots.house.expert.analyst.views import SeatView
from spades import ORDER, SUIT, Game, Guess, Knowledge, Round, beats, winning_card
from spades.batch import BatchRounds
from spades.encoding import decode_action
from tests.house.bots import choose_action, load_bot
from tests.spades.positions import (
    ALL_VARIANTS,
    CLASSIC,
    QUICK_VARIANTS,
    act,
    deal,
    deal_random_round,
    describe_changes,
    play_randomly,
)
from tests.support import ROOT, skip_for

NETWORKS = Networks()
POLICY_ONLY_MS = 10
for_each_rule_option = pytest.mark.parametrize("rules", QUICK_VARIANTS, ids=describe_changes)


def list_positions(rules):
    rounds = enumerate(play_randomly(rules, describe_changes(rules)))
    return [round.copy() for step, round in rounds if round.decision != "play" or step % 4 == 0]


def to_cards(bits):
    return [card for card in ORDER if bits >> ORDER[card] & 1]


@for_each_rule_option
def test_a_sampled_deal_agrees_with_all_that_the_seat_has_seen(rules):
    for round in list_positions(rules):
        request = round.request()
        deals = DealSampler(NETWORKS, rules, request, 1).sample(3)
        for hands, deck in zip(deals.hands.T, deals.decks, strict=True):
            stock = [[*ORDER][card] for card in deck[len(deck) - len(round.stock) + 1 :]]
            guess = Guess(dict(enumerate(map(to_cards, hands))), stock)
            assert Round.from_request(rules, request, guess).request() == request


@for_each_rule_option
def test_the_policy_sees_the_same_whatever_the_hidden_cards_are(rules):
    def encode(round):
        position = BatchRounds.from_round(round)
        return SeatView(position).encode(PublicFeatures(position)).tolist()

    for round in list_positions(rules):
        guess = Knowledge(rules, round.request()).guess(Random(1))
        assert encode(Round.from_request(rules, round.request(), guess)) == encode(round)


@for_each_rule_option
def test_two_cards_share_a_value_only_if_no_card_can_tell_them_apart(rules):
    for round in list_positions(rules):
        request = round.request()
        search, legal = Search(NETWORKS, rules, request, 1), request["legal"]
        assert {search.actions[search.find(action)] for action in legal} == set(search.actions)
        others = [card for hand in round.hands for card in hand if card not in request["hand"]]
        others += [winning_card(round.trick)] if round.trick else []
        for card in set(legal) - set(search.actions):
            same = search.actions[search.find(card)]
            assert SUIT[same] == SUIT[card]
            assert all(beats(other, card) == beats(other, same) for other in others)


def test_the_ace_of_spades_is_dealt_to_the_high_bidder_far_more_often_than_to_the_nil():
    deals = DealSampler(NETWORKS, CLASSIC, act(deal(), "3 7 0 3").request(), 1).sample(500)
    holders = (deals.hands >> ORDER["AS"] & 1).sum(axis=1)
    assert holders[1] > holders[3] > 10 * holders[2]


def test_the_search_bids_up_a_hand_that_is_stronger_than_the_policy_is_used_to():
    assert choose_action("expert", deal("QKAC KAD KAH 9TJQKAS")) >= 9


def test_without_the_exchange_neither_the_bot_nor_its_playouts_bid_blind_nil():
    for rules in (each for each in ALL_VARIANTS if each.blind_nil != "off"):
        scores = [0] + [200] * (len(rules.sides) - 1)
        round = Round(rules, rules.deck, rules.seats - 1, scores=scores)
        [in_playouts] = NETWORKS.choose_actions(BatchRounds.from_round(round))
        chosen = {choose_action("expert", round, POLICY_ONLY_MS), decode_action(in_playouts)}
        assert chosen == {"blind_nil" if rules.has_exchange else "look"}, rules


def test_a_longer_clock_buys_more_deals_up_to_a_limit(monkeypatch):
    def count_deals(move_ms):
        tried.clear()
        expert = source["Expert"]({"rules": {}, "seed": 1, "clock": {"move_ms": move_ms}})
        for round in list_positions(CLASSIC)[:6]:
            expert.decide(round.request() | {"bank_ms": 10**9})
        return sum(tried)

    def try_actions(search, chosen, deals, tricks):
        tried.append(deals * len(chosen) * search.count_steps(tricks))
        return np.zeros((2, len(chosen), deals))

    source, tried = load_bot("expert"), []
    monkeypatch.setattr(source["Search"], "try_actions", try_actions)
    assert count_deals(POLICY_ONLY_MS) == 0
    assert count_deals(500) == pytest.approx(10 * count_deals(50), rel=0.3)
    assert count_deals(60_000) == count_deals(1000) > count_deals(500) > 0


@pytest.mark.slow
@for_each_rule_option
def test_its_policy_alone_outscores_rulebook(rules):
    lead, sides = 0, len(rules.sides)
    # These put the mean lead about three standard errors above zero. In solo, the lead is small.
    for seed in range(48 if rules.table == "solo" else 20):
        for side in range(sides):
            round = deal_random_round(rules, Random(seed))
            while not round.is_over:
                bot = "expert" if rules.side_of(round.due) == side else "rulebook"
                round.apply(choose_action(bot, round, POLICY_ONLY_MS))
            worth = [line.worth for line in round.score_lines()]
            lead += worth[side] - sum(worth) / sides
    assert lead > 0


@pytest.mark.slow
@pytest.mark.parametrize("beginners", [(1, 3), (2,)], ids=["opponents", "partner"])
def test_it_finishes_a_game_with_beginners(beginners):
    random, game = Random(1), Game(CLASSIC)
    while not game.outcome():
        round = game.deal(CLASSIC.shuffled_deck(random))
        while not round.is_over:
            action = 3 if round.decision == "bid" else round.legal_actions()[-1]
            is_beginner = round.due in beginners
            game.apply(action if is_beginner else choose_action("expert", round, POLICY_ONLY_MS))
    assert game.outcome().reason == "target"
    assert game.outcome().ranks[beginners[0] % 2] == 2
    assert len(game.sheet) <= 20


@pytest.mark.slow
def test_the_training_script_makes_weights_that_the_bot_can_use(tmp_path):
    if not find_spec("torch"):
        skip_for("torch")
    command = [sys.executable, "-m", "scripts.train_expert", tmp_path / "new.npz", "--updates", "1"]
    subprocess.run(command, cwd=ROOT, check=True)
    assert [path.name for path in tmp_path.iterdir()] == ["new.npz"]
    search = Search(Networks(tmp_path / "new.npz"), CLASSIC, deal().request(), 1)
    results = search.try_actions(np.arange(2), 4, 1)
    assert np.isfinite(results).all()
    assert results.std() > 0
