"""Tries a built bot. `spar check` and the site's workers both call `check`.

The bot plays a game against itself and begins another, as it must in a match. If its rules have a
decision that did not come up, stand-ins then play so that it does.
"""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from matches import faults, protocol
from matches.clock import START_SECONDS, Clock
from matches.connection import BotConnection
from matches.packages.builds.builder import program
from matches.packages.checks.checklist import CheckFailure, Checklist, CheckStep
from matches.packages.checks.occupants import Examinee, Extra, Failed, Record, StandIn
from matches.referee import Occupant, Referee
from matches.replay import Replay
from matches.settings import MatchSettings, RunnableBot
from matches.stopping import make_stop_check
from matches.wording import pluralise
from sandbox import Sandbox
from spades import Rules
from spades.decision_order import list_decision_types

# The same deals everywhere, so that a check on the site repeats the author's own.
CHECK_SEED = "check"
# After this much thinking in all, the bot keeps one seat and stand-ins take the others.
SELF_PLAY_MS = 2_000
# After this much, the round in play is its last of the game.
GAME_MS = 12_000
_LOG_LINES = 30
_LOG_CHARACTERS = 4000


def check(
    built: Path,
    rules: Rules,
    clock: Clock,
    sandbox: Sandbox,
    cache: Path,
    seed: str = CHECK_SEED,
    should_stop: Callable[[], bool] = lambda: False,
) -> Checklist:
    """Raises `Stopped` soon after `should_stop()`, and `SandboxError` when the host fails."""
    player = RunnableBot("bot", program(built, cache))
    with ExitStack() as cleanup:
        return _Exam(player, MatchSettings(rules, clock, seed), sandbox, should_stop, cleanup).sit()


class _Exam:
    def __init__(
        self,
        player: RunnableBot,
        terms: MatchSettings,
        sandbox: Sandbox,
        should_stop: Callable[[], bool],
        cleanup: ExitStack,
    ) -> None:
        self._player = player
        self._terms = terms
        self._sandbox = sandbox
        self._stop_if_asked = make_stop_check(should_stop)
        self._cleanup = cleanup
        self._record = Record()
        self._connections: list[BotConnection] = []
        self._steps: list[CheckStep] = []

    def sit(self) -> Checklist:
        stage = "whole game"
        try:
            first = self._connect(self._terms)
            replay, rounds = self._whole_game(first)
            stage = "next game"
            self._next_game(first)
            stage = "rare cases"
            if self._unmet():
                self._drill()
        except Failed as failed:
            return self._failed(failed, stage)
        steps = [*self._decision_steps(), *self._steps, self._time_step(replay, rounds)]
        # Each decision also costs the referee and the pipe about a tenth of a millisecond.
        decisions = sum(len(round.actions) for round in replay.rounds)
        return Checklist(True, steps, None, decisions * (self._record.mean_ms + 0.1) / 1000)

    def _whole_game(self, first: BotConnection) -> tuple[Replay, int]:
        record, terms = self._record, self._terms
        kept = Examinee(first, record, lambda: record.ms > GAME_MS)
        others = [
            Extra(self._connect(terms), record, lambda: record.ms > SELF_PLAY_MS)
            for _ in range(terms.rules.seats - 1)
        ]
        replay = self._play(terms, [kept, *others], board=1)
        for connection in self._connections[1:]:
            connection.close()
        rounds = pluralise(kept.rounds, "round")
        if kept.rounds < len(replay.rounds):
            detail = f"cut short after {rounds}, as it had thought for {record.ms / 1000:.0f} s"
        else:
            scores = " to ".join(map(str, replay.result.scores))
            later = " and then stand-ins" if others[0].relieved else ""
            detail = f"{rounds} against itself{later}; {scores}"
        self._steps.append(CheckStep("whole game", True, detail))
        return replay, kept.rounds

    def _next_game(self, first: BotConnection) -> None:
        others = [StandIn() for _ in range(self._terms.rules.seats - 1)]
        self._play(self._terms, [Examinee(first, self._record, lambda: True), *others], board=2)
        first.close()
        self._steps.append(CheckStep("next game", True, "the same process played on"))

    def _drill(self) -> None:
        """Blind nil is open to all, its partner takes every nil, and each seat deals once."""
        rules = self._terms.rules
        blind_nil = "off" if rules.blind_nil == "off" else "always"
        rules = Rules.from_dict(
            rules.to_dict() | {"blind_nil": blind_nil, "target": 5000, "max_rounds": rules.seats}
        )
        terms = replace(self._terms, rules=rules)
        bot = Examinee(self._connect(terms), self._record, lambda: not self._unmet())
        others = [StandIn(daring=seat == rules.partner_of(0)) for seat in range(1, rules.seats)]
        self._play(terms, [bot, *others], board=1)

    def _connect(self, terms: MatchSettings) -> BotConnection:
        connection = BotConnection(self._player, terms, self._sandbox, self._while_thinking)
        self._cleanup.callback(connection.close)
        self._connections.append(connection)
        return connection

    def _play(self, terms: MatchSettings, occupants: Sequence[Occupant], board: int) -> Replay:
        referee = Referee(terms, occupants, range(len(occupants)), board, table=0)
        return referee.play(self._stop_if_asked, is_last=False).replay

    def _while_thinking(self, thinker: BotConnection) -> None:
        self._stop_if_asked()
        for connection in self._connections:
            if connection is not thinker:
                connection.watch()

    def _unmet(self) -> list[str]:
        return [
            kind
            for kind in list_decision_types(self._terms.rules)
            if not self._record.answered[kind]
        ]

    def _decision_steps(self, only_met: bool = False) -> list[CheckStep]:
        record = self._record
        start = f"answered hello after {record.start_seconds:.2f} s, of {START_SECONDS} s allowed"
        steps = [CheckStep("start", True, start)] if record.answered else []
        for kind in list_decision_types(self._terms.rules):
            if count := record.answered[kind]:
                steps.append(CheckStep(kind, True, pluralise(count, "legal answer")))
            elif not only_met:
                steps.append(
                    CheckStep(kind, True, "never asked, since the bot bids nil before that")
                )
        return steps

    def _time_step(self, replay: Replay, rounds: int) -> CheckStep:
        record, clock = self._record, self._terms.clock
        banks = [0] * replay.rules.seats
        for round in replay.rounds:
            for action in round.actions:
                banks[action.seat] += clock.overtime(action.detail.ms) if action.detail else 0
        mean = f"{record.mean_ms:.0f}" if record.mean_ms >= 1 else "under 1"
        detail = (
            f"{mean} ms a decision and {record.longest_ms} ms at most, with {clock.move_ms} ms "
            f"free; {max(banks):,} of {clock.bank_ms:,} ms of the bank"
        )
        if max(banks) > clock.bank_ms / 2 or max(banks) / rounds * 15 > clock.bank_ms > 0:
            detail += ". At this rate a long game would empty the bank"
        return CheckStep("time", True, detail)

    def _failed(self, failed: Failed, stage: str) -> Checklist:
        fault, kind = failed.fault, failed.request["type"]
        if fault.kind == "no_start":
            stage = "start"
        elif (
            kind != "hello" and (not self._record.answered[kind] or stage == "rare cases")
        ) or fault.kind == "illegal_action":
            stage = kind
        elif fault.kind == "timeout" and kind != "hello":
            stage = "time"
        headline = faults.describe_fault(fault.kind, kind)
        passed = [
            it for it in self._decision_steps(only_met=True) + self._steps if it.name != stage
        ]
        log = "\n".join(failed.log.rstrip().split("\n")[-_LOG_LINES:])[-_LOG_CHARACTERS:]
        failure = CheckFailure(
            fault.kind,
            f"{headline} {fault.problem}",
            fault.mend,
            request=protocol.encode_line(failed.request).decode().rstrip(),
            reply=fault.reply or "",
            stderr=log.replace("\0", "\ufffd"),
        )
        return Checklist(
            False, [*passed, CheckStep(stage, False, faults.FAULT_PHRASES[fault.kind])], failure
        )
