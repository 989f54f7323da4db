"""Checks a built bot. `spar check` and the site's workers both call `check`.

The bot plays a game against itself and starts a second one, as it must in a match. If a type of
decision has not come up by then, the bot plays a short game that is set up to produce it.
"""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from matches import faults, protocol
from matches.clock import Clock
from matches.connection import BotConnection
from matches.packages.builds.builder import program, read_launch
from matches.packages.checks.bot_under_test import (
    AnswerStats,
    BotUnderTest,
    CheckFault,
    ExtraCopy,
    StandIn,
)
from matches.packages.checks.checklist import CheckFailure, Checklist, CheckStep
from matches.packages.dependencies.report import add_packages_step
from matches.params import Params
from matches.referee import Occupant, Referee
from matches.replay import Replay
from matches.resource_limits import DEFAULT_LIMITS, ResourceLimits
from matches.settings import MatchSettings, RunnableBot
from matches.stopping import make_stop_check
from matches.wording import pluralise
from sandbox import Sandbox
from spades import Rules
from spades.decision_order import list_decision_types

# The seed is fixed, so that a check on the site has the same deals as one on the author's machine.
CHECK_SEED = "check"
# After this much thinking time in total, the bot keeps one seat and stand-ins take the others.
SELF_PLAY_MS = 2_000
# After this much, the bot finishes the current round and a stand-in takes its last seat too.
GAME_MS = 12_000
# What each decision costs the referee and the pipe, on top of the bot's own time.
_OVERHEAD_MS = 0.1
# The length of a long game, for predicting whether the time bank will last.
_LONG_GAME_ROUNDS = 15
_MAX_LOG_LINES = 30
_MAX_LOG_CHARACTERS = 4000


def check(
    built: Path,
    rules: Rules,
    clock: Clock,
    sandbox: Sandbox,
    cache: Path,
    seed: str = CHECK_SEED,
    should_stop: Callable[[], bool] = lambda: False,
    limits: ResourceLimits = DEFAULT_LIMITS,
    params: Params | None = None,
) -> Checklist:
    """Check the built bot under these rules, this clock and these limits.

    Without `params`, the bot is sent the defaults that it declares.
    Raises `Stopped` soon after `should_stop()` is true, and `SandboxError` if the host fails.
    """
    bot = RunnableBot("bot", program(built, cache), params=params or read_launch(built).params)
    settings = MatchSettings.create(rules, clock, seed, limits)
    with ExitStack() as cleanup:
        checklist = _CheckRun(bot, settings, sandbox, should_stop, cleanup).run()
    return add_packages_step(checklist, built)


class _CheckRun:
    def __init__(
        self,
        bot: RunnableBot,
        settings: MatchSettings,
        sandbox: Sandbox,
        should_stop: Callable[[], bool],
        cleanup: ExitStack,
    ) -> None:
        self._bot = bot
        self._settings = settings
        self._sandbox = sandbox
        self._stop_if_asked = make_stop_check(should_stop)
        self._cleanup = cleanup
        self._stats = AnswerStats()
        self._connections: list[BotConnection] = []
        self._steps: list[CheckStep] = []

    def run(self) -> Checklist:
        stage = "whole game"
        try:
            first = self._connect(self._settings)
            replay, rounds = self._play_whole_game(first)
            stage = "next game"
            self._play_next_game(first)
            stage = "rare cases"
            if self._list_untested_decisions():
                self._play_rare_decisions()
        except CheckFault as error:
            return self._make_failed_checklist(error, stage)
        steps = [*self._make_decision_steps(), *self._steps, self._make_time_step(replay, rounds)]
        decisions = sum(len(round.actions) for round in replay.rounds)
        game_seconds = decisions * (self._stats.mean_ms + _OVERHEAD_MS) / 1000
        return Checklist(True, steps, None, game_seconds, self._stats.start_seconds)

    def _play_whole_game(self, first: BotConnection) -> tuple[Replay, int]:
        """Return the replay, and the number of rounds that the bot itself played."""
        stats, settings = self._stats, self._settings
        main_copy = BotUnderTest(first, stats, lambda: stats.ms > GAME_MS)
        others = [
            ExtraCopy(self._connect(settings), stats, lambda: stats.ms > SELF_PLAY_MS)
            for _ in range(settings.rules.seats - 1)
        ]
        replay = self._play(settings, [main_copy, *others], board=1)
        for connection in self._connections[1:]:
            connection.close()
        rounds = pluralise(main_copy.rounds, "round")
        if main_copy.rounds < len(replay.rounds):
            detail = (
                f"The game was cut short after {rounds}, because the bot had used "
                f"{stats.ms / 1000:.0f} s of thinking time."
            )
        else:
            scores = " to ".join(map(str, replay.result.scores))
            later = " and stand-ins" if others[0].is_replaced else ""
            detail = f"The bot played {rounds} against itself{later}. The score was {scores}."
        self._steps.append(CheckStep("whole game", True, detail))
        return replay, main_copy.rounds

    def _play_next_game(self, first: BotConnection) -> None:
        others = [StandIn() for _ in range(self._settings.rules.seats - 1)]
        self._play(
            self._settings, [BotUnderTest(first, self._stats, lambda: True), *others], board=2
        )
        first.close()
        self._steps.append(CheckStep("next game", True, "The same process started a second game."))

    def _play_rare_decisions(self) -> None:
        """Play a game that brings up the rare decisions.

        Every side may bid blind nil, the bot's partner always bids nil, and each seat deals once.
        """
        rules = self._settings.rules
        blind_nil = "off" if rules.blind_nil == "off" else "always"
        rules = Rules.from_dict(
            rules.to_dict() | {"blind_nil": blind_nil, "target": 5000, "max_rounds": rules.seats}
        )
        settings = replace(self._settings, rules=rules)
        bot = BotUnderTest(
            self._connect(settings), self._stats, lambda: not self._list_untested_decisions()
        )
        others = [StandIn(bids_nil=seat == rules.partner_of(0)) for seat in range(1, rules.seats)]
        self._play(settings, [bot, *others], board=1)

    def _connect(self, settings: MatchSettings) -> BotConnection:
        connection = BotConnection(self._bot, settings, self._sandbox, self._while_thinking)
        self._cleanup.callback(connection.close)
        self._connections.append(connection)
        return connection

    def _play(self, settings: MatchSettings, occupants: Sequence[Occupant], board: int) -> Replay:
        referee = Referee(settings, occupants, range(len(occupants)), board, table=0)
        return referee.play(self._stop_if_asked, is_last=False).replay

    def _while_thinking(self, thinker: BotConnection) -> None:
        self._stop_if_asked()
        for connection in self._connections:
            if connection is not thinker:
                connection.watch()

    def _list_untested_decisions(self) -> list[str]:
        return [
            kind
            for kind in list_decision_types(self._settings.rules)
            if not self._stats.answers[kind]
        ]

    def _make_decision_steps(self, skip_untested: bool = False) -> list[CheckStep]:
        stats, limit = self._stats, self._settings.start_seconds
        start = f"The bot answered hello in {stats.start_seconds:.2f} s (limit: {limit} s)."
        steps = [CheckStep("start", True, start)] if stats.answers else []
        for kind in list_decision_types(self._settings.rules):
            if count := stats.answers[kind]:
                detail = f"The bot gave {pluralise(count, 'legal answer')}."
                steps.append(CheckStep(kind, True, detail))
            elif not skip_untested:
                detail = "The bot was never asked this, because it always bid nil first."
                steps.append(CheckStep(kind, True, detail))
        return steps

    def _make_time_step(self, replay: Replay, rounds: int) -> CheckStep:
        stats, clock = self._stats, self._settings.clock
        bank_used_ms = [0] * replay.rules.seats
        for round in replay.rounds:
            for action in round.actions:
                bank_used_ms[action.seat] += (
                    clock.overtime(action.detail.ms) if action.detail else 0
                )
        used_ms = max(bank_used_ms)
        mean = f"{stats.mean_ms:.0f}" if stats.mean_ms >= 1 else "under 1"
        detail = (
            f"Decisions took {mean} ms on average and {stats.longest_ms:,} ms at most "
            f"({clock.move_ms:,} ms are free). The bot used {used_ms:,} ms of its "
            f"{clock.bank_ms:,} ms time bank."
        )
        long_game_ms = used_ms / rounds * _LONG_GAME_ROUNDS
        if used_ms > clock.bank_ms / 2 or long_game_ms > clock.bank_ms > 0:
            detail += " At this rate, it would run out of time in a long game."
        return CheckStep("time", True, detail)

    def _make_failed_checklist(self, error: CheckFault, stage: str) -> Checklist:
        """Report the fault under the step that explains it best, which may not be `stage`."""
        fault, kind = error.fault, error.request["type"]
        if fault.kind == "no_start":
            stage = "start"
        elif (
            kind != "hello" and (not self._stats.answers[kind] or stage == "rare cases")
        ) or fault.kind == "illegal_action":
            stage = kind
        elif fault.kind == "timeout" and kind != "hello":
            stage = "time"
        summary = faults.describe_fault(fault.kind, kind)
        passed = [
            step
            for step in self._make_decision_steps(skip_untested=True) + self._steps
            if step.name != stage
        ]
        log = "\n".join(error.log.rstrip().split("\n")[-_MAX_LOG_LINES:])[-_MAX_LOG_CHARACTERS:]
        failure = CheckFailure(
            fault.kind,
            f"{summary} {fault.problem}",
            fault.mend,
            request=protocol.encode_line(error.request).decode().rstrip(),
            reply=fault.reply or "",
            stderr=log.replace("\0", "\ufffd"),
        )
        failed = CheckStep(stage, False, f"The bot {faults.FAULT_PHRASES[fault.kind]}.")
        return Checklist(False, [*passed, failed], failure)
