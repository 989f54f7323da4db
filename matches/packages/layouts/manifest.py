"""Parses bot.toml, in which a bot may set its language, entry file, commands and parameters."""

import re
import shlex
from difflib import get_close_matches
from typing import NamedTuple

from matches.packages.errors import PackageError, quote_name
from matches.packages.languages import LANGUAGES, find_language_key
from matches.packages.text import decode_text, parse_toml
from matches.params import Param, ParamError, parse_declarations

MANIFEST_NAME = "bot.toml"
# Workers of release 0.1 refuse a larger file. They get no bot that has [params].
MAX_MANIFEST_BYTES = 4096
MAX_MANIFEST_BYTES_WITH_PARAMS = 16_384

_SETTINGS = ("language", "entry", "build", "run")
# Debian has no `python`, which is the usual name on Windows and in a virtual environment.
_PYTHON_ALIASES = (("python",), ("py",))
# TOML would read the Windows path "src\bot.py" as containing a backspace.
_ENTRY_LINE = re.compile(r"^entry\b.*", re.MULTILINE)
_PATH_BACKSLASH = re.compile(r"\\(?!u[0-9A-Fa-f]{4})")
_SHELL_OPERATORS = {"&&", "||", "|", ";", ">", ">>", "<", "2>", "2>&1", "&"}


class Manifest(NamedTuple):
    language: str = ""
    entry: str = ""
    # None means the language's own command. An empty `build` means that nothing is built.
    build: tuple[str, ...] | None = None
    run: tuple[str, ...] | None = None
    # Whether a command said `python`, which was replaced with `python3`.
    has_alias: bool = False
    # None if there is no table [params].
    params: tuple[Param, ...] | None = None

    @property
    def commands(self) -> list[tuple[str, ...]]:
        return [command for command in (self.build, self.run) if command]


def parse_manifest(data: bytes) -> Manifest:
    size = len(data)
    if size > MAX_MANIFEST_BYTES:
        has_params = "params" in (decode_text(data) or "")
        _check_size(size, has_params)
    if text := decode_text(data):
        data = _ENTRY_LINE.sub(lambda line: _PATH_BACKSLASH.sub("/", line[0]), text).encode(
            "utf-8-sig"
        )
    values = parse_toml(data, MANIFEST_NAME)
    _check_size(size, has_params="params" in values)
    for key in values.keys() - {*_SETTINGS, "params"}:
        close = get_close_matches(key.lower(), [*_SETTINGS, "params"], n=1)
        suggestion = f"Did you mean {close[0]}? " if close else ""
        raise PackageError(
            f"{MANIFEST_NAME} has no setting {quote_name(key)}. {suggestion}"
            "The settings are language, entry, build and run, with no [heading] above them. "
            "A bot's own parameters go below them, under [params]."
        )
    manifest = Manifest(
        _parse_language(_parse_text("language", values.get("language", ""))),
        _parse_text("entry", values.get("entry", "")),
        _parse_command("build", values.get("build")),
        _parse_command("run", values.get("run")),
        params=_parse_params(values["params"]) if "params" in values else None,
    )
    if manifest.run == ():
        raise PackageError(f"In {MANIFEST_NAME}, run is empty. Give a command, or remove the line.")
    if manifest.build and manifest.build[:1] in _PYTHON_ALIASES:
        manifest = manifest._replace(build=("python3", *manifest.build[1:]), has_alias=True)
    if manifest.run and manifest.run[:1] in _PYTHON_ALIASES:
        manifest = manifest._replace(run=("python3", *manifest.run[1:]), has_alias=True)
    return manifest


def _check_size(size: int, has_params: bool) -> None:
    limit = MAX_MANIFEST_BYTES_WITH_PARAMS if has_params else MAX_MANIFEST_BYTES
    if size > limit:
        hint = (
            "Move long tables to a data file." if has_params else "Move long commands to a script."
        )
        raise PackageError(f"{MANIFEST_NAME} is larger than {limit:,} bytes. {hint}")


def _parse_params(table: object) -> tuple[Param, ...]:
    for key in _SETTINGS:
        # A line that is added at the end of the file belongs to the last heading.
        if isinstance(table, dict) and isinstance(table.get(key), str | list):
            raise PackageError(
                f"In {MANIFEST_NAME}, {key} is below [params], where it would be a parameter. "
                "Move it above that heading, or give the parameter another name."
            )
    try:
        return parse_declarations(table)
    except ParamError as error:
        raise PackageError(f"{MANIFEST_NAME} has an error in [params]. {error}") from None


def _parse_text(key: str, value: object) -> str:
    if not isinstance(value, str):
        raise PackageError(f"In {MANIFEST_NAME}, {key} must be text in quotation marks.")
    return value.strip()


def _parse_language(spelling: str) -> str:
    key = find_language_key(spelling) if spelling else ""
    if key is None:
        raise PackageError(
            f"{MANIFEST_NAME} names an unknown language, {quote_name(spelling)}. Choose one of "
            f"{', '.join(LANGUAGES)}, or ask the arena's operator to add it."
        )
    return key


def _parse_command(key: str, value: object) -> tuple[str, ...] | None:
    if value is None:
        return None
    if isinstance(value, str):
        try:
            value = shlex.split(value)
        except ValueError:
            raise PackageError(
                f"In {MANIFEST_NAME}, {key} has an unclosed quotation mark."
            ) from None
    if not isinstance(value, list) or not all(isinstance(word, str) for word in value):
        raise PackageError(f'In {MANIFEST_NAME}, {key} must be a command, such as ["make", "bot"].')
    if any("\0" in word for word in value):
        raise PackageError(f"In {MANIFEST_NAME}, {key} contains a null character. Remove it.")
    if _SHELL_OPERATORS.intersection(value):
        raise PackageError(
            f"In {MANIFEST_NAME}, {key} must be a single command, because it is not run by a "
            f'shell. To run several, write {key} = ["sh", "-c", "first && second"].'
        )
    return tuple(value)
