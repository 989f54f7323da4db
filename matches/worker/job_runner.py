"""Carrying out one order: a build, a check or some boards."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, BinaryIO

import msgspec

from matches import packages, replay
from matches.packages.uploads.recipe import detect_recipe
from matches.referee import play_boards
from matches.settings import MatchSettings, RunnableBot
from matches.worker.bot_cache import BotCache
from matches.worker.protocol import (
    BuildJobSpec,
    BuildReport,
    CheckJobSpec,
    GameReport,
    JobSpec,
    PlayJobSpec,
)
from sandbox import Sandbox
from spades import Rules


@dataclass(frozen=True)
class JobRunner:
    sandbox: Sandbox
    cache: BotCache
    fetch: Callable[[str, IO[bytes]], None]
    should_stop: Callable[[], bool]

    def run(self, order: JobSpec, result: BinaryIO) -> None:
        match order:
            case BuildJobSpec():
                self._build(order, result)
            case CheckJobSpec():
                self._check(order, result)
            case PlayJobSpec():
                self._play(order, result)

    def _build(self, order: BuildJobSpec, result: BinaryIO) -> None:
        with self.cache.draft() as draft, self.cache.spool() as packed:
            source, built = Path(draft) / "source", Path(draft) / "built"
            self.fetch(order.source, packed)
            packed.seek(0)
            packages.extract(packed, source)
            build = packages.build(source, built, self.sandbox, should_stop=self.should_stop)
            compiled = build.ok and bool(detect_recipe(source).build)
            _write_line(BuildReport(build.ok, build.log, compiled), result)
            if build.ok:
                with self.cache.spool() as package:
                    packages.pack(built, package)
                    package.seek(0)
                    shutil.copyfileobj(package, result)

    def _check(self, order: CheckJobSpec, result: BinaryIO) -> None:
        checklist = packages.check(
            self.cache.bot(order.package, self.fetch),
            Rules.from_dict(order.rules),
            order.clock,
            self.sandbox,
            self.cache.folder,
            should_stop=self.should_stop,
        )
        _write_line(checklist, result)

    def _play(self, order: PlayJobSpec, result: BinaryIO) -> None:
        players = [
            RunnableBot(
                e.name, packages.program(self.cache.bot(e.package, self.fetch), self.cache.folder)
            )
            for e in order.entrants
        ]
        terms = MatchSettings(Rules.from_dict(order.rules), order.clock, order.seed)
        boards = range(order.first_board, order.last_board + 1)
        for game in play_boards(terms, players, boards, self.sandbox, self.should_stop):
            _write_line(
                GameReport(msgspec.Raw(replay.encode(game.replay)), list(game.logs)), result
            )


def _write_line(report: msgspec.Struct, result: BinaryIO) -> None:
    result.write(msgspec.json.encode(report) + b"\n")
