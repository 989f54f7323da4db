"""The file from which `spar tune` resumes: a line of JSON for the run, and one for each batch.

Lines are only added, so a process that is killed loses at most its unfinished batches.
"""

import secrets
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from matches.packages.builds.build_cache import get_user_cache_dir
from spar.errors import UsageError
from spar.gauntlet import PairingResult
from spar.resume import Conditions, check_same_conditions

KEEP_SECONDS = 30 * 24 * 3600


class _Header(Struct):
    format: Literal["spar-tune"]
    seed: str
    conditions: Conditions


class _Line(Struct, array_like=True):
    key: str
    result: PairingResult


class Journal:
    """Opens or creates the file. If it exists, its seed is used unless `is_seed_given`."""

    def __init__(self, path: Path, conditions: Conditions, seed: str, is_seed_given: bool) -> None:
        self.path, self.seed = path, seed
        self.results: dict[str, PairingResult] = {}
        if path.exists() and path.stat().st_size:
            self._load(conditions | ({"the seed": seed} if is_seed_given else {}))
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._append(_Header("spar-tune", seed, conditions))

    def add(self, key: str, result: PairingResult) -> None:
        self.results[key] = result
        self._append(_Line(key, result))

    def _append(self, line: Struct) -> None:
        # The newline comes first, so that it also ends a line that was cut off.
        with self.path.open("ab") as file:
            file.write(b"\n" * bool(file.tell()) + msgspec.json.encode(line))

    def _load(self, wanted: Conditions) -> None:
        with self.path.open("rb") as file:
            try:
                header = msgspec.json.decode(file.readline(), type=_Header)
            except (msgspec.DecodeError, UnicodeError):
                raise UsageError(
                    f"{self.path} was not written by spar tune, and is left as it is. "
                    "Give --resume another file."
                ) from None
            check_same_conditions(header.conditions | {"the seed": header.seed}, wanted, self.path)
            self.seed = header.seed
            for data in file:
                # The batch of a damaged line is played again.
                with suppress(msgspec.DecodeError, UnicodeError):
                    line = msgspec.json.decode(data, type=_Line)
                    self.results[line.key] = line.result


def make_default_path() -> Path:
    """Return a new file's path in the user's cache, and remove the old files there."""
    folder = get_user_cache_dir() / "tuning"
    for old in folder.glob("*.jsonl"):
        with suppress(OSError):
            if old.stat().st_mtime < time.time() - KEEP_SECONDS:
                old.unlink()
    return folder / f"{time.strftime('%Y%m%d')}-{secrets.token_hex(3)}.jsonl"
