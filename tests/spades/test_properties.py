"""Properties of every round, under every combination of options."""

from random import Random

import pytest
from hypothesis import given

from spades import Game, IllegalAction
from tests.spades.positions import (
    ALL_VARIANTS,
    describe_changes,
    play_random_round,
    play_randomly,
    seeds,
    variants,
)

EVERY_ACTION = [*range(-1, 19), "keep", "look", "nil", "2C", "9D", "AH", "2S", "AS", "BS"]


@pytest.mark.parametrize("rules", ALL_VARIANTS, ids=describe_changes)
def test_every_card_is_in_exactly_one_place(rules):
    for round in play_randomly(rules, seed=1):
        played = [trick.cards for trick in round.history]
        piles = [*round.hands, *round.discards, *played, round.stock, round.trick]
        assert sorted(card for pile in piles for card in pile) == sorted(rules.deck)
    assert sum(round.tricks) == rules.tricks
    assert not any(round.hands)


@given(variants, seeds)
def test_what_is_not_listed_as_legal_is_refused(rules, seed):
    for round in play_randomly(rules, seed):
        for action in set(EVERY_ACTION) - set(round.legal_actions()):
            try:
                round.apply(action)
            except IllegalAction:
                continue
            pytest.fail(f"{action!r} was accepted")


@given(variants, seeds)
def test_play_cards_accepts_only_the_legal_cards(rules, seed):
    for round in play_randomly(rules, seed):
        if round.decision != "play":
            with pytest.raises(IllegalAction):
                round.play_cards(["AS"])
            continue
        before = round.request()
        for card in {*EVERY_ACTION[-8:], 3, *round.hands[round.due]} - set(before["legal"]):
            with pytest.raises(IllegalAction):
                round.play_cards([card])
        assert round.request() == before


@given(variants, seeds)
def test_play_cards_does_what_apply_does_card_by_card(rules, seed):
    plays = [round.copy() for round in play_randomly(rules, seed) if round.decision == "play"]
    last = plays[-1].copy()
    last.apply(*last.legal_actions())
    cards = [card for trick in last.history for card in trick.cards]
    start, end = sorted(Random(seed).sample(range(len(plays)), 2))
    round = plays[start].copy()
    assert round.play_cards(cards[start:end]) == [each.due for each in plays[start:end]]
    assert round.request() == plays[end].request()
    with pytest.raises(IllegalAction):
        round.play_cards([*cards[end:], cards[0]])
    assert round.final_view() == last.final_view()


@given(variants, seeds)
def test_legal_actions_are_of_one_type_and_in_the_protocols_order(rules, seed):
    for round in play_randomly(rules, seed):
        legal = round.legal_actions()
        assert len({type(action) for action in legal}) == 1
        if round.decision in ("play", "pass"):
            assert legal == [card for card in rules.deck if card in legal]
        elif isinstance(legal[0], int):
            assert legal == sorted(legal)


@given(variants, seeds)
def test_nothing_done_to_a_copy_or_a_request_changes_the_round(rules, seed):
    def empty(value):
        if isinstance(value, list | dict):
            for part in list(value.values() if isinstance(value, dict) else value):
                empty(part)
            value.clear()

    for round in play_randomly(rules, seed):
        before = repr(vars(round))
        copied = round.copy()
        copied.apply(copied.legal_actions()[0])
        empty(round.request())
        assert repr(vars(round)) == before


@given(variants, seeds)
def test_the_numbers_in_a_score_lines_text_add_up_to_its_points(rules, seed):
    for line in play_random_round(rules, seed).score_lines():
        _, _, arithmetic = str(line).replace(",", "").replace("+ ", "+").partition(":")
        assert sum(int(word) for word in arithmetic.split() if word[-1].isdigit()) == line.points


@given(variants, seeds)
def test_a_game_ends_with_the_sum_of_its_rounds(rules, seed):
    random = Random(seed)
    game = Game(rules.with_options(["max_rounds=3", "target=100"]))
    while not game.outcome():
        round = game.deal(rules.shuffled_deck(random))
        while not round.is_over:
            game.apply(random.choice(round.legal_actions()[:4]))
    scores, ranks, _ = game.outcome()
    assert list(scores) == [
        sum(line.points for line in side) for side in zip(*game.sheet, strict=True)
    ]
    assert ranks[scores.index(max(scores))] == 1
    assert len(game.sheet) <= 3
