"""The checks that `--resume` makes, for `spar duel` and `spar tune`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from matches.settings import MatchSettings
from spar.errors import UsageError
from spar.local_bots import LocalBot

# All that must stay the same when a run is resumed, each under the words that name it in an error.
Conditions = dict[str, Any]


def list_conditions(settings: MatchSettings) -> Conditions:
    return {
        "the rules": settings.rules.to_dict(),
        "the clock": settings.clock.to_dict(),
        "the limits": [settings.limits.memory_mb, settings.start_seconds],
    }


def check_same_conditions(saved: Conditions, wanted: Conditions, path: Path) -> None:
    """Refuse to add results to those that came from other bots or settings."""
    as_saved = msgspec.json.decode(msgspec.json.encode(wanted))
    if changed := [name for name, value in as_saved.items() if saved.get(name) != value]:
        raise UsageError(
            f"The run in {path} cannot be resumed, because of a change to "
            f"{' and '.join(changed)}. Undo that, or start again with another file."
        )


def check_outside_bots(path: Path | None, option: str, bots: Iterable[LocalBot]) -> None:
    """Refuse an output that would change a bot's files, since the run could then not be resumed."""
    for bot in bots:
        folder = Path(bot.argument.location)
        if path and folder.is_dir() and path.resolve().is_relative_to(folder.resolve()):
            parts = path.resolve().relative_to(folder.resolve()).parts
            if not any(part.startswith(".") for part in parts):
                raise UsageError(
                    f"{path} would become part of the bot, so the run could not be resumed. Give "
                    f"{option} a path outside the bot's folder, or a name that begins with a dot."
                )
