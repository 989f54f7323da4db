"""A batch that starts from one of the engine's rounds must go on exactly as that round does."""

from random import Random

import numpy as np

from spades.batch import BatchRounds
from spades.encoding import CARD_COUNT, encode_action, to_bits
from tests.spades.positions import describe_changes, for_every_variant, play_randomly


@for_every_variant
def test_a_batch_goes_on_from_any_position_as_the_engine_does(rules):
    random = Random(1)
    positions = [round.copy() for round in play_randomly(rules, describe_changes(rules))]
    before_play = [round for round in positions if round.decision != "play"]
    for round in [*random.sample(before_play, 2), random.choice(positions[len(before_play) :])]:
        batch = BatchRounds.from_round(round).take(np.zeros(2, np.int64))
        while not round.is_over:
            cards, others = batch.list_legal_actions()
            legal = sum(1 << encode_action(action) for action in round.legal_actions())
            assert int(cards[1]) | int(others[1]) << CARD_COUNT == legal
            assert batch.seat[1] == round.due
            assert batch.hands[:, 1].tolist() == [to_bits(hand) for hand in round.hands]
            round.apply(action := random.choice(round.legal_actions()))
            batch.apply(np.full(2, encode_action(action)))
        worth = batch.score(np.arange(2))[:, 1]
        assert worth.tolist() == [line.worth for line in round.score_lines()]
