"""The stored form of a game's bids and tricks, which are kept after its replay has expired.

Each finished deal is a word with a character for each seat's bid, followed by one for each seat's
tricks. For example, in `3*424054` seat 1 bid blind nil and took no trick.
"""

from collections.abc import Iterable
from string import ascii_lowercase, digits

from spades.game import RoundResult
from spades.state import NIL

# A deal has at most 17 tricks, so every number is one digit in base 36.
_DIGITS = digits + ascii_lowercase
_BLIND_NIL = "*"
# In team bidding, only one partner names the contract.
_NO_BID = "-"
_BIDS = {digit: bid for bid, digit in enumerate(_DIGITS)} | {_BLIND_NIL: NIL, _NO_BID: None}


def encode_deals(results: Iterable[RoundResult]) -> str:
    return " ".join(map(_encode_deal, results))


def decode_deals(text: str) -> list[RoundResult]:
    return [_decode_deal(word) for word in text.split()]


def _encode_deal(result: RoundResult) -> str:
    bids = [_NO_BID if bid is None else _DIGITS[bid] for bid in result.bids]
    for seat in result.blind:
        bids[seat] = _BLIND_NIL
    return "".join(bids + [_DIGITS[count] for count in result.tricks])


def _decode_deal(word: str) -> RoundResult:
    seats = len(word) // 2
    return RoundResult(
        bids=tuple(_BIDS[digit] for digit in word[:seats]),
        tricks=tuple(map(_DIGITS.index, word[seats:])),
        blind=tuple(seat for seat in range(seats) if word[seat] == _BLIND_NIL),
    )
