"""Builds the deck that deals given hands."""

from collections import Counter
from collections.abc import Iterable, Sequence

from spades.cards import Card
from spades.errors import IllegalAction, short_repr
from spades.notation import parse_cards
from spades.rules import Rules
from spades.wording import pluralise

Hand = str | Iterable[Card]  # A text for `parse_cards`, or the cards themselves.


def deck_from_hands(rules: Rules, hands: Sequence[Hand], dealer: int = 0) -> list[Card]:
    """Return a deck that deals each seat its hand, seat 0 first.

    With two players, the seats get these hands if they keep every card that they draw.
    """
    held = [parse_cards(hand) if isinstance(hand, str) else list(hand) for hand in hands]
    _check_hands(rules, held)
    dealt = [
        held[seat][turn] for turn in range(rules.tricks) for seat in rules.seats_from(dealer + 1)
    ]
    undealt = [card for card in rules.deck if card not in dealt]
    if rules.has_draw:
        return [card for pair in zip(dealt, undealt, strict=True) for card in pair]
    return dealt + undealt


def _check_hands(rules: Rules, hands: Sequence[Sequence[Card]]) -> None:
    if len(hands) != rules.seats:
        raise IllegalAction(f"These rules need {rules.seats} hands, not {len(hands)}.")
    for seat, hand in enumerate(hands):
        if unknown := [card for card in hand if card not in rules.cards]:
            raise IllegalAction(
                f"Seat {seat} has {short_repr(unknown[0])}, which is not in these rules' deck."
            )
        if len(hand) != rules.tricks:
            raise IllegalAction(
                f"Seat {seat} has {pluralise(len(hand), 'card')}, but a hand has {rules.tricks}."
            )
    counts = Counter(card for hand in hands for card in hand)
    if repeated := [card for card, count in counts.items() if count > 1]:
        raise IllegalAction(f"{repeated[0]} is dealt more than once.")
