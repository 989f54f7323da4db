"""The language table: languages.toml, extended by the operator's file in SPAR_LANGUAGES."""

import os
import re
import sys
from pathlib import Path
from typing import Annotated, Any

import msgspec

from matches.packages.errors import PackageError
from matches.packages.text import parse_toml

NonEmptyStrings = Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
Extension = Annotated[str, msgspec.Meta(pattern=r"^\.[a-z0-9+]+$")]


class Language(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    extensions: tuple[Extension, ...]
    # A worker needs all of these to offer the language. A bot's own commands may call no others.
    programs: NonEmptyStrings
    version: NonEmptyStrings
    run: NonEmptyStrings
    build: tuple[str, ...] = ()
    install: str = ""
    environment: dict[str, str] = {}
    # Further extensions that are compiled along with the language's own.
    also: tuple[Extension, ...] = ()
    # A regular expression that matches a file with a main function or loop.
    main: str = ""
    # The base language. This one inherits its fields, and is used for its bots that match `when`.
    extends: str = ""
    when: str = ""
    # A command that fills XDG_CACHE_HOME once. Each build starts with a copy of what it left there.
    precompile: tuple[str, ...] = ()
    # Build tools that a bot may use, although a worker offers the language without them.
    tools: tuple[str, ...] = ()

    @property
    def compiled(self) -> bool:
        return bool(self.build)


def read_languages(*tables: Path) -> dict[str, Language]:
    """Read language tables. A later table may add languages or override fields of earlier ones."""
    fields: dict[str, dict[str, Any]] = {}
    languages: dict[str, Language] = {}
    for table in tables:
        try:
            entries = parse_toml(table.read_bytes(), str(table))
        except OSError as error:
            raise PackageError(f"{table} cannot be read: {error.strerror}.") from None
        for key, entry in entries.items():
            if not isinstance(entry, dict) or not re.fullmatch(r"[a-z][a-z0-9-]{0,29}", key):
                raise PackageError(
                    f"{table}: {key!r} is not a valid language section. Begin each language with a "
                    "line such as [ruby], using lower-case letters, digits and hyphens."
                )
            fields[key] = fields.get(key, {}) | entry
        for key, entry in fields.items():
            try:
                base = fields[entry["extends"]] if "extends" in entry else {}
                languages[key] = language = msgspec.convert(base | entry, Language)
                re.compile(language.main)
                re.compile(language.when)
            except (KeyError, TypeError):
                raise PackageError(
                    f"{table}: [{key}] extends an unknown language. "
                    "Set extends to the key of another language, such as python."
                ) from None
            except (msgspec.ValidationError, re.error) as error:
                raise PackageError(f"{table}: [{key}] is not valid: {error}.") from None
    return languages


def _load_configured_languages() -> dict[str, Language]:
    operator_table = os.environ.get("SPAR_LANGUAGES")
    try:
        built_in = Path(__file__).with_name("languages.toml")
        return (
            read_languages(built_in, Path(operator_table))
            if operator_table
            else read_languages(built_in)
        )
    except PackageError as error:
        sys.exit(f"SPAR_LANGUAGES: {error}")


LANGUAGES = _load_configured_languages()

_ALIASES = {"golang": "go", "node": "javascript", "nodejs": "javascript", "numpy": "python-numpy"}


def find_language_key(spelling: str) -> str | None:
    """Return the table's key for a common spelling, such as C++, py, Node or python3."""
    wanted = spelling.strip().lower()
    if wanted in LANGUAGES:
        return wanted
    for key, language in LANGUAGES.items():
        if wanted in (language.name.lower(), language.programs[0]):
            return key
        if f".{wanted}" in language.extensions:
            return key
    return _ALIASES.get(wanted)
