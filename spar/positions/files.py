"""Finds files of positions, and splits them into fields that remember their lines."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from spades import GuessError, IllegalAction, NotationError, RulesError
from spades.errors import short_repr
from spar.errors import UsageError
from spar.files import read_text_file

SUFFIXES = (".txt", ".pos")
HAND_KEYS = ("south", "west", "north", "east")
KEYS = (
    *("position", "rules", "round", "dealer", "scores", "bags", "seat", "hand", *HAND_KEYS),
    *("discards", "card", "bids", "passed", "received", "played", "expect", "avoid"),
)


class FieldError(ValueError):
    """A field's value is wrong. `Field.reading` adds the file and the line."""


@dataclass
class Field:
    """A `key: value` line, or a line that continues one."""

    path: Path
    line: int
    text: str

    def error(self, message: object) -> UsageError:
        return UsageError(f"{self.path}:{self.line}: {message}")

    @contextmanager
    def reading(self) -> Iterator[str]:
        """Yield the text, and report any error in it at this line."""
        try:
            yield self.text
        except (FieldError, GuessError, IllegalAction, NotationError, RulesError) as error:
            raise self.error(error) from None


@dataclass
class PositionText:
    """The fields of one position. `start` is its first line, and has its name."""

    start: Field
    lines: dict[str, list[Field]] = field(default_factory=dict)

    def __contains__(self, key: str) -> bool:
        return bool(self[key].text)

    def __getitem__(self, key: str) -> Field:
        """Return a field with its lines joined. A missing one is empty, and at the first line."""
        lines = self.lines.get(key, [])
        text = " ".join(line.text for line in lines).strip()
        return Field(self.start.path, (lines or [self.start])[0].line, text)


def read_position_texts(path: Path) -> list[PositionText]:
    """Read a file, or every file of positions in a folder and the folders below it."""
    files = [path]
    if path.is_dir():
        files = [file for file in sorted(path.rglob("*")) if _is_position_file(file)]
    positions = [position for file in files for position in _split(file, read_text_file(file))]
    if not positions:
        hint = f" Name its files *{' or *'.join(SUFFIXES)}." if path.is_dir() else ""
        raise UsageError(f"There is no position in {path}.{hint}")
    return positions


def _is_position_file(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and not path.name.startswith(".") and path.is_file()


def _split(path: Path, text: str) -> list[PositionText]:
    positions: list[PositionText] = []
    key = None
    for number, whole_line in enumerate(text.split("\n"), 1):
        if not (line := whole_line.partition("#")[0].strip()):
            continue
        # One letter before a colon is a suit, as in "S: AKQ".
        if not (found := re.match(r"(\w{2,})\s*[:：]", line)):
            if key in (None, "position"):
                raise Field(path, number, line).error(
                    f"Write `key: value`, such as `hand: AS KH`, not {short_repr(line)}."
                )
            positions[-1].lines[key].append(Field(path, number, line))
            continue
        key, value = found[1].lower(), Field(path, number, line[found.end() :].strip())
        if key not in KEYS:
            close = get_close_matches(key, KEYS, n=1)
            hint = f"Did you mean `{close[0]}`?" if close else f"The keys are {', '.join(KEYS)}."
            raise value.error(f"There is no key {short_repr(key)}. {hint}")
        if key == "position":
            # A name may have a #, as in "bug #12".
            name = whole_line.strip()[found.end() :].strip()
            positions.append(PositionText(Field(path, number, name or f"{path.stem}:{number}")))
            continue
        if not positions:
            positions.append(PositionText(Field(path, number, path.stem)))
        if key in positions[-1].lines:
            raise value.error(
                f"This position already has `{key}`, on line {positions[-1][key].line}. "
                "Begin each position with a line `position: NAME`."
            )
        positions[-1].lines[key] = [value]
    return positions
