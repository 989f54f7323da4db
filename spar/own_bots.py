"""Finds the signed-in user's bots on an arena, for `spar status` and `spar download`."""

from collections.abc import Sequence
from unicodedata import normalize

import msgspec

from spar.api_client import ApiClient
from spar.errors import UsageError


class Bot(msgspec.Struct):
    name: str
    rule_set: str
    live_version: int | None
    retired: bool
    page: str


def fetch_own_bots(client: ApiClient, username: str, names: Sequence[str] = ()) -> list[Bot]:
    """Return the user's bots with these names, or all of them if no name is given."""
    bots = list(client.iterate("bots/", Bot, owner=username))
    own_names = {fold_name(bot.name) for bot in bots}
    for name in names:
        if fold_name(name) not in own_names:
            listed = ", ".join(bot.name for bot in bots)
            hint = f"Your bots are: {listed}." if bots else "Upload one with `spar submit`."
            raise UsageError(f"You have no bot called {name} on {client.url}. {hint}")
    wanted = set(map(fold_name, names)) or own_names
    return [bot for bot in bots if fold_name(bot.name) in wanted]


def fold_name(name: str) -> str:
    """Return the form in which two spellings of one bot's name are equal."""
    return normalize("NFC", name.strip()).lower()
