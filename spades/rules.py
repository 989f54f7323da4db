"""A rule set: its options, and the facts that follow from them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from spades.cards import JOKER_DECK, STANDARD_DECK, Card
from spades.errors import RulesError, short_repr
from spades.options import OPTIONS, get_option
from spades.wording import pluralise

if TYPE_CHECKING:
    from random import Random

SIDES = {
    "partners": ((0, 2), (1, 3)),
    "solo": ((0,), (1,), (2,), (3,)),
    "three": ((0,), (1,), (2,)),
    "two": ((0,), (1,)),
}

# With blind_nil="behind", a side must be at least this many points behind to bid blind nil.
BLIND_NIL_DEFICIT = 100

_TABLE_DESCRIPTIONS = {
    "partners": "Four players play in two partnerships, with {cards} cards each.",
    "solo": "Four players play without partners, with {cards} cards each.",
    "three": "Three players play without partners, with {cards} cards each. One card is set aside.",
    "two": "Two players take turns to draw and choose their {cards} cards from the deck.",
}


@dataclass(frozen=True)
class Rules:
    """One variant of Spades. `Rules()` is the classic game."""

    table: str = "partners"
    target: int = 500
    blind_nil: str = "off"
    blind_nil_pass: bool = True
    team_bidding: bool = False
    jokers: bool = False
    nil_tricks: str = "count"
    max_rounds: int = 50

    def __post_init__(self) -> None:
        for name, option in OPTIONS.items():
            option.check(getattr(self, name))
        if self.team_bidding and self.table != "partners":
            raise RulesError(
                f"Team bidding needs partners, but table is set to {self.table!r}. "
                "Set table to partners, or team_bidding to false."
            )
        if self.blind_nil != "off" and self.table == "two":
            raise RulesError(
                "Two players see their cards as they draw them, so neither can bid blind nil. "
                "Set blind_nil to off, or choose another table."
            )

    @staticmethod
    def named(name: str) -> "Rules":
        if name not in RULE_SETS:
            names = ", ".join(RULE_SETS)
            raise RulesError(
                f"There is no rule set {short_repr(name)}. The rule sets are: {names}."
            )
        return RULE_SETS[name]

    @staticmethod
    def from_dict(options: object) -> "Rules":
        """Read rules as written in `hello` and in replays. A missing option has its default."""
        if not isinstance(options, Mapping):
            raise RulesError(
                f'The rules must be an object such as {{"target": 200}}, not {short_repr(options)}.'
            )
        return Rules(**{get_option(name).name: value for name, value in options.items()})

    def to_dict(self) -> dict[str, Any]:
        """Return the options as they are written in `hello`, in replays and in the database.

        The result for existing rules must never change. See `spades.options` to add an option.
        """
        return {name: getattr(self, name) for name in OPTIONS}

    def with_options(self, settings: Iterable[str]) -> "Rules":
        """Return these rules with some options changed, each written like "target=200"."""
        options = self.to_dict()
        for setting in settings:
            name, equals, text = (part.strip() for part in setting.partition("="))
            if not equals:
                raise RulesError(
                    f"Write OPTION=VALUE, such as target=200, not {short_repr(setting)}."
                )
            options[name] = get_option(name).parse(text)
        return Rules(**options)

    @property
    def name(self) -> str | None:
        """The name of the rule set that has exactly these options, or None."""
        return next((name for name, rules in RULE_SETS.items() if rules == self), None)

    @cached_property
    def sides(self) -> tuple[tuple[int, ...], ...]:
        """The seats of each side."""
        return SIDES[self.table]

    @cached_property
    def seats(self) -> int:
        return sum(len(side) for side in self.sides)

    @cached_property
    def tricks(self) -> int:
        """The number of tricks in a round. It is also the size of a hand and the highest bid."""
        return 17 if self.table == "three" else 13

    @property
    def deck(self) -> tuple[Card, ...]:
        """The cards in play, sorted."""
        return JOKER_DECK if self.jokers else STANDARD_DECK

    @cached_property
    def cards(self) -> frozenset[Card]:
        """The cards of `deck`, as a set."""
        return frozenset(self.deck)

    @cached_property
    def has_draw(self) -> bool:
        return self.table == "two"

    @cached_property
    def has_exchange(self) -> bool:
        return self.table == "partners" and self.blind_nil != "off" and self.blind_nil_pass

    def side_of(self, seat: int) -> int:
        return seat % len(self.sides)

    def partner_of(self, seat: int) -> int | None:
        return next((other for other in self.sides[self.side_of(seat)] if other != seat), None)

    def seats_from(self, first: int) -> list[int]:
        """Return all the seats in clockwise order, beginning with `first`."""
        return [(first + step) % self.seats for step in range(self.seats)]

    def shuffled_deck(self, random: "Random") -> list[Card]:
        """Return a shuffled deck. Matches use a keyed hash instead, so no bot can predict it."""
        return random.sample(self.deck, len(self.deck))

    def describe(self) -> list[str]:
        """Return these rules in plain English, with one item for each rule worth knowing."""
        lines = [_TABLE_DESCRIPTIONS[self.table].format(cards=self.tricks)]
        if self.jokers:
            lines.append("Two jokers are the top trumps, in place of the twos of clubs and hearts.")
        if self.team_bidding:
            lines.append("Partners announce their sure and possible tricks, then bid together.")
        if self.blind_nil == "behind":
            lines.append(
                f"A side may bid blind nil when {BLIND_NIL_DEFICIT} points or more behind."
            )
        if self.blind_nil == "always":
            lines.append("Any side may bid blind nil.")
        if self.has_exchange:
            lines.append("A player who bids blind nil exchanges two cards with their partner.")
        if self.nil_tricks == "bags":
            lines.append("The tricks of a failed nil are bags, and do not count for the contract.")
        lines.append(
            f"The first side to reach {pluralise(self.target, 'point')} wins. "
            f"Otherwise, the highest score after {pluralise(self.max_rounds, 'round')} wins."
        )
        return lines


RULE_SETS = {
    "classic": Rules(),
    "blind-nil": Rules(blind_nil="behind"),
    "team-bid": Rules(team_bidding=True),
    "jokers": Rules(jokers=True),
    "solo": Rules(table="solo"),
    "three": Rules(table="three"),
    "two": Rules(table="two"),
}
