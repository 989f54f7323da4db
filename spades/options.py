"""The options that make up a rule set, and the values that each may take.

To add an option:

1. Add it last to `OPTIONS` and to `Rules`. Its default must give the game as it is played today.
2. Make `Rules.to_dict` leave it out while it has that default. An arena finds a version's checks
   by comparing the JSON of their rules. If existing rules gained a key, no stored check would
   match any more. `Rules.from_dict` already fills in a default that is left out.
3. Read the option from `Rules`, never from the dictionary, which may not have its key. Code that
   compares two dictionaries key by key must allow for that too.

`tests/spades/test_rules_json.py` pins the JSON of the existing rules. Never change what it expects.
"""

from typing import NamedTuple

from spades.errors import RulesError, short_repr


class Option(NamedTuple):
    name: str
    values: tuple[str, ...] | tuple[bool, ...] | range
    meaning: str

    @property
    def allowed(self) -> str:
        """The allowed values in words, such as "true or false"."""
        if isinstance(self.values, range):
            return f"a whole number from {self.values[0]} to {self.values[-1]}"
        *others, last = (str(value).lower() for value in self.values)
        return f"{', '.join(others)} or {last}"

    def check(self, value: object) -> None:
        # In Python, True == 1 and 500.0 == 500, so the type is compared too.
        if type(value) is not type(self.values[0]) or value not in self.values:
            raise RulesError(
                f"The option {self.name} must be {self.allowed}, not {short_repr(value)}."
            )

    def parse(self, text: str) -> object:
        """Return the value that was typed as `text`, or `text` itself if it is not allowed."""
        for value in self.values:
            if str(value).lower() == text.lower():
                return value
        return text


OPTIONS = {
    option.name: option
    for option in (
        Option(
            "table",
            ("partners", "solo", "three", "two"),
            "The number of players, and whether they have partners",
        ),
        Option("target", range(1, 5001), "The score that wins the game"),
        Option("blind_nil", ("off", "behind", "always"), "Which sides may bid blind nil"),
        Option(
            "blind_nil_pass", (True, False), "Whether partners exchange two cards after a blind nil"
        ),
        Option("team_bidding", (True, False), "Whether partners talk and make one joint bid"),
        Option("jokers", (True, False), "Whether two jokers are the top trumps"),
        Option(
            "nil_tricks", ("count", "bags"), "Whether a failed nil's tricks count for the contract"
        ),
        Option("max_rounds", range(1, 201), "The maximum number of rounds in a game"),
    )
}


def get_option(name: str) -> Option:
    if name not in OPTIONS:
        raise RulesError(
            f"There is no option {short_repr(name)}. The options are: {', '.join(OPTIONS)}."
        )
    return OPTIONS[name]
