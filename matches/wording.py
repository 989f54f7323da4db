"""Turns of phrase that the commands, the viewer and the site share."""


def pluralise(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


# Names from release 0.1, kept for programs that use them.
counted = pluralise
