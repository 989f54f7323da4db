"""A BOT argument of the command line, such as `mybot` or `mybot@risk=0.5,depth=4`."""

import os
import sys
from collections.abc import Sequence
from typing import NamedTuple, Self

from matches.house_bots import HOUSE_PREFIX
from matches.params import Param, ParamError, Params, resolve_params, split_overrides
from spar.output import escape

# A name is stored in replays, which limit its length.
MAX_SUFFIX_CHARACTERS = 2000
COPY_HINT = "For a bot that has some, run: spar new mybot --from house:counter"


class BotArgument(NamedTuple):
    # A path, or a house bot's name.
    location: str
    # The values after the @, as they were typed.
    overrides: dict[str, str]

    @classmethod
    def parse(cls, text: str) -> Self:
        """Split the argument after the longest path that exists, since a path may contain @."""
        ends = [index for index, character in enumerate(text) if character == "@" and index]
        # Unlike Path.exists, this raises no error for a name that is too long or not allowed.
        existing = [end for end in [*ends, len(text)] if os.path.exists(text[:end])]  # noqa: PTH110
        if text.startswith(HOUSE_PREFIX):
            existing = ends[:1]
        end = max(existing or [end for end in ends if "=" in text[end:]] or [len(text)])
        if end == len(text):
            return cls(text, {})
        try:
            return cls(text[:end], split_overrides(text[end + 1 :]))
        except ParamError as error:
            raise ParamError(f"{text[:end]}: {error}") from None

    @property
    def name_suffix(self) -> str:
        """What follows the bot's name, to show which parameters were set."""
        pairs = ",".join(f"{name}={value}" for name, value in self.overrides.items())
        return f"@{pairs}"[:MAX_SUFFIX_CHARACTERS] if pairs else ""

    def resolve_params(self, declared: Sequence[Param]) -> Params:
        if self.overrides and not declared and self.location.startswith(HOUSE_PREFIX):
            print(f"Note: {escape(self.location)} ignores parameters. {COPY_HINT}", file=sys.stderr)
        try:
            return resolve_params(declared, self.overrides)
        except ParamError as error:
            raise ParamError(f"{self.location}: {error}") from None
