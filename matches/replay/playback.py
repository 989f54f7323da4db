"""Playing a replay again, and checking all that it says."""

from collections import deque
from collections.abc import Iterator

from matches import deals
from matches.faults import FAULT_PHRASES
from matches.replay.schema import Action, Fault, Replay, ReplayError, RoundRecord
from matches.seating import SeatingError, seating, tables
from spades import Game, IllegalAction, Round


class Playback:
    """Goes through a replay under the rules, and raises ReplayError where the two part.

    Iterating gives each Action and Fault just before it takes effect on `game`, and each
    RoundRecord once it has been played out and scored. `banks` is each seat's time left.
    """

    def __init__(self, replay: Replay) -> None:
        rules = replay.rules
        if replay.sides != [list(side) for side in rules.sides] or len(replay.seats) != rules.seats:
            raise ReplayError("Its seats and sides are not those of its rules.")
        first_dealer = replay.rounds[0].dealer if replay.rounds else 0
        if first_dealer >= rules.seats:
            raise ReplayError(f"Round 1: there is no seat {first_dealer} to deal.")
        self.replay = replay
        self.game = Game(rules, first_dealer)
        self.banks = [
            replay.clock.bank_ms - replay.clock.overtime(seat.hello_ms) for seat in replay.seats
        ]
        self._faults = deque(replay.result.faults)

    def __iter__(self) -> Iterator[Action | Fault | RoundRecord]:
        yield from self._faults_at(0, 0)
        for number, record in enumerate(self.replay.rounds, 1):
            yield from self._round(number, record)
        self._check_result()

    def run(self) -> None:
        """Play the replay to its end, making every check."""
        for _ in self:
            pass

    def _round(self, number: int, record: RoundRecord) -> Iterator[Action | Fault | RoundRecord]:
        game = self.game
        try:
            round = game.deal(record.deck)
        except IllegalAction as error:
            raise ReplayError(f"Round {number} cannot be dealt. {error}") from None
        if record.dealer != round.dealer:
            raise ReplayError(f"Round {number}: seat {round.dealer} deals, not {record.dealer}.")
        for done, action in enumerate(record.actions):
            if self._faults:
                yield from self._faults_at(number, done)
            try:
                self._check_turn(round, action)
                yield action
                # Only a fault ends a game in mid-round, and asking the game is much slower.
                (game if game.forfeited else round).apply(action.action)
                if action.detail:
                    self._charge(action)
            except IllegalAction as error:
                raise ReplayError(f"Round {number}, action {done + 1}: {error}") from None
        yield from self._faults_at(number, len(record.actions))
        scored = (list(game.scores), list(game.bags)) if round.is_over else (None, None)
        if not round.is_over and game.outcome() is None:
            raise ReplayError(f"Round {number} stops before its last trick, though no bot failed.")
        if (record.scores, record.bags) != scored:
            raise ReplayError(
                f"Round {number}: the rules give scores {scored[0]} and bags {scored[1]}, "
                f"not {_brief(record.scores)} and {_brief(record.bags)}."
            )
        if round.is_over:
            yield record

    def _check_turn(self, round: Round, action: Action) -> None:
        if round.due is None:
            raise IllegalAction("The round is over.")
        if action.seat != round.due or action.type != round.decision:
            raise IllegalAction(
                f"It is seat {round.due}'s turn to {round.decision!r}, "
                f"not seat {action.seat}'s to {action.type!r}."
            )
        if action.seat in self.game.forfeited and action.action != round.legal_actions()[0]:
            raise IllegalAction("A seat that has faulted takes the first legal action.")

    def _charge(self, action: Action) -> None:
        self.banks[action.seat] -= self.replay.clock.overtime(action.ms)
        if self.banks[action.seat] < 0:
            raise IllegalAction(f"Seat {action.seat} has overdrawn its bank without a timeout.")

    def _faults_at(self, number: int, done: int) -> Iterator[Fault]:
        game = self.game
        while self._faults and (self._faults[0].round, self._faults[0].action) == (number, done):
            fault = self._faults.popleft()
            due = (game.round.due, game.round.decision) if number else (fault.seat, "hello")
            if fault.kind not in FAULT_PHRASES:
                raise ReplayError(f"There is no fault of the kind {fault.kind!r}.")
            if (fault.seat, fault.decision) != due or fault.seat >= game.rules.seats:
                raise ReplayError(f"Seat {fault.seat}'s fault falls where it was not asked that.")
            yield fault
            try:
                game.forfeit(fault.seat)
            except IllegalAction as error:
                raise ReplayError(f"Seat {fault.seat}'s fault cannot stand. {error}") from None

    def _check_result(self) -> None:
        outcome, result = self.game.outcome(), self.replay.result
        if self._faults:
            raise ReplayError(f"Seat {self._faults[0].seat}'s fault falls outside the game.")
        if outcome is None:
            raise ReplayError("It stops before the game is over.")
        for name, by_rules, stated in (
            ("scores", list(outcome.scores), result.scores),
            ("ranks", list(outcome.ranks), result.ranks),
            ("reason", outcome.reason, result.reason),
        ):
            if stated != by_rules:
                raise ReplayError(
                    f"Its result has the {name} {_brief(stated)}, but the rules give {by_rules!r}."
                )


def verify(replay: Replay) -> Game:
    """Check the seed, seating, decks, actions, clock, scores and result. Gives the game."""
    playback = Playback(replay)
    _check_seating(replay)
    _check_deals(replay)
    playback.run()
    return playback.game


def _check_seating(replay: Replay) -> None:
    if replay.table not in tables(replay.rules):
        raise ReplayError(f"These rules have no table {replay.table}.")
    try:
        due = seating(replay.rules, len(set(replay.seating)), replay.board, replay.table)
    except SeatingError:
        due = None
    if replay.seating != due:
        raise ReplayError(
            f"Its bots do not sit as they must at board {replay.board}, table {replay.table}."
        )


def _check_deals(replay: Replay) -> None:
    seed, board, rules = replay.match.seed, replay.board, replay.rules
    if deals.seed_hash(seed) != replay.match.seed_hash:
        raise ReplayError("Its seed does not have the hash that the match published.")
    for number, seat in enumerate(replay.seats):
        if seat.seed != deals.bot_seed(seed, board, number):
            raise ReplayError(f"Seat {number}'s own seed does not follow from the match's.")
    if replay.rounds and replay.rounds[0].dealer != deals.first_dealer(seed, board, rules):
        raise ReplayError("Its first dealer is not the one that its seed gives.")
    for number, record in enumerate(replay.rounds, 1):
        if record.deck != deals.deck(seed, board, number, rules):
            raise ReplayError(f"Round {number}: the deck is not the one that its seed gives.")


def _brief(value: object) -> str:
    return repr(value)[:80]
