"""What the engine refuses, and how it quotes what it was given."""


class RulesError(ValueError):
    """The options make no game. The message gives the reason."""


class IllegalAction(ValueError):
    """A rule forbids this. The message says which."""


class GuessError(ValueError):
    """A guess at the hidden cards cannot be true. The message says why."""


def short_repr(value: object) -> str:
    """A stranger's value, made short and printable for a message."""
    text = repr(value)
    return text if len(text) <= 40 else f"{text[:39]}…"
