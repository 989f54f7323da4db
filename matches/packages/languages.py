"""The language table: ours, and over it the operator's, in the file that SPAR_LANGUAGES names."""

import os
import re
import sys
from pathlib import Path
from typing import Annotated, Any

import msgspec

from matches.packages.errors import PackageError
from matches.packages.text import parse_toml

Words = Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
Extension = Annotated[str, msgspec.Meta(pattern=r"^\.[a-z0-9+]+$")]


class Language(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    extensions: tuple[Extension, ...]
    # What a worker must have to offer the language, and all that a bot's own commands may call.
    programs: Words
    version: Words
    run: Words
    build: tuple[str, ...] = ()
    install: str = ""
    environment: dict[str, str] = {}
    # Further extensions that are compiled along with the language's own.
    also: tuple[Extension, ...] = ()
    # A pattern that marks a file as a program, as against a part of one.
    main: str = ""
    # The language whose fields it inherits, and whose bots it takes over where `when` matches.
    extends: str = ""
    when: str = ""

    @property
    def compiled(self) -> bool:
        return bool(self.build)


def read_languages(*tables: Path) -> dict[str, Language]:
    """A later table adds languages, or changes fields of earlier ones."""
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
                    f"{table}: {key!r} is no language. Begin each with a line such as [ruby], "
                    "in small letters, digits and hyphens."
                )
            fields[key] = fields.get(key, {}) | entry
        for key, entry in fields.items():
            try:
                base = fields[entry["extends"]] if "extends" in entry else {}
                languages[key] = language = msgspec.convert(base | entry, Language)
                re.compile(language.main)
                re.compile(language.when)
            except (KeyError, TypeError):
                raise PackageError(f"{table}: [{key}] extends no language that there is.") from None
            except (msgspec.ValidationError, re.error) as error:
                raise PackageError(f"{table}: [{key}] is not right: {error}.") from None
    return languages


def _configured() -> dict[str, Language]:
    added = os.environ.get("SPAR_LANGUAGES")
    try:
        ours = Path(__file__).with_name("languages.toml")
        return read_languages(ours, Path(added)) if added else read_languages(ours)
    except PackageError as error:
        sys.exit(f"SPAR_LANGUAGES: {error}")


LANGUAGES = _configured()

_ALIASES = {"golang": "go", "node": "javascript", "nodejs": "javascript", "numpy": "python-numpy"}


def language_key(spelling: str) -> str | None:
    """The table's key for a language as people write it: C++, py, Node, python3."""
    wanted = spelling.strip().lower()
    if wanted in LANGUAGES:
        return wanted
    for key, language in LANGUAGES.items():
        if wanted in (language.name.lower(), language.programs[0]):
            return key
        if f".{wanted}" in language.extensions:
            return key
    return _ALIASES.get(wanted)
