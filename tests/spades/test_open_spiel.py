"""Compares the classic round with OpenSpiel's, wherever OpenSpiel follows the same rules.

OpenSpiel never breaks spades (though it accepts the lead), and scores a contract above thirteen in
its own way. Those two are left to our other tests.
"""

from random import Random

import pytest

from spades import Round
from tests.spades.positions import CLASSIC

pyspiel = pytest.importorskip("pyspiel", reason="needs the package open-spiel")

# OpenSpiel numbers the cards in our deck's order, and the bids after them.
NUMBER = {card: number for number, card in enumerate(CLASSIC.deck)}
NIL = len(NUMBER)


def copy_to_open_spiel(round):
    state = pyspiel.load_game("spades").new_initial_state()
    for cards in zip(*round.hands, strict=True):
        for card in cards:
            state.apply_action(NUMBER[card])
    state.set_current_scores(list(round.bags))
    state.set_current_player(round.due)
    return state


def test_random_rounds_have_the_same_legal_cards_trick_winners_and_scores():
    random = Random(1)
    seen = set()
    for _ in range(500):
        bags = [random.randrange(10), random.randrange(10)]
        round = Round(CLASSIC, CLASSIC.shuffled_deck(random), dealer=3, bags=bags)
        open_spiel = copy_to_open_spiel(round)
        while not round.is_over:
            assert open_spiel.current_player() == round.due
            if round.decision == "bid":
                action = random.randrange(7)
                open_spiel.apply_action(NIL + action)
            else:
                if round.trick or not round.spades_broken:
                    assert open_spiel.legal_actions() == [
                        NUMBER[card] for card in round.legal_actions()
                    ]
                action = random.choice(round.legal_actions())
                open_spiel.apply_action(NUMBER[action])
            round.apply(action)
        lines = round.score_lines()
        assert open_spiel.returns()[:2] == [line.points for line in lines]
        seen |= {(line.made, line.penalties > 0) for line in lines}
        seen |= {nil.made for line in lines for nil in line.nils}
    assert seen == {(True, True), (True, False), (False, False), True, False}
