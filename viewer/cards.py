"""Our deck, drawn as SVG. The ranks are strokes, not text, so no font can change them.

A card is 100 by 140. Its suit's colour is `currentColor`, set by the attribute `color`,
which a style sheet may override through the classes `suit-C`, `suit-D`, `suit-H` and `suit-S`.
"""

from functools import cache

from spades.cards import SUIT_NAMES
from viewer import artwork

RANK_NAMES = {"T": "10", "J": "jack", "Q": "queen", "K": "king", "A": "ace"}
JOKER_NAMES = {"LS": "little joker", "BS": "big joker"}

_INK = {"C": "#1b2130", "D": "#c4262e", "H": "#c4262e", "S": "#1b2130"}
_FRAME = 'viewBox="0 0 100 140"'
_TURNED = 'transform="rotate(180 50 70)"'


@cache
def card_name(card: str) -> str:
    """What a person calls the card: "queen of hearts"."""
    rank, suit = card[0], card[1]
    return JOKER_NAMES.get(card) or f"{RANK_NAMES.get(rank, rank)} of {SUIT_NAMES[suit]}"


@cache
def card_svg(card: str | None) -> str:
    """One card, or a card's back for None, as an image that needs nothing else on the page."""
    if card is None:
        attributes, drawing = 'class="playing-card" aria-label="face-down card"', artwork.BACK
    else:
        suit = card[1]
        attributes = (
            f'class="playing-card suit-{suit}" color="{_INK[suit]}" aria-label="{card_name(card)}"'
        )
        drawing = _face(card, f'<path d="{artwork.SUITS[suit]}" {{}}/>')
    return f'<svg {_FRAME} width="50" height="70" role="img" {attributes}>{drawing}</svg>'


@cache
def sprite() -> str:
    """Every card as `#card-QH`, and `#card-back`, for `<use>` elsewhere on the same page."""
    cards = [rank + suit for suit in SUIT_NAMES for rank in artwork.RANKS] + [*JOKER_NAMES]
    pips = "".join(f'<path id="pip-{suit}" d="{path}"/>' for suit, path in artwork.SUITS.items())
    faces = {card: _face(card, f'<use href="#pip-{card[1]}" {{}}/>') for card in cards}
    symbols = "".join(
        f'<symbol id="card-{name}" {_FRAME}>{drawing}</symbol>'
        for name, drawing in (faces | {"back": artwork.BACK}).items()
    )
    return f'<svg class="card-sprite" aria-hidden="true"><defs>{pips}{symbols}</defs></svg>'


def _face(card: str, pip: str) -> str:
    """`pip` is the element that draws the suit's sign, with `{}` for its attributes."""

    def sign(x: float, y: float, size: float) -> str:
        flip = -1 if y > 70 else 1
        return pip.format(f'transform="translate({x} {y})scale({flip * size / 100})"')

    rank = card[0]
    if card in JOKER_NAMES:
        corner = artwork.JOKER_STARS[rank] + sign(15, 44, 18)
        middle = artwork.jester(big=rank == "B")
    else:
        corner = f'<path d="{artwork.RANKS[rank]}" {artwork.PEN}/>' + sign(15, 42, 19)
        if rank in artwork.COURTS:
            half = artwork.COURTS[rank]
            middle = f"{artwork.COURT_PANEL}{half}<g {_TURNED}>{half}</g>{artwork.COURT_BAND}"
            middle += sign(50, 70, 10)
        elif rank == "A":
            middle = (artwork.ACE_RING if card == "AS" else "") + sign(50, 70, 38)
        else:
            middle = "".join(sign(x, y, 17) for x, y in artwork.PIPS[rank])
    return f'{artwork.PAPER}<g fill="currentColor">{corner}<g {_TURNED}>{corner}</g>{middle}</g>'
