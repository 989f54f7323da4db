"""An environment that steps many tables at once, in which the caller plays every seat."""

import operator

import numpy as np
from numpy.typing import ArrayLike

from spades import ORDER, IllegalAction
from spades.batch import BatchRounds, Booleans, Integers
from spades.encoding import ACTION_COUNT, ACTIONS, CARD_COUNT
from spar.training.arguments import RewardKind, RulesLike, check_reward_kind, read_rules
from spar.training.batch_encoding import Bits, encode_masks, encode_observations
from spar.training.rewards import Rewards, reward_points, reward_win


class BatchEnv:
    """`n` tables, each with one game. A table whose game is over starts another at once.

    Every array has one row for each table, and is the caller's to keep or change.
    """

    def __init__(
        self,
        n: int,
        rules: RulesLike = "classic",
        seed: int | None = None,
        *,
        reward: RewardKind = "points",
    ) -> None:
        self.n = operator.index(n)
        if self.n < 1:
            raise ValueError(f"The number of tables must be at least 1, not {n}.")
        self.rules = read_rules(rules)
        # Whether the last step ended a round. `done` says whether it also ended the game.
        self.round_done: Booleans = np.zeros(self.n, bool)
        self._reward = check_reward_kind(reward)
        self._random = np.random.default_rng(seed)
        self._rounds = BatchRounds(self.rules, self.n)
        self._deck = np.array([ORDER[card] for card in self.rules.deck])
        self._side_of = [self.rules.side_of(seat) for seat in range(self.rules.seats)]
        self._legal: tuple[Integers, Integers] | None = None

    @property
    def seat(self) -> Integers:
        """The seat whose turn it is. The last observation and mask are that seat's."""
        return self._rounds.seat.copy()

    @property
    def dealer(self) -> Integers:
        return self._rounds.dealer.copy()

    @property
    def decks(self) -> Integers:
        """The current round's deck, top card first. A card is the index of its action."""
        return self._rounds.decks.copy()

    def reset(self, seed: int | None = None) -> tuple[Bits, Bits]:
        """Start a new game at every table, and return the observations and the masks."""
        if seed is not None:
            self._random = np.random.default_rng(seed)
        self.round_done = np.zeros(self.n, bool)
        self._begin_games(tables := np.arange(self.n))
        self._deal(tables)
        return self._observe()

    def step(self, actions: ArrayLike) -> tuple[Bits, Bits, Rewards, Booleans]:
        """Take one action at each table. Return the observations, masks, rewards and `done`.

        The rewards have a column for each seat. An illegal action raises IllegalAction, and no
        table changes.
        """
        finished = self._rounds.apply(self._check(actions))
        reward = np.zeros((self.n, self.rules.seats), np.float32)
        done, self.round_done = np.zeros((2, self.n), bool)
        if len(finished):
            self.round_done[finished] = True
            by_side, done[finished] = self._score(finished)
            reward[finished] = by_side[self._side_of].T
            self._begin_games(np.flatnonzero(done))
            self._deal(finished)
        return *self._observe(), reward, done

    def _observe(self) -> tuple[Bits, Bits]:
        self._legal = self._rounds.list_legal_actions()
        return encode_observations(self._rounds), encode_masks(*self._legal)

    def _check(self, given: ArrayLike) -> Integers:
        if self._legal is None:
            raise RuntimeError("Call reset() before step().")
        actions = np.asarray(given)
        if actions.shape != (self.n,) or actions.dtype.kind not in "iu":
            raise ValueError(
                f"The actions must be {self.n} integers, one for each table, but they have the "
                f"shape {actions.shape} and the type {actions.dtype}."
            )
        actions = actions.astype(np.int64)
        cards, others = self._legal
        bits = np.where(actions < CARD_COUNT, cards >> actions, others >> actions - CARD_COUNT)
        is_legal = (bits & 1 == 1) & (actions >= 0) & (actions < ACTION_COUNT)
        if not is_legal.all():
            table = int(is_legal.argmin())
            legal = np.flatnonzero(encode_masks(cards, others)[table])
            choices = ", ".join(f"{index} ({ACTIONS[index]!r})" for index in legal)
            raise IllegalAction(
                f"The action {actions[table]} is not legal at table {table}. "
                f"Its mask allows {choices}."
            )
        return actions

    def _score(self, tables: Integers) -> tuple[Rewards, Booleans]:
        """Score the finished rounds. Return each side's reward, and whether the game is over."""
        rounds, rules = self._rounds, self.rules
        worth = rounds.score(tables)
        highest = rounds.scores[:, tables].max(axis=0)
        is_first = rounds.scores[:, tables] == highest
        has_winner = (highest >= rules.target) & (is_first.sum(axis=0) == 1)
        is_over = has_winner | (rounds.number[tables] >= rules.max_rounds)
        reward = reward_win(is_first & is_over) if self._reward == "win" else reward_points(worth)
        return reward, is_over

    def _begin_games(self, tables: Integers) -> None:
        rounds = self._rounds
        rounds.scores[:, tables] = rounds.bags[:, tables] = rounds.number[tables] = 0
        rounds.dealer[tables] = self._random.integers(self.rules.seats, size=len(tables))

    def _deal(self, tables: Integers) -> None:
        rounds = self._rounds
        rounds.number[tables] += 1
        rounds.dealer[tables] = (rounds.dealer[tables] + 1) % self.rules.seats
        rounds.deal(tables, self._random.permuted(np.tile(self._deck, (len(tables), 1)), axis=1))
