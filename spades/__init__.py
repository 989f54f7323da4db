"""The rules of Spades and its variants. This package uses only the standard library and no I/O.

The names in `__all__` are public. The submodules are not, and may change.

`state.py` holds the state of a round. Each kind of decision is a small `Decision` class that says
when it is asked, what is legal, what happens next and which rule an illegal action breaks.
`decision_order.py` orders the decisions that come before the first lead, and `round.py` goes
through them and then through the tricks. `view.py` decides what a seat may see.

So a new variant needs an option (see `options.py`), its decisions, and their place in that order.
"""

from spades.cards import ORDER, SPADES, SUIT, SUITS, Card, beats, sorted_cards
from spades.dealing import deck_from_hands
from spades.decision import Action
from spades.errors import GuessError, IllegalAction, NotationError, RulesError
from spades.game import Game
from spades.knowledge import Guess, Knowledge
from spades.notation import parse_card, parse_cards
from spades.options import OPTIONS
from spades.outcome import Outcome, outcome_of
from spades.round import Round
from spades.rules import RULE_SETS, Rules
from spades.scoring import (
    BAG_LIMIT,
    BAG_PENALTY,
    POINTS_PER_TRICK,
    NilResult,
    ScoreLine,
    score_side,
)
from spades.trick import Trick, playable, winning_card

__all__ = [
    "BAG_LIMIT",
    "BAG_PENALTY",
    "OPTIONS",
    "ORDER",
    "POINTS_PER_TRICK",
    "RULE_SETS",
    "SPADES",
    "SUIT",
    "SUITS",
    "Action",
    "Card",
    "Game",
    "Guess",
    "GuessError",
    "IllegalAction",
    "Knowledge",
    "NilResult",
    "NotationError",
    "Outcome",
    "Round",
    "Rules",
    "RulesError",
    "ScoreLine",
    "Trick",
    "beats",
    "deck_from_hands",
    "outcome_of",
    "parse_card",
    "parse_cards",
    "playable",
    "score_side",
    "sorted_cards",
    "winning_card",
]
