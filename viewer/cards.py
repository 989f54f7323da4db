"""Draws playing cards as SVG. The ranks are paths and not text, so they look alike everywhere.

A card is 100 by 140. Its suit's colour is `currentColor`, set by the attribute `color`,
which a style sheet may override through the classes `suit-C`, `suit-D`, `suit-H` and `suit-S`.
"""

from functools import cache

from spades.cards import SUIT_NAMES
from viewer import artwork

RANK_NAMES = {"T": "10", "J": "jack", "Q": "queen", "K": "king", "A": "ace"}
JOKER_NAMES = {"LS": "little joker", "BS": "big joker"}

_SUIT_COLOURS = {"C": "#1b2130", "D": "#c4262e", "H": "#c4262e", "S": "#1b2130"}
_VIEW_BOX = 'viewBox="0 0 100 140"'
_UPSIDE_DOWN = 'transform="rotate(180 50 70)"'


@cache
def card_name(card: str) -> str:
    """Return the card's name in words, such as "queen of hearts"."""
    rank, suit = card[0], card[1]
    return JOKER_NAMES.get(card) or f"{RANK_NAMES.get(rank, rank)} of {SUIT_NAMES[suit]}"


@cache
def card_svg(card: str | None) -> str:
    """Draw one card, or the back of a card for None, as a self-contained image."""
    if card is None:
        attributes, drawing = 'class="playing-card" aria-label="face-down card"', artwork.BACK
    else:
        suit = card[1]
        attributes = (
            f'class="playing-card suit-{suit}" color="{_SUIT_COLOURS[suit]}" '
            f'aria-label="{card_name(card)}"'
        )
        drawing = _draw_face(card, f'<path d="{artwork.SUITS[suit]}" {{}}/>')
    return f'<svg {_VIEW_BOX} width="50" height="70" role="img" {attributes}>{drawing}</svg>'


@cache
def build_sprite() -> str:
    """Define every card as a symbol, such as `#card-QH` or `#card-back`, for `<use>` elements."""
    cards = [rank + suit for suit in SUIT_NAMES for rank in artwork.RANKS] + [*JOKER_NAMES]
    pips = "".join(f'<path id="pip-{suit}" d="{path}"/>' for suit, path in artwork.SUITS.items())
    faces = {card: _draw_face(card, f'<use href="#pip-{card[1]}" {{}}/>') for card in cards}
    symbols = "".join(
        f'<symbol id="card-{name}" {_VIEW_BOX}>{drawing}</symbol>'
        for name, drawing in (faces | {"back": artwork.BACK}).items()
    )
    return f'<svg class="card-sprite" aria-hidden="true"><defs>{pips}{symbols}</defs></svg>'


def _draw_face(card: str, pip: str) -> str:
    """Draw a card's face. `pip` is the element for its suit symbol, with `{}` for attributes."""

    def draw_pip(x: float, y: float, size: float) -> str:
        flip = -1 if y > 70 else 1
        return pip.format(f'transform="translate({x} {y})scale({flip * size / 100})"')

    rank = card[0]
    if card in JOKER_NAMES:
        corner = artwork.JOKER_STARS[rank] + draw_pip(15, 44, 18)
        middle = artwork.draw_jester(big=rank == "B")
    else:
        corner = f'<path d="{artwork.RANKS[rank]}" {artwork.RANK_STROKE}/>' + draw_pip(15, 42, 19)
        if rank in artwork.COURTS:
            half = artwork.COURTS[rank]
            middle = f"{artwork.COURT_PANEL}{half}<g {_UPSIDE_DOWN}>{half}</g>{artwork.COURT_BAND}"
            middle += draw_pip(50, 70, 10)
        elif rank == "A":
            middle = (artwork.ACE_RING if card == "AS" else "") + draw_pip(50, 70, 38)
        else:
            middle = "".join(draw_pip(x, y, 17) for x, y in artwork.PIP_POSITIONS[rank])
    corners = f"{corner}<g {_UPSIDE_DOWN}>{corner}</g>"
    return f'{artwork.BLANK_CARD}<g fill="currentColor">{corners}{middle}</g>'
