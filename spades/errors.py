"""The errors that the engine raises."""


class RulesError(ValueError):
    """The rule options are not valid. The message says why."""


class IllegalAction(ValueError):
    """An action or a deal breaks a rule. The message says which."""


class GuessError(ValueError):
    """A guess at the hidden cards cannot be true. The message says why."""


class NotationError(ValueError):
    """A text does not name cards. The message says how to write them."""


def short_repr(value: object) -> str:
    """Return `repr(value)` cut to 40 characters, for quoting untrusted input in a message."""
    text = repr(value)
    return text if len(text) <= 40 else f"{text[:39]}…"
