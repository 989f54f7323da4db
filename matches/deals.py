"""Deals, made from a keyed hash of the match's seed. They must be the same in every release."""

import hashlib
import hmac
import secrets
from functools import lru_cache
from typing import NamedTuple

from spades import Rules


class GivenBoard(NamedTuple):
    """Deals that a user chose in place of the seed's. There is a deck for each possible round."""

    first_dealer: int
    decks: tuple[tuple[str, ...], ...]


def new_seed() -> str:
    """Return 256 random bits, in hexadecimal."""
    return secrets.token_hex(32)


def seed_hash(seed: str) -> str:
    """Return the hash that is published before a match, to show that its deals are fixed."""
    return hashlib.sha256(seed.encode()).hexdigest()


def first_dealer(seed: str, board: int, rules: Rules) -> int:
    return _hash_to_number(seed, f"dealer/{board}") % rules.seats


def deck(seed: str, board: int, round_number: int, rules: Rules) -> list[str]:
    """Return a round's deck, top card first, shuffled by the Fisher-Yates method.

    The shuffle needs 226 bits (52! orders) and the hash has 512, so its bias is negligible.
    """
    return list(_shuffle(seed, f"deck/{board}/{round_number}", rules.deck))


# The tables of a board have the same decks, and the site verifies them one after the other.
@lru_cache(maxsize=256)
def _shuffle(seed: str, label: str, deck: tuple[str, ...]) -> tuple[str, ...]:
    cards = list(deck)
    number = _hash_to_number(seed, label)
    for last in range(len(cards) - 1, 0, -1):
        number, chosen = divmod(number, last + 1)
        cards[last], cards[chosen] = cards[chosen], cards[last]
    return tuple(cards)


def bot_seed(seed: str, board: int, seat: int) -> int:
    """Return the seed that a seat is sent for its own random choices."""
    return _hash_to_number(seed, f"bot/{board}/{seat}") % 2**31


def _hash_to_number(seed: str, label: str) -> int:
    return int.from_bytes(hmac.digest(seed.encode(), label.encode(), "sha512"))
