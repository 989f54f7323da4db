"""bot.toml, in which a bot may state its language, its entry file and its own commands."""

import re
import shlex
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from matches.packages.errors import PackageError, quoted
from matches.packages.languages import LANGUAGES, language_key
from matches.packages.text import decoded, parse_toml

MANIFEST = "bot.toml"
# tomllib's time and memory grow with the square of a dotted key's length.
MAX_MANIFEST_BYTES = 4096

# TOML would read the Windows path "src\bot.py" as holding a backspace.
_ENTRY_LINE = re.compile(r"^entry\b.*", re.MULTILINE)
_SEPARATOR = re.compile(r"\\(?!u[0-9A-Fa-f]{4})")
_SHELL_OPERATORS = {"&&", "||", "|", ";", ">", ">>", "<", "2>", "2>&1", "&"}


class Manifest(NamedTuple):
    language: str = ""
    entry: str = ""
    # None leaves it to the language; an empty build is none at all.
    build: tuple[str, ...] | None = None
    run: tuple[str, ...] | None = None

    @property
    def commands(self) -> list[tuple[str, ...]]:
        return [command for command in (self.build, self.run) if command]


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        return Manifest()
    with path.open("rb") as file:
        return parse_manifest(file.read(MAX_MANIFEST_BYTES + 1))


def parse_manifest(data: bytes) -> Manifest:
    if len(data) > MAX_MANIFEST_BYTES:
        raise PackageError(
            f"{MANIFEST} is over {MAX_MANIFEST_BYTES:,} bytes. Move long commands to a script."
        )
    if text := decoded(data):
        data = _ENTRY_LINE.sub(lambda line: _SEPARATOR.sub("/", line[0]), text).encode()
    stated = parse_toml(data, MANIFEST)
    for key in stated.keys() - Manifest._fields:
        close = get_close_matches(key.lower(), Manifest._fields, n=1)
        guess = f"Did you mean {close[0]}? " if close else ""
        raise PackageError(
            f"{MANIFEST} has no setting {quoted(key)}. {guess}"
            "It takes language, entry, build and run, with no [heading] above them."
        )
    manifest = Manifest(
        _language(_text("language", stated.get("language", ""))),
        _text("entry", stated.get("entry", "")),
        _command("build", stated.get("build")),
        _command("run", stated.get("run")),
    )
    if manifest.run == ():
        raise PackageError(f"In {MANIFEST}, run is empty. Give a command, or remove the line.")
    return manifest


def _text(key: str, value: object) -> str:
    if not isinstance(value, str):
        raise PackageError(f"In {MANIFEST}, {key} must be text in quotation marks.")
    return value.strip()


def _language(spelling: str) -> str:
    key = language_key(spelling) if spelling else ""
    if key is None:
        raise PackageError(
            f"{MANIFEST} names the language {quoted(spelling)}, which is not one of "
            f"{', '.join(LANGUAGES)}. An arena's operator can add others."
        )
    return key


def _command(key: str, value: object) -> tuple[str, ...] | None:
    if value is None:
        return None
    if isinstance(value, str):
        try:
            value = shlex.split(value)
        except ValueError:
            raise PackageError(f"In {MANIFEST}, {key} has a quotation that never ends.") from None
    if not isinstance(value, list) or not all(isinstance(word, str) for word in value):
        raise PackageError(f'In {MANIFEST}, {key} must be a command, such as ["make", "bot"].')
    if any("\0" in word for word in value):
        raise PackageError(f"In {MANIFEST}, {key} holds a null character. Remove it.")
    if _SHELL_OPERATORS.intersection(value):
        raise PackageError(
            f"In {MANIFEST}, {key} is one command, which no shell reads. "
            f'For several, write {key} = ["sh", "-c", "first && second"].'
        )
    return tuple(value)
