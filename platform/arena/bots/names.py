"""Which names a bot may have, and which names count as the same."""

import re
import unicodedata

from django.core.exceptions import ValidationError

MAX_NAME_LENGTH = 40
# These would clash with the pages /bots/new/ and /bots/mine/.
RESERVED_NAMES = {"new", "mine"}
NAME_TAKEN_MESSAGE = "Another bot has this name. Choose a different one."
# Persian and Sinhala are spelled with the zero-width non-joiner and joiner.
_JOINERS = "\u200c\u200d"
# The joiners, and the letters and marks that have no shape: fillers and variation selectors.
_INVISIBLE = re.compile(
    f"[{_JOINERS}\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef]"
)
# A taller stack of accents would cover the lines above and below the name.
_MAX_STACKED_MARKS = 4


def normalise_name(name: str) -> str:
    """Return the form in which a name is stored."""
    name = unicodedata.normalize("NFKC", name)
    # NFKC splits the Thai and Lao vowel AM in two, but keyboards type it as one character.
    return name.replace("\u0e4d\u0e32", "\u0e33").replace("\u0ecd\u0eb2", "\u0eb3")


def fold_name(name: str) -> str:
    """Return a key that is equal for names that differ only in case, form or invisible parts."""
    visible = _INVISIBLE.sub("", normalise_name(name))
    return normalise_name(normalise_name(visible).casefold())


def validate_name(name: str) -> None:
    if not (re.match(r"\w", name) and not _INVISIBLE.match(name) and all(map(_is_allowed, name))):
        raise ValidationError(
            "Use only letters, digits, dots, hyphens and underscores. "
            "Begin with a letter or a digit."
        )
    if "Mn" * (_MAX_STACKED_MARKS + 1) in "".join(map(unicodedata.category, name)):
        raise ValidationError(f"Put at most {_MAX_STACKED_MARKS} accents on one letter.")


def make_name(text: str) -> str:
    """Turn text into a name, with a hyphen for what is not allowed. The result may be empty."""
    # A mark belongs to the character before it, and so is dropped with a symbol such as an emoji.
    words = "".join(each if _is_allowed(each) else " " for each in normalise_name(text)).split()
    words = [re.sub(r"^[^\w.-]+", "", word) for word in words]
    name = re.sub(r"^\W+", "", "-".join(filter(None, words)))
    return name.rstrip(".-")[:MAX_NAME_LENGTH]


def _is_allowed(character: str) -> bool:
    # Hindi, Thai and many other scripts write vowels as combining marks, which `\w` leaves out.
    is_mark = unicodedata.category(character) in ("Mn", "Mc")
    return is_mark or character.isalnum() or character in f"._-{_JOINERS}"
