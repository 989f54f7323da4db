"""Deals, drawn from a keyed hash of the match's seed. The same on every machine and release."""

import hashlib
import hmac
import secrets
from functools import lru_cache

from spades import Rules


def new_seed() -> str:
    """256 random bits."""
    return secrets.token_hex(32)


def seed_hash(seed: str) -> str:
    """What a match publishes before it is played, so that it cannot choose its deals later."""
    return hashlib.sha256(seed.encode()).hexdigest()


def first_dealer(seed: str, board: int, rules: Rules) -> int:
    return _number(seed, f"dealer/{board}") % rules.seats


def deck(seed: str, board: int, round_number: int, rules: Rules) -> list[str]:
    """A Fisher-Yates shuffle. It uses 226 of the number's 512 bits, so no order is favoured."""
    return list(_shuffled(seed, f"deck/{board}/{round_number}", rules.deck))


# The tables of a board have the same decks, and are checked one after the other.
@lru_cache(maxsize=256)
def _shuffled(seed: str, label: str, deck: tuple[str, ...]) -> tuple[str, ...]:
    cards = list(deck)
    number = _number(seed, label)
    for last in range(len(cards) - 1, 0, -1):
        number, chosen = divmod(number, last + 1)
        cards[last], cards[chosen] = cards[chosen], cards[last]
    return tuple(cards)


def bot_seed(seed: str, board: int, seat: int) -> int:
    """For a bot's own random choices."""
    return _number(seed, f"bot/{board}/{seat}") % 2**31


def _number(seed: str, label: str) -> int:
    keyed = _keyed(seed).copy()
    keyed.update(label.encode())
    return int.from_bytes(keyed.digest())


@lru_cache(maxsize=1)
def _keyed(seed: str) -> hmac.HMAC:
    """Setting the key up costs more than hashing a label."""
    return hmac.new(seed.encode(), digestmod="sha512")
