"""The SVG shapes that cards are drawn from. A card is 100 units wide and 140 high."""

_WHITE = "#fffdf8"
_GOLD = "#dca83a"
_SKIN = "#f7dfc0"
_NAVY = "#27406b"

BLANK_CARD = (
    f'<rect x=".5" y=".5" width="99" height="139" rx="8" fill="{_WHITE}" stroke="#b4b0a5"/>'
)

# Each suit symbol is about 100 units wide, and is centred on the origin.
SUITS = {
    "C": "M0-50a23 23 0 0 1 18 37.5a23 23 0 1 1-13 35Q7 42 18 50H-18Q-7 42-5 22.5"
    "a23 23 0 1 1-13-35A23 23 0 0 1 0-50Z",
    "D": "M0-52Q18-23 41 0Q18 23 0 52Q-18 23-41 0Q-18-23 0-52Z",
    "H": "M0 48C-14 26-47 6-47-21C-47-52-8-56 0-26C8-56 47-52 47-21C47 6 14 26 0 48Z",
    "S": "M0-52C14-29 45-13 45 11C45 36 14 39 5 22Q7 42 18 50H-18Q-7 42-5 22"
    "C-14 39-45 36-45 11C-45-13-14-29 0-52Z",
}

# A rank is drawn in the top left corner, from x = 8 to 22 and from y = 9 to 28.
RANK_STROKE = (
    'fill="none" stroke="currentColor" stroke-width="3.6" '
    'stroke-linecap="round" stroke-linejoin="round"'
)
RANKS = {
    "2": "M9.5 13.5C10 7 21 7 21 14C21 19 13 22 9.5 28H21.5",
    "3": "M10 9H20.5L14.5 16.5C23.5 16 23 28.3 15 28.3Q11 28.3 9.3 25.5",
    "4": "M18.5 28V9L8 22.5H22.5",
    "5": "M20.5 9H11.5L10.5 17.5C23 12 25 28.3 15 28.3Q11 28.3 9.5 25.7",
    "6": "M18 9Q9.2 13 9.2 22.3a6 6 0 0 0 12 0a6 6 0 0 0-12 0",
    "7": "M9 9H21.3L13 28",
    "8": "M15 17.5a4.9 4.4 0 0 1 0-8.8a4.9 4.4 0 0 1 0 8.8a6 5.4 0 0 0 0 10.8a6 5.4 0 0 0 0-10.8",
    "9": "M12.4 28Q21.2 24 21.2 14.7a6 6 0 0 0-12 0a6 6 0 0 0 12 0",
    "T": "M5.5 11L8 9V28M14.5 14a4.7 5.2 0 0 1 9.4 0V23a4.7 5.2 0 0 1-9.4 0Z",
    "J": "M14 9H20V22.5C20 30 9.5 30 9.5 23",
    "Q": "M8.5 15.5a6.5 6.8 0 0 1 13 0V21.5a6.5 6.8 0 0 1-13 0ZM16 22.5L23 29",
    "K": "M9.5 9V28M21 9L10 20.5M14 17L21.5 28",
    "A": "M8 28L15 9L22 28M10.5 22.5H19.5",
}


def _in_two_columns(*heights: float) -> list[tuple[float, float]]:
    return [(x, y) for x in (37, 63) for y in heights]


PIP_POSITIONS: dict[str, list[tuple[float, float]]] = {
    "2": [(50, 34), (50, 106)],
    "3": [(50, 34), (50, 70), (50, 106)],
    "4": _in_two_columns(34, 106),
    "5": [*_in_two_columns(34, 106), (50, 70)],
    "6": _in_two_columns(34, 70, 106),
    "7": [*_in_two_columns(34, 70, 106), (50, 52)],
    "8": [*_in_two_columns(34, 70, 106), (50, 52), (50, 88)],
    "9": [*_in_two_columns(28, 56, 84, 112), (50, 70)],
    "T": [*_in_two_columns(28, 56, 84, 112), (50, 42), (50, 98)],
}

ACE_RING = (
    f'<g fill="none" stroke="{_GOLD}"><circle cx="50" cy="70" r="26" stroke-width="1.5"/>'
    '<circle cx="50" cy="70" r="29.5" stroke-width="2" stroke-dasharray="0 4.634" '
    'stroke-linecap="round"/></g>'
)

COURT_PANEL = (
    f'<rect x="27.5" y="12" width="45" height="116" rx="4" fill="#fbf1d9" stroke="{_GOLD}"/>'
)
COURT_BAND = (
    f'<path d="M28 68H72V72H28Z" fill="{_GOLD}"/>'
    f'<circle cx="50" cy="70" r="8" fill="{_WHITE}" stroke="{_GOLD}" stroke-width="1.5"/>'
)


def _draw_path(path: str, fill: str = "currentColor") -> str:
    return f'<path d="{path}" fill="{fill}"/>'


def _draw_dots(fill: str, radius: float, *centres: tuple[float, float]) -> str:
    return "".join(f'<circle cx="{x}" cy="{y}" r="{radius}" fill="{fill}"/>' for x, y in centres)


_ROBE = _draw_path("M28 70V62Q31 53 43 51H57Q69 53 72 62V70Z")
_HEAD = _draw_path("M41 31H59V41a9 10 0 0 1-18 0Z", _SKIN) + _draw_dots(
    _NAVY, 1.2, (46, 38), (54, 38)
)
_SMILE = _draw_path("M47 44.5Q50 48 53 44.5Z", "#c4262e")

# The upper half of each court card's figure. The lower half is the same, upside down.
COURTS = {
    "J": _ROBE
    + _draw_path("M40 51H60L56 58L50 54L44 58Z", _WHITE)
    + _draw_path("M38 31H62V45H38Z", _GOLD)
    + _HEAD
    + _SMILE
    + _draw_path("M54 26Q56 15 69 15Q67 25 54 28Z", _GOLD)
    + _draw_path("M35 31Q35 21 50 22Q63 23 63 33H38Z"),
    "Q": _draw_path("M39 30H61Q62 43 68 54H32Q38 43 39 30Z", _NAVY)
    + _ROBE
    + _draw_path("M46 48H54L59 52Q50 64 41 52Z", _SKIN)
    + _HEAD
    + _SMILE
    + _draw_path("M40 32L37 22L45 27L50 19L55 27L63 22L60 32Z", _GOLD)
    + _draw_dots("currentColor", 2, (37, 21), (50, 18), (63, 21))
    + _draw_dots(_GOLD, 1.3, (44, 53), (47, 55), (50, 55.7), (53, 55), (56, 53)),
    "K": _ROBE
    + _draw_path("M35 54L42 51L46 70H39ZM65 54L58 51L54 70H61Z", _GOLD)
    + _draw_path("M38 31H62V46H38Z", _NAVY)
    + _HEAD
    + _draw_path("M41 41Q45 44 50 42Q55 44 59 41Q60 53 50 59Q40 53 41 41Z", _NAVY)
    + _draw_path("M47 46H53Q50 49 47 46Z", _SKIN)
    + _draw_path("M38 33L36 17L44 24L50 15L56 24L64 17L62 33Z", _GOLD)
    + _draw_dots("currentColor", 1.6, (43, 29), (50, 29), (57, 29)),
}

_STAR = "M0-10L2.9-3.6L9.8-3L4.6 1.7L6.1 8.5L0 5L-6.1 8.5L-4.6 1.7L-9.8-3L-2.9-3.6Z"
JOKER_STARS = {
    "B": f'<path d="{_STAR}" transform="translate(15 20)scale(1.15)" fill="#c4262e"/>',
    "L": f'<path d="{_STAR}" transform="translate(15 20)scale(.9)" fill="none" '
    'stroke="currentColor" stroke-width="2.6" stroke-linejoin="round"/>',
}


def draw_jester(big: bool) -> str:
    """Draw the big joker in colour and the little joker in grey, as most decks do."""
    cloth, trim, size = ("#c4262e", _GOLD, 1.55) if big else ("currentColor", "#9aa0ab", 1.2)
    return (
        f'<g transform="translate(50 72)scale({size})translate(-50-38)">'
        + _draw_path("M41 46L33 58L43 55L50 64L57 55L67 58L59 46Z", cloth)
        + _HEAD
        + _draw_path("M45 43Q50 50 55 43Z", cloth)
        + _draw_path("M44 31Q44 18 50 12Q56 18 56 31Z", trim)
        + _draw_path("M41 33Q39 26 33 29Q36 15 50 29Q64 15 67 29Q61 26 59 33Z", cloth)
        + _draw_dots(trim, 2, (33, 31), (67, 31), (33, 59), (50, 65), (67, 59))
        + _draw_dots(cloth, 2, (50, 11))
        + "</g>"
    )


_LATTICE = "".join(
    f"M{x} {y - 6}l5 6l-5 6l-5-6Z" for x in range(20, 81, 12) for y in range(21, 120, 14)
)
BACK = (
    f'{BLANK_CARD}<rect x="6" y="6" width="88" height="128" rx="4" fill="{_NAVY}"/>'
    f'<path d="{_LATTICE}" fill="#3b5a8f"/>'
    f'<rect x="10.5" y="10.5" width="79" height="119" rx="2" fill="none" stroke="{_GOLD}"/>'
    f'<circle cx="50" cy="70" r="19" fill="{_NAVY}" stroke="{_GOLD}" stroke-width="1.5"/>'
    f'<path d="{SUITS["S"]}" transform="translate(50 69)scale(.22)" fill="{_GOLD}"/>'
)
