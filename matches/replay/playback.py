"""Plays a replay through the engine, and checks everything that it records."""

from collections import deque
from collections.abc import Iterator
from typing import cast

from matches import deals
from matches.faults import FAULT_PHRASES
from matches.replay.schema import Action, Fault, Replay, ReplayError, RoundRecord
from matches.seating import SeatingError, seating, tables
from spades import Card, Game, IllegalAction, Round


class Playback:
    """Plays a replay through the engine, and raises ReplayError where it breaks the rules.

    Iterating yields each Action and Fault just before it takes effect on `game`, and each
    RoundRecord once it has been played and scored. `banks` is the time left in each seat's bank.
    """

    def __init__(self, replay: Replay) -> None:
        rules = replay.rules
        if replay.sides != [list(side) for side in rules.sides] or len(replay.seats) != rules.seats:
            raise ReplayError("The replay's seats and sides do not match its rules.")
        first_dealer = replay.rounds[0].dealer if replay.rounds else 0
        if first_dealer >= rules.seats:
            raise ReplayError(f"Round 1: the dealer is wrong. There is no seat {first_dealer}.")
        self.replay = replay
        self.game = Game(rules, first_dealer)
        self.banks = [
            replay.clock.bank_ms - replay.clock.overtime(seat.hello_ms) for seat in replay.seats
        ]
        self._faults = deque(replay.result.faults)

    def __iter__(self) -> Iterator[Action | Fault | RoundRecord]:
        return self._play_game(card_by_card=True)

    def run(self) -> None:
        """Make the same checks as iterating does, but play each round's cards in one call.

        That takes half the time, which matters because the site verifies every game.
        """
        try:
            deque(self._play_game(card_by_card=bool(self._faults)), maxlen=0)
        except ReplayError:
            # Going card by card raises an error that names the first wrong action.
            deque(Playback(self.replay), maxlen=0)
            raise

    def _play_game(self, card_by_card: bool) -> Iterator[Action | Fault | RoundRecord]:
        yield from self._apply_faults(0, 0)
        for number, record in enumerate(self.replay.rounds, 1):
            yield from self._play_round(number, record, card_by_card)
        self._check_result()

    def _play_round(
        self, number: int, record: RoundRecord, card_by_card: bool
    ) -> Iterator[Action | Fault | RoundRecord]:
        game = self.game
        try:
            round = game.deal(record.deck)
        except IllegalAction as error:
            raise ReplayError(f"Round {number} cannot be dealt. {error}") from None
        if record.dealer != round.dealer:
            raise ReplayError(
                f"Round {number}: the dealer must be seat {round.dealer}, not seat {record.dealer}."
            )
        for index, action in enumerate(record.actions):
            if self._faults:
                yield from self._apply_faults(number, index)
            try:
                if not card_by_card and round.decision == "play":
                    self._play_cards(round, record.actions[index:])
                    break
                self._check_turn(round, action)
                yield action
                # Only a fault ends a game during a round, and `Game.apply` is slower.
                (game if game.forfeited else round).apply(action.action)
                if action.detail:
                    self._charge_time(action)
            except IllegalAction as error:
                raise ReplayError(f"Round {number}, action {index + 1}: {error}") from None
        yield from self._apply_faults(number, len(record.actions))
        scored = (list(game.scores), list(game.bags)) if round.is_over else (None, None)
        if not round.is_over and game.outcome() is None:
            raise ReplayError(
                f"Round {number} stops before its last trick, but the game is not over."
            )
        if (record.scores, record.bags) != scored:
            raise ReplayError(
                f"Round {number}: the rules give scores {scored[0]} and bags {scored[1]}, "
                f"not {_shorten(record.scores)} and {_shorten(record.bags)}."
            )
        if round.is_over:
            yield record

    def _play_cards(self, round: Round, actions: list[Action]) -> None:
        cards = [action.action for action in actions if action.type == "play"]
        # The engine refuses a number, as it does anything else that is not in the hand.
        seats = round.play_cards(cast("list[Card]", cards))
        if seats != [action.seat for action in actions]:
            raise IllegalAction("After the bidding, each action must be a card played in turn.")
        for action in actions:
            if action.detail:
                self._charge_time(action)

    def _check_turn(self, round: Round, action: Action) -> None:
        if round.due is None:
            raise IllegalAction("The round is over.")
        if action.seat != round.due or action.type != round.decision:
            raise IllegalAction(
                f"It is seat {round.due}'s turn, with the decision {round.decision!r}, but the "
                f"replay has seat {action.seat} and {action.type!r}."
            )
        if action.seat in self.game.forfeited and action.action != round.legal_actions()[0]:
            raise IllegalAction("A seat that has faulted must take the first legal action.")

    def _charge_time(self, action: Action) -> None:
        self.banks[action.seat] -= self.replay.clock.overtime(action.ms)
        if self.banks[action.seat] < 0:
            raise IllegalAction(f"Seat {action.seat} used more time than its bank had.")

    def _apply_faults(self, number: int, action_count: int) -> Iterator[Fault]:
        """Yield and apply the faults that come after this many actions of this round."""
        game, position = self.game, (number, action_count)
        while self._faults and (self._faults[0].round, self._faults[0].action) == position:
            fault = self._faults.popleft()
            expected = (game.round.due, game.round.decision) if number else (fault.seat, "hello")
            if fault.kind not in FAULT_PHRASES:
                raise ReplayError(f"The kind of fault {fault.kind!r} is unknown.")
            if (fault.seat, fault.decision) != expected or fault.seat >= game.rules.seats:
                raise ReplayError(f"Seat {fault.seat}'s fault is at the wrong decision.")
            yield fault
            try:
                game.forfeit(fault.seat)
            except IllegalAction as error:
                raise ReplayError(f"Seat {fault.seat}'s fault is not valid. {error}") from None

    def _check_result(self) -> None:
        outcome, result = self.game.outcome(), self.replay.result
        if self._faults:
            raise ReplayError(f"Seat {self._faults[0].seat}'s fault is recorded outside the game.")
        if outcome is None:
            raise ReplayError("The replay stops before the game is over.")
        for name, computed, recorded in (
            ("scores", list(outcome.scores), result.scores),
            ("ranks", list(outcome.ranks), result.ranks),
            ("reason", outcome.reason, result.reason),
        ):
            if recorded != computed:
                raise ReplayError(
                    f"The result has the {name} {_shorten(recorded)}, "
                    f"but the rules give {computed!r}."
                )


def verify(replay: Replay, allow_given_deals: bool = False) -> Game:
    """Check the seed, seating, decks, actions, clock, scores and result, and return the game.

    Nothing can show that given deals were shuffled fairly, so by default they are refused.
    """
    if replay.given_deals and not allow_given_deals:
        raise ReplayError("Its deals were chosen by a user, and do not come from its seed.")
    playback = Playback(replay)
    _check_seating(replay)
    _check_deals(replay)
    playback.run()
    return playback.game


def _check_seating(replay: Replay) -> None:
    if replay.table not in tables(replay.rules):
        raise ReplayError(f"These rules have no table {replay.table}.")
    try:
        expected = seating(replay.rules, len(set(replay.seating)), replay.board, replay.table)
    except SeatingError:
        expected = None
    if replay.seating != expected:
        raise ReplayError(
            f"The bots are in the wrong seats for board {replay.board}, table {replay.table}."
        )


def _check_deals(replay: Replay) -> None:
    seed, board, rules = replay.match.seed, replay.board, replay.rules
    if deals.seed_hash(seed) != replay.match.seed_hash:
        raise ReplayError("The replay's seed does not match its seed hash.")
    for number, seat in enumerate(replay.seats):
        if seat.seed != deals.bot_seed(seed, board, number):
            raise ReplayError(f"Seat {number}'s seed is not the one that the match's seed gives.")
    if replay.given_deals:
        return
    if replay.rounds and replay.rounds[0].dealer != deals.first_dealer(seed, board, rules):
        raise ReplayError("The first dealer is not the one that the match's seed gives.")
    for number, record in enumerate(replay.rounds, 1):
        if record.deck != deals.deck(seed, board, number, rules):
            raise ReplayError(f"Round {number}: the deck is not the one that the seed gives.")


def _shorten(value: object) -> str:
    return repr(value)[:80]
