"""The programming languages that this arena offers, for the upload page and the API."""

from dataclasses import dataclass

from arena.jobs import workers
from matches.packages import LANGUAGES, STARTERS


@dataclass(frozen=True)
class LanguageInfo:
    key: str
    name: str
    versions: list[str]
    """The versions that the connected workers report. It is empty if none has the language."""
    has_starter: bool


def get_language_name(key: str) -> str:
    return LANGUAGES[key].name if key in LANGUAGES else key


def list_languages() -> list[LanguageInfo]:
    """Return every language that a connected worker has, or that has a starter bot."""
    installed = workers.get_languages()
    keys = dict.fromkeys([*LANGUAGES, *installed])
    return [
        LanguageInfo(key, get_language_name(key), installed.get(key, []), key in STARTERS)
        for key in keys
        if key in installed or key in STARTERS
    ]
