"""Deals, drawn from a keyed hash of the match's seed. The same on every machine and release."""

import hashlib
import hmac
import secrets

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
    cards = list(rules.deck)
    number = _number(seed, f"deck/{board}/{round_number}")
    for last in range(len(cards) - 1, 0, -1):
        number, chosen = divmod(number, last + 1)
        cards[last], cards[chosen] = cards[chosen], cards[last]
    return cards


def bot_seed(seed: str, board: int, seat: int) -> int:
    """For a bot's own random choices."""
    return _number(seed, f"bot/{board}/{seat}") % 2**31


def _number(seed: str, label: str) -> int:
    return int.from_bytes(hmac.digest(seed.encode(), label.encode(), "sha512"))
