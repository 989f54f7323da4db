"""Loads `spar.env` into the environment, and describes each line that may not do what was meant."""

import io
import json
import os
import re
from pathlib import Path

import environ
from django.core.exceptions import ImproperlyConfigured

ASSIGNMENT = re.compile(r"(?:export\s+)?(?P<name>\w+)\s*=(?P<value>[^\0]*)", re.ASCII)
QUOTED = re.compile(r"""\s*(["']).*\1""")
BEFORE_COMMENT = re.compile(r"""(\s*"[^"]*"|\s*'[^']*'|(?!\s*["']).*?)\s+#""")
# In these, a space and a `#` may be part of a secret, a name or a path.
FREE_TEXT_SETTINGS = {
    "SPAR_EMAIL_FROM",
    "SPAR_LANGUAGES",
    "SPAR_SANDBOX_TOOLCHAINS",
    "SPAR_SECRET_KEY",
    "SPAR_STORAGE",
}


class EnvFile:
    """Its `problems` never quote a line, which may hold a secret."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.problems: list[str] = []
        self.line_numbers: dict[str, int] = {}
        self._values: dict[str, str] = {}

    def load(self) -> None:
        """Set each of the file's variables that the environment does not have yet."""
        if not self.path.exists():
            # Windows editors add this ending, and hide it.
            if self.path.with_suffix(".env.txt").exists():
                self.problems.append("The file spar.env.txt is ignored. Rename it to spar.env.")
            return
        for number, line in enumerate(map(str.strip, self._read_text().splitlines()), 1):
            if assignment := ASSIGNMENT.fullmatch(line):
                self._add(number, assignment["name"], assignment["value"])
            elif line and not line.startswith("#"):
                self._report(number, "This line is ignored. Write it as NAME=value.")
        # The library removes quotes and escapes.
        lines = (f"{name}={value}" for name, value in self._values.items())
        environ.Env.read_env(io.StringIO("\n".join(lines)))

    def _read_text(self) -> str:
        try:
            data = self.path.read_bytes()
            return data.decode(json.detect_encoding(data), "surrogateescape")
        except (OSError, UnicodeError) as error:
            raise ImproperlyConfigured(
                f"{self.path} must be a readable text file in UTF-8 or UTF-16: {error}."
            ) from error

    def _add(self, number: int, name: str, value: str) -> None:
        value = self._remove_comment(number, name, value).strip()
        if self._values.get(name, value) != value:
            earlier = self.line_numbers[name]
            self._report(number, f"This replaces {name} from line {earlier}. Remove one of them.")
        if name == "SPAR_DATA":
            self._report(number, "SPAR_DATA has no effect in this file. Use --data instead.")
        elif value.strip("\"'") and os.environ.get(name) == "":
            self._report(number, f"An empty environment variable overrides {name}. Unset it.")
        self._values[name], self.line_numbers[name] = value, number

    def _remove_comment(self, number: int, name: str, value: str) -> str:
        match = BEFORE_COMMENT.match(value)
        if match is None:
            return value
        # Before the database's name, the `#` may be in a password or a file's path.
        is_in_url = name == "SPAR_DATABASE_URL" and not re.search("@.*/", match[1])
        if name.startswith("SPAR_") and name not in FREE_TEXT_SETTINGS and not is_in_url:
            return match[1]
        if not QUOTED.fullmatch(value):
            self._report(
                number,
                f"The # and the text after it are part of the value of {name}. If they are a "
                "comment, move it to its own line. If not, put the value in single quotes.",
            )
        return value

    def _report(self, number: int, problem: str) -> None:
        self.problems.append(f"Line {number} of spar.env: {problem}")
