"""Runs one job: a build, a check, some boards of a match, or the review of a round."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import msgspec

from matches import packages, replay
from matches.packages.builds.builder import read_launch
from matches.packages.dependencies.lock import read_lock
from matches.packages.layouts.recipe import detect_recipe
from matches.referee import play_boards
from matches.settings import MatchSettings, RunnableBot
from matches.worker.bot_cache import BotCache
from matches.worker.local_builds import LocalBuilds
from matches.worker.protocol import (
    BuildJobSpec,
    BuildReport,
    CheckJobSpec,
    GameReport,
    JobSpec,
    PackagedBot,
    PlayJobSpec,
    ReviewJobSpec,
)
from matches.worker.reviewing import run_review
from sandbox import Sandbox
from spades import Rules


@dataclass(frozen=True)
class JobRunner:
    sandbox: Sandbox
    cache: BotCache
    builds: LocalBuilds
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
            case ReviewJobSpec():
                _write_json_line(run_review(spec), result)

    def prepare_bot(self, bot: PackagedBot) -> RunnableBot:
        """Fetch a bot for a match or a live table, and build it again if this worker must."""
        built = self.builds.get_bot(bot.package, bot.origin)
        program = packages.program(built, self.cache.directory)
        return RunnableBot(bot.name, program, params=read_launch(built).params)

    def _build(self, spec: BuildJobSpec, result: BinaryIO) -> None:
        with self.builds.fetch_source(spec.source) as source:
            built = source.with_name("built")
            build = self.builds.build(source, built)
            environment = self._get_build_environment(source) if build.ok else ""
            log = build.log
            if build.ok:
                log += self.builds.add_packages(source, built, spec.packages)
            pins = list(lock.pins) if (lock := read_lock(built)) else []
            report = BuildReport(build.ok, log, bool(environment), environment, pins)
            _write_json_line(report, result)
            if build.ok:
                with self.cache.make_temp_file() as package:
                    packages.pack(built, package)
                    package.seek(0)
                    shutil.copyfileobj(package, result)

    def _get_build_environment(self, source: Path) -> str:
        """Return the environment that the bot's build depends on, or "" if it has no build step."""
        recipe = detect_recipe(source)
        if not recipe.build:
            return ""
        # A bot's own build command may use instructions that only this processor has.
        is_custom = recipe.has_own_build
        return self.builds.info.get_environment(recipe.language, with_cpu_features=is_custom)

    def _check(self, spec: CheckJobSpec, result: BinaryIO) -> None:
        checklist = packages.check(
            self.builds.get_bot(spec.package, spec.origin),
            Rules.from_dict(spec.rules),
            spec.clock,
            self.sandbox,
            self.cache.directory,
            should_stop=self.should_stop,
            limits=spec.limits,
        )
        _write_json_line(checklist, result)

    def _play(self, spec: PlayJobSpec, result: BinaryIO) -> None:
        players = [self.prepare_bot(bot) for bot in spec.entrants]
        rules = Rules.from_dict(spec.rules)
        settings = MatchSettings.create(rules, spec.clock, spec.seed, spec.limits)
        boards = range(spec.first_board, spec.last_board + 1)
        for game in play_boards(settings, players, boards, self.sandbox, self.should_stop):
            _write_json_line(
                GameReport(msgspec.Raw(replay.encode(game.replay)), list(game.logs)), result
            )


def _write_json_line(report: msgspec.Struct, result: BinaryIO) -> None:
    result.write(msgspec.json.encode(report) + b"\n")
