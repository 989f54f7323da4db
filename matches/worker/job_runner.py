"""Runs one job: a build, a check or some boards of a match."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import msgspec

from matches import packages, replay
from matches.packages.uploads.recipe import detect_recipe
from matches.referee import play_boards
from matches.settings import MatchSettings, RunnableBot
from matches.worker.bot_cache import BotCache, Download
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
    download: Download
    should_stop: Callable[[], bool]

    def run(self, spec: JobSpec, result: BinaryIO) -> None:
        """Run the job, and write to `result` what the site expects for its kind of job."""
        match spec:
            case BuildJobSpec():
                self._build(spec, result)
            case CheckJobSpec():
                self._check(spec, result)
            case PlayJobSpec():
                self._play(spec, result)

    def _build(self, spec: BuildJobSpec, result: BinaryIO) -> None:
        with self.cache.make_temp_directory() as directory, self.cache.make_temp_file() as upload:
            source, built = Path(directory) / "source", Path(directory) / "built"
            self.download(spec.source, upload)
            upload.seek(0)
            packages.extract(upload, source)
            build = packages.build(source, built, self.sandbox, should_stop=self.should_stop)
            compiled = build.ok and bool(detect_recipe(source).build)
            _write_json_line(BuildReport(build.ok, build.log, compiled), result)
            if build.ok:
                with self.cache.make_temp_file() as package:
                    packages.pack(built, package)
                    package.seek(0)
                    shutil.copyfileobj(package, result)

    def _check(self, spec: CheckJobSpec, result: BinaryIO) -> None:
        checklist = packages.check(
            self.cache.get_bot(spec.package, self.download),
            Rules.from_dict(spec.rules),
            spec.clock,
            self.sandbox,
            self.cache.directory,
            should_stop=self.should_stop,
        )
        _write_json_line(checklist, result)

    def _play(self, spec: PlayJobSpec, result: BinaryIO) -> None:
        players = [
            RunnableBot(
                bot.name,
                packages.program(
                    self.cache.get_bot(bot.package, self.download), self.cache.directory
                ),
            )
            for bot in spec.entrants
        ]
        settings = MatchSettings(Rules.from_dict(spec.rules), spec.clock, spec.seed)
        boards = range(spec.first_board, spec.last_board + 1)
        for game in play_boards(settings, players, boards, self.sandbox, self.should_stop):
            _write_json_line(
                GameReport(msgspec.Raw(replay.encode(game.replay)), list(game.logs)), result
            )


def _write_json_line(report: msgspec.Struct, result: BinaryIO) -> None:
    result.write(msgspec.json.encode(report) + b"\n")
