"""Reads the file of `--deals`, which gives the hands that would otherwise come from the seed."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from matches.deals import GivenBoard
from matches.wording import pluralise
from spades import Card, IllegalAction, NotationError, Rules, deck_from_hands, parse_cards
from spar.errors import UsageError
from spar.files import read_text_file

_DEALER = re.compile(r"dealer\b[\s:=]*(?:seat\s*)?(.*)", re.IGNORECASE)
_LABELLED_HAND = re.compile(r"(?:(?:seat|hand)\s*)?([0-9]{1,9})\s*[:=](.*)", re.IGNORECASE)


class _LineError(ValueError):
    def __init__(self, line: int, problem: object) -> None:
        super().__init__(f"line {line}: {problem}")


@dataclass
class _Deal:
    line: int  # Where it begins.
    dealer: int | None = None
    hands: dict[int, list[Card]] = field(default_factory=dict)


def read_given_boards(path: Path, rules: Rules) -> tuple[GivenBoard, ...]:
    """Return the file's deals, grouped into boards of `rules.max_rounds` deals."""
    text, size = read_text_file(path), rules.max_rounds
    try:
        deals = list(_parse_deals(text, rules))
        boards = [_make_board(deals[i : i + size], rules) for i in range(0, len(deals), size)]
    except _LineError as error:
        raise UsageError(f"{path}, {error}") from None
    if not deals:
        raise UsageError(f"{path} has no deal. Write each seat's hand on a line of its own.")
    if len(deals) % size:
        raise UsageError(
            f"{path} has {pluralise(len(deals), 'deal')}, but each board needs {size}. "
            "Add deals, or change max_rounds."
        )
    return tuple(boards)


def _parse_deals(text: str, rules: Rules) -> Iterator[_Deal]:
    deal = None
    for number, typed in enumerate(text.split("\n"), 1):
        line = unicodedata.normalize("NFKC", typed).partition("#")[0].strip()
        dealer = _DEALER.match(line)
        if deal and deal.hands and dealer:
            raise _LineError(number, "Put the dealer above its hands, after a blank line.")
        if deal and deal.hands and (not typed.strip() or len(deal.hands) == rules.seats):
            yield deal
            deal = None
        if not line:
            continue
        deal = deal or _Deal(number)
        try:
            if dealer and deal.dealer is not None:
                raise NotationError("This deal already has a dealer.")
            if dealer:
                deal.dealer = _parse_seat(dealer[1], rules)
            else:
                for hand in line.split("/"):
                    _add_hand(deal, hand.strip(), rules)
        except NotationError as error:
            raise _LineError(number, error) from None
    if deal:
        yield deal


def _add_hand(deal: _Deal, text: str, rules: Rules) -> None:
    if len(deal.hands) == rules.seats:
        raise NotationError(f"These rules have only {rules.seats} hands in a deal.")
    labelled = _LABELLED_HAND.match(text)
    seat = _parse_seat(labelled[1], rules) if labelled else len(deal.hands)
    if seat in deal.hands:
        raise NotationError(f"Seat {seat} already has a hand in this deal.")
    cards = parse_cards(labelled[2] if labelled else text)
    if len(cards) != rules.tricks:
        raise NotationError(
            f"Seat {seat} has {pluralise(len(cards), 'card')}, but a hand has {rules.tricks}. "
            "Write one hand on each line, or put / between hands."
        )
    deal.hands[seat] = cards


def _parse_seat(text: str, rules: Rules) -> int:
    if text not in map(str, range(rules.seats)):
        raise NotationError(f"A seat is a number from 0 to {rules.seats - 1}, not {text[:20]!r}.")
    return int(text)


def _make_board(deals: list[_Deal], rules: Rules) -> GivenBoard:
    # By default the last seat deals, so that the first hand in the file bids and leads first.
    first_dealer = rules.seats - 1 if deals[0].dealer is None else deals[0].dealer
    decks = []
    for index, deal in enumerate(deals):
        dealer = (first_dealer + index) % rules.seats
        if deal.dealer not in (None, dealer):
            raise _LineError(
                deal.line, f"The dealer moves on by one seat each round, so it is seat {dealer}."
            )
        try:
            hands = [deal.hands[seat] for seat in sorted(deal.hands)]
            decks.append(tuple(deck_from_hands(rules, hands, dealer)))
        except IllegalAction as error:
            raise _LineError(deal.line, f"This deal is not valid. {error}") from None
    return GivenBoard(first_dealer, tuple(decks))
