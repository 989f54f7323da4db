"""The referee: deals, asks each seat for its action in turn, and records the replay."""

from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Protocol

from matches import deals, protocol, seating
from matches.connection import BotConnection
from matches.faults import BotFault
from matches.protocol import Answer, Message
from matches.replay import (
    Action,
    ActionDetail,
    BotLimits,
    Fault,
    GameResult,
    MatchSeed,
    Replay,
    RoundRecord,
    Seat,
)
from matches.settings import MatchSettings, RunnableBot
from matches.stopping import make_stop_check
from matches.summary import GameSummary, summarise_game
from sandbox import Sandbox
from spades import Game


@dataclass(frozen=True)
class PlayedGame:
    replay: Replay
    summary: GameSummary
    logs: list[str]  # Per seat, what its bot logged during this game.


class Occupant(Protocol):
    """What the referee talks to at a seat: a bot's process or a Python object.

    It keeps its place in the lineup for all the games of one table. If it has an attribute
    `params`, those are sent in `hello` and recorded in the replay.
    """

    name: str
    version: int | None

    def begin_game(self) -> int:
        """Prepare for a game, and return the id for its next request."""

    def ask(self, request: Message, bank_ms: int) -> Answer:
        """Return the answer, or raise BotFault. Do not change the request: copy it first."""

    def tell(self, message: Message) -> None:
        """Deliver a message that needs no reply."""

    def end_game(self, is_last: bool) -> str:
        """Finish the game, and return its log."""


def play_boards(
    terms: MatchSettings,
    players: Sequence[RunnableBot],
    boards: range,
    sandbox: Sandbox,
    should_stop: Callable[[], bool] = lambda: False,
) -> Generator[PlayedGame, None, None]:
    """Play each board at every table, one table at a time, and yield each game.

    `players` has one bot per side or one per seat. Raises Stopped soon after `should_stop()` is
    true, and SandboxError when the host fails.
    """
    for table in seating.tables(terms.rules):
        yield from play_table(terms, players, boards, table, sandbox, should_stop)


def play_table(
    terms: MatchSettings,
    players: Sequence[RunnableBot],
    boards: range,
    table: int,
    sandbox: Sandbox,
    should_stop: Callable[[], bool] = lambda: False,
) -> Generator[PlayedGame, None, None]:
    """Play each board at one table, with new processes, and yield each game."""
    check_stop = make_stop_check(should_stop)

    def while_thinking(thinking: BotConnection) -> None:
        check_stop()
        for connection in connections:
            if connection is not thinking:
                connection.watch()

    lineup = seating.lineup(terms.rules, len(players))
    connections = [BotConnection(players[bot], terms, sandbox, while_thinking) for bot in lineup]
    with ExitStack() as stack:
        for connection in connections:
            stack.callback(connection.close)
        for board in boards:
            check_stop()
            referee = Referee(terms, connections, lineup, board, table)
            yield referee.play(check_stop, is_last=board == boards[-1])


class Referee:
    """Runs one game. `occupants` and `lineup` are in lineup order, not in seat order."""

    def __init__(
        self,
        terms: MatchSettings,
        occupants: Sequence[Occupant],
        lineup: Sequence[int],
        board: int,
        table: int,
    ) -> None:
        rules, seed = terms.rules, terms.seed
        places = seating.places(rules, board, table)
        self._settings = terms
        self._occupants = [occupants[place] for place in places]
        self._given = terms.given_boards[board - 1] if board <= len(terms.given_boards) else None
        dealer = self._given.first_dealer if self._given else deals.first_dealer(seed, board, rules)
        self._game = Game(rules, dealer)
        self._banks = [terms.clock.bank_ms] * rules.seats
        self._ids = [occupant.begin_game() for occupant in self._occupants]
        self._listening: list[Occupant] = []  # Those that were sent `hello` and have not faulted.
        seats = [
            Seat(
                name=occupant.name,
                bot=lineup[places[seat]],
                seed=deals.bot_seed(seed, board, seat),
                version=occupant.version,
                first_id=self._ids[seat],
                params=getattr(occupant, "params", {}),
            )
            for seat, occupant in enumerate(self._occupants)
        ]
        self._replay = Replay(
            rules=rules,
            board=board,
            table=table,
            match=MatchSeed(seed, deals.seed_hash(seed)),
            given_deals=self._given is not None,
            clock=terms.clock,
            limits=BotLimits(terms.limits.memory_mb, terms.limits.cores),
            start_seconds=terms.start_seconds,
            sides=[list(side) for side in rules.sides],
            seats=seats,
            rounds=[],
            result=GameResult([], [], "", []),
        )

    def play(self, between_rounds: Callable[[], None], is_last: bool) -> PlayedGame:
        game, replay = self._game, self._replay
        for seat in range(game.rules.seats):
            if game.outcome() is None:
                self._send_hello(seat)
        while (outcome := game.outcome()) is None:
            between_rounds()
            self._play_round()
        faults = replay.result.faults
        replay.result = GameResult(
            list(outcome.scores), list(outcome.ranks), outcome.reason, faults
        )
        self._tell_all(protocol.game_end(replay.result))
        logs = [occupant.end_game(is_last) for occupant in self._occupants]
        return PlayedGame(replay, summarise_game(replay, game), logs)

    def _send_hello(self, seat: int) -> None:
        replay, record = self._replay, self._replay.seats[seat]
        hello = protocol.hello(
            record.first_id,
            seat,
            record.seed,
            replay.rules,
            replay.clock,
            replay.limits,
            record.params,
        )
        self._listening.append(self._occupants[seat])
        if answer := self._ask(seat, hello):
            _, record.hello_ms, _ = answer
        self._banks[seat] -= replay.clock.overtime(record.hello_ms)

    def _play_round(self) -> None:
        game, replay = self._game, self._replay
        if self._given:
            deck = list(self._given.decks[len(replay.rounds)])
        else:
            deck = deals.deck(self._settings.seed, replay.board, len(replay.rounds) + 1, game.rules)
        round = game.deal(deck)
        record = RoundRecord(round.dealer, deck, [])
        replay.rounds.append(record)
        while (seat := round.due) is not None:
            self._ids[seat] += 1
            request = protocol.request(self._ids[seat], seat, round, self._banks[seat])
            answer = None if seat in game.forfeited else self._ask(seat, request)
            if answer is None:
                if game.outcome() is not None:
                    return
                # The referee plays the first legal action for a seat that has faulted.
                answer = request["legal"][0], 0, None
            action, ms, note = answer
            record.actions.append(Action(seat, request["type"], action))
            if ms or note:
                record.actions[-1].detail = ActionDetail(ms, note)
                self._banks[seat] -= replay.clock.overtime(ms)
            round.apply(action)
        record.scores, record.bags = list(game.scores), list(game.bags)
        self._tell_all(protocol.round_end(round))

    def _ask(self, seat: int, request: Message) -> Answer | None:
        """Return the seat's answer. If the bot faults, record that and return None."""
        try:
            return self._occupants[seat].ask(request, self._banks[seat])
        except BotFault as fault:
            self._forfeit(seat, request, fault)
            return None

    def _tell_all(self, message: Message) -> None:
        for occupant in self._listening:
            occupant.tell(message)

    def _forfeit(self, seat: int, request: Message, fault: BotFault) -> None:
        rounds = self._replay.rounds
        self._replay.result.faults.append(
            Fault(
                seat,
                fault.kind,
                fault.message(request),
                round=len(rounds),
                action=len(rounds[-1].actions) if rounds else 0,
                decision=request["type"],
                request=protocol.encode_line(request).decode().rstrip(),
                reply=fault.reply,
                mend=fault.mend,
            )
        )
        self._listening.remove(self._occupants[seat])
        self._game.forfeit(seat)
