"""Reads the values of a position's fields: its rules, seats, numbers, cards and actions."""

import re

from matches.wording import pluralise
from spades import Action, Card, Round, Rules, parse_cards
from spades.errors import short_repr
from spar.positions import bidding
from spar.positions.files import FieldError, PositionText


class ValueReader:
    """Each method takes a key, and reports a wrong value at its line."""

    def __init__(self, text: PositionText, default_rules: Rules) -> None:
        self.text = text
        with text["rules"].reading() as value:
            self.rules = _parse_rules(value) if value else default_rules

    def read_cards(self, key: str) -> list[Card]:
        cards = []
        for line in self.text.lines.get(key, []):
            with line.reading() as value:
                cards += parse_cards(value.replace("/", " "))
                if unknown := [card for card in cards if card not in self.rules.cards]:
                    raise FieldError(f"{unknown[0]} is not in the deck under these rules.")
        return cards

    def read_seat(self, key: str) -> int | None:
        with self.text[key].reading() as value:
            return bidding.parse_seat(self.rules, value) if value else None

    def read_numbers(self, key: str, count: int, allowed: range) -> list[int]:
        with self.text[key].reading() as value:
            words = bidding.split_words(re.sub("[−–]", "-", value))
            is_valid = all(re.fullmatch("[+-]?[0-9]{1,9}", w) and int(w) in allowed for w in words)
            if not is_valid or len(words) not in (0, count):
                each = ": one for each side, South's first" if count > 1 else ""
                raise FieldError(
                    f"Write {pluralise(count, 'whole number')} from {allowed[0]} to "
                    f"{allowed[-1]}{each}."
                )
            return [*map(int, words)]

    def read_actions(self, round: Round, key: str) -> list[Action]:
        actions: list[Action] = []
        with self.text[key].reading() as value:
            value = re.sub(r"\bor\b", " ", value, flags=re.IGNORECASE)
            if round.decision in ("play", "pass"):
                actions += parse_cards(value)
            else:
                for word in bidding.split_words(value):
                    actions += _parse_choices(round, word)
            legal = round.legal_actions()
            if illegal := [action for action in actions if action not in legal]:
                raise FieldError(
                    f"{short_repr(illegal[0])} is not legal here. The decision is "
                    f"`{round.decision}`, and the legal actions are {' '.join(map(str, legal))}."
                )
        return actions


def _parse_rules(text: str) -> Rules:
    words = bidding.split_words(re.sub(r"\s*=\s*", "=", text))
    name = words.pop(0).replace("_", "-") if words and "=" not in words[0] else "classic"
    return Rules.named(name).with_options(words)


def _parse_choices(round: Round, word: str) -> list[Action]:
    if (span := re.fullmatch("([0-9]{1,2})[-–]([0-9]{1,2})", word)) and int(span[1]) < int(span[2]):
        return [*range(int(span[1]), int(span[2]) + 1)]
    return [bidding.spell_nil(round, bidding.parse_word(word))]
