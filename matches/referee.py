"""The referee: deals, asks each seat in turn, and writes down what happened."""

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
    logs: list[str]  # per seat, what its bot logged during this game


class Occupant(Protocol):
    """Whatever answers for one place in the lineup, through the games of one table."""

    name: str
    version: int | None

    def begin_game(self) -> int:
        """Get ready, and give the id of the next request."""

    def ask(self, request: Message, bank_ms: int) -> Answer:
        """Raises BotFault. The request is only lent: to keep it or change it, make a copy."""

    def tell(self, message: Message) -> None:
        """Give it a message that wants no reply."""

    def end_game(self, is_last: bool) -> str:
        """Give its log of the game."""


def play_boards(
    terms: MatchSettings,
    players: Sequence[RunnableBot],
    boards: range,
    sandbox: Sandbox,
    should_stop: Callable[[], bool] = lambda: False,
) -> Generator[PlayedGame, None, None]:
    """Play each board at every table, a table at a time. Give one player per side or per seat.

    Raises Stopped soon after `should_stop()`, and SandboxError when the host fails.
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
    """Play each board at one table, which has processes of its own."""
    check_stop = make_stop_check(should_stop)

    def while_thinking(thinker: BotConnection) -> None:
        check_stop()
        for connection in connections:
            if connection is not thinker:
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
    """Runs one game. `occupants` and `lineup` are in the lineup's order, not the seats'."""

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
        self._terms = terms
        self._occupants = [occupants[place] for place in places]
        self._ask: list[Callable[[Message, int], Answer]] = [each.ask for each in self._occupants]
        self._game = Game(rules, deals.first_dealer(seed, board, rules))
        self._banks = [terms.clock.bank_ms] * rules.seats
        self._ids = [occupant.begin_game() for occupant in self._occupants]
        self._listening: list[Occupant] = []
        seats = [
            Seat(
                name=occupant.name,
                bot=lineup[places[seat]],
                seed=deals.bot_seed(seed, board, seat),
                version=occupant.version,
                first_id=self._ids[seat],
            )
            for seat, occupant in enumerate(self._occupants)
        ]
        self._replay = Replay(
            rules=rules,
            board=board,
            table=table,
            match=MatchSeed(seed, deals.seed_hash(seed)),
            clock=terms.clock,
            limits=BotLimits(terms.limits.memory_mb, terms.limits.cores),
            sides=[list(side) for side in rules.sides],
            seats=seats,
            rounds=[],
            result=GameResult([], [], "", []),
        )

    def play(self, between_rounds: Callable[[], None], is_last: bool) -> PlayedGame:
        game, replay = self._game, self._replay
        for seat in range(game.rules.seats):
            if game.outcome() is None:
                self._greet(seat)
        while (outcome := game.outcome()) is None:
            between_rounds()
            self._play_round()
        faults = replay.result.faults
        replay.result = GameResult(
            list(outcome.scores), list(outcome.ranks), outcome.reason, faults
        )
        self._announce(protocol.game_end(replay.result))
        logs = [occupant.end_game(is_last) for occupant in self._occupants]
        return PlayedGame(replay, summarise_game(replay, game), logs)

    def _greet(self, seat: int) -> None:
        replay, record = self._replay, self._replay.seats[seat]
        hello = protocol.hello(
            record.first_id, seat, record.seed, replay.rules, replay.clock, replay.limits
        )
        self._listening.append(self._occupants[seat])
        try:
            _, record.hello_ms, _ = self._occupants[seat].ask(hello, self._banks[seat])
        except BotFault as fault:
            self._forfeit(seat, hello, fault)
        self._banks[seat] -= replay.clock.overtime(record.hello_ms)

    def _play_round(self) -> None:
        game, replay = self._game, self._replay
        ids, banks, ask = self._ids, self._banks, self._ask
        deck = deals.deck(self._terms.seed, replay.board, len(replay.rounds) + 1, game.rules)
        round = game.deal(deck)
        record = RoundRecord(round.dealer, deck, [])
        replay.rounds.append(record)
        actions = record.actions
        while (seat := round.due) is not None:
            ids[seat] = id = ids[seat] + 1
            request = protocol.request(id, seat, round, bank_ms := banks[seat])
            try:
                action, ms, note = ask[seat](request, bank_ms)
            except BotFault as fault:
                self._forfeit(seat, request, fault)
                if game.outcome() is not None:
                    return
                action, ms, note = _first_legal(request, bank_ms)
            actions.append(Action(seat, request["type"], action))
            if ms or note:
                actions[-1].detail = ActionDetail(ms, note)
                banks[seat] -= replay.clock.overtime(ms)
            round.apply(action)
        record.scores, record.bags = list(game.scores), list(game.bags)
        self._announce(protocol.round_end(round))

    def _announce(self, message: Message) -> None:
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
        self._ask[seat] = _first_legal
        self._game.forfeit(seat)


def _first_legal(request: Message, bank_ms: int) -> Answer:
    """How the referee plays for a seat that has faulted."""
    return request["legal"][0], 0, None
