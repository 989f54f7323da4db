"""Reads cards as people type them."""

import re
import unicodedata

from spades.cards import ORDER, Card
from spades.errors import NotationError, short_repr

# A dash is a void. The two characters that are dropped choose between a symbol and its emoji.
_SYMBOLS = str.maketrans("♣♧♦♢♥♡♠♤–—", "CCDDHHSS--", "\ufe0e\ufe0f")
_SEPARATORS = re.compile(r"""[\s,;:|\[\]"'‘’“”]+""")
_RANKS = "[2-9TJQKALB]"
_SUIT_LAST = re.compile(f"({_RANKS}{{1,15}})([CDHS])")
_SUIT_FIRST = re.compile(f"([CDHS])(?:-|({_RANKS}*))")
_DOTTED_HAND = re.compile(r"\.".join([f"(?:-|({_RANKS}*))"] * 4))


def parse_cards(text: str) -> list[Card]:
    """Return the cards in a text, in the order written. Case does not matter, and 10 is T.

    Cards may be written one by one ("AS, 10h, Q♦"), by suit ("♠AKQ ♥T9", "S: A K Q  H: -", "AKQs"),
    or as in bridge's PBN, with dots between spades, hearts, diamonds and clubs ("AKQ.T9..8765").
    """
    cards: list[Card] = []
    suit = None  # The suit of any ranks that follow without one.
    for typed in _SEPARATORS.split(unicodedata.normalize("NFKC", text)):
        word = typed.translate(_SYMBOLS).upper().replace("10", "T")
        if word in ("", "-"):
            continue
        if dotted := _DOTTED_HAND.fullmatch(word):
            groups, suit = list(zip(dotted.groups(""), "SHDC", strict=True)), None
        elif not _SUIT_LAST.sub("", word):
            groups, suit = _SUIT_LAST.findall(word), None
        elif not _SUIT_FIRST.sub("", word):
            groups = [found[::-1] for found in _SUIT_FIRST.findall(word)]
            suit = groups[-1][1]
        elif suit and re.fullmatch(f"{_RANKS}+", word):
            groups = [(word, suit)]
        else:
            raise _not_a_card(typed)
        found = [rank + of_suit for ranks, of_suit in groups for rank in ranks]
        if not all(card in ORDER for card in found):
            raise _not_a_card(typed)
        cards += found
    return cards


def parse_card(text: str) -> Card:
    """Return the one card in a text, such as "AS", "10h" or "Q♦"."""
    cards = parse_cards(text)
    if len(cards) != 1:
        raise _not_a_card(text)
    return cards[0]


def _not_a_card(text: str) -> NotationError:
    return NotationError(
        f"{short_repr(text)} is not a card. Write a rank (2 to 9, T or 10, J, Q, K, A) and a suit "
        "(C, D, H, S), such as AS or 10h. The jokers are LS and BS."
    )
