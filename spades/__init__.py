"""The rules of Spades in every form that Spar plays. Standard library only, and no I/O."""

from spades.cards import ORDER, SPADES, SUIT, SUITS, Card, beats, sorted_cards
from spades.decision import Action
from spades.errors import GuessError, IllegalAction, RulesError
from spades.game import Game
from spades.knowledge import Guess, Knowledge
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
    "Outcome",
    "Round",
    "Rules",
    "RulesError",
    "ScoreLine",
    "Trick",
    "beats",
    "outcome_of",
    "playable",
    "score_side",
    "sorted_cards",
    "winning_card",
]
