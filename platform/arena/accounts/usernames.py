"""When two spellings of a username are the same name."""

import re
import unicodedata
from typing import Any

from django.db import models
from django.db.models.lookups import IContains

DELETED_USERNAME_PREFIX = "deleted-"
USERNAME_TAKEN = "That username is taken. Choose another."
# These Hangul fillers count as letters, but would let two names look the same.
INVISIBLE = re.compile("[\u115f\u1160]")


def fold_username(name: str) -> str:
    """Return the text that all spellings of a name share, whatever their case or Unicode form."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())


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
