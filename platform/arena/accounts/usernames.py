"""Which characters a username may have, and when two spellings are the same name."""

import re
import unicodedata
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models.lookups import IContains

DELETED_USERNAME_PREFIX = "deleted-"
USERNAME_TAKEN = "That username is taken. Choose another."
# Fillers and variation selectors count as letters or marks, but would let two names look the same.
INVISIBLE = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef]"
)


def fold_username(name: str) -> str:
    """Return the text that all spellings of a name share, whatever their case or Unicode form."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())


def replace_marks(name: str) -> str:
    r"""Put `_` for each combining mark after the first character.

    Hindi and Thai write vowels as such marks, which `\w` does not match.
    """
    return name[:1] + "".join(
        "_" if unicodedata.category(each) in ("Mn", "Mc") else each for each in name[1:]
    )


def validate_username(name: str) -> None:
    """Check a name that an operator chose. Sign-up has a stricter rule."""
    if not re.fullmatch(r"[\w.@+-]+", replace_marks(name)):
        raise ValidationError("Use only letters, digits and the signs @ . + - _, without spaces.")


class UsernameKeyField(models.TextField[str, str]):
    """The folded username. Look-ups on this field fold their argument too.

    Python does the folding, since SQLite knows only ASCII's cases and PostgreSQL only its locale's.
    """

    def pre_save(self, model_instance: Any, add: bool) -> str:
        key = fold_username(model_instance.username)
        setattr(model_instance, self.attname, key)
        return key

    def get_prep_value(self, value: str) -> str:
        return fold_username(value)


@UsernameKeyField.register_lookup
class FoldedContains(IContains):
    """Folds the terms of the admin's search box."""

    prepare_rhs = True
