"""A Gymnasium environment, in which the caller plays one seat and bots play the others."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from matches.in_process import Strategy
from spades import Game, IllegalAction
from spades.encoding import ACTION_COUNT, OBSERVATION_SIZE, decode_action
from spar.training.arguments import (
    RewardKind,
    RulesLike,
    check_render_mode,
    check_reward_kind,
    read_rules,
)
from spar.training.house_bot import HouseBot
from spar.training.random_game import Bits, RandomGame

# The first dealer is random, so all seats are alike.
SEAT = 0
# Forfeiting must be worse than playing on. A game of random actions loses about 12 by points.
FORFEIT_REWARDS = {"points": -100.0, "win": -1.0}


class SeatEnv(gymnasium.Env[Bits, Any]):
    """An episode is one game.

    `opponent` and `partner` are each a house bot's name, or a function from a request to an action.
    Without a `partner`, the opponent plays that seat too.
    """

    # Gymnasium asks for a frame rate even for text.
    metadata = {"render_modes": ["ansi"], "render_fps": 1}

    def __init__(
        self,
        rules: RulesLike = "classic",
        opponent: str | Strategy = "house:counter",
        *,
        partner: str | Strategy | None = None,
        reward: RewardKind = "points",
        render_mode: str | None = None,
    ) -> None:
        self.rules = read_rules(rules)
        self.render_mode = check_render_mode(render_mode)
        self.observation_space = spaces.Box(0, 1, (OBSERVATION_SIZE,), np.int8)
        self.action_space = spaces.Discrete(ACTION_COUNT)
        self._reward = check_reward_kind(reward)
        self._bots = {seat: opponent for seat in range(self.rules.seats) if seat != SEAT}
        if partner is not None:
            if (seat := self.rules.partner_of(SEAT)) is None:
                raise ValueError(f"There is no partner at the table {self.rules.table!r}.")
            self._bots[seat] = partner
        self._players = self._seat_bots()
        self._table: RandomGame | None = None

    @property
    def game(self) -> Game:
        """The engine's game, which has every hand. Do not change it."""
        return self._get_table().game

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Bits, dict[str, Any]]:
        super().reset(seed=seed)
        self._table = RandomGame(self.rules, self._reward, self.np_random)
        self._players = self._seat_bots()
        self._play_other_seats()
        return self._table.observe(SEAT), {"action_mask": self._table.get_mask(SEAT)}

    def step(self, action: int) -> tuple[Bits, float, bool, bool, dict[str, Any]]:
        """Take an action, and let the bots play until it is the caller's turn again.

        An illegal action forfeits the game, and `info["illegal_action"]` says why. It cannot
        raise an error, because Gymnasium allows every action of the action space.
        """
        table = self._get_table()
        if table.due is None:
            raise gymnasium.error.ResetNeeded("The game is over. Call reset() to start another.")
        info: dict[str, Any] = {}
        try:
            reward = table.apply(decode_action(action))[SEAT]
        except IllegalAction as error:
            info["illegal_action"] = str(error)
            reward = FORFEIT_REWARDS[self._reward]
            table.abandon()
        reward += self._play_other_seats()
        info["action_mask"] = table.get_mask(SEAT)
        return table.observe(SEAT), reward, table.due is None, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Return which actions are legal now. MaskablePPO calls a method of this name."""
        return self._get_table().get_mask(SEAT).astype(bool)

    def render(self) -> Any:
        return self._get_table().describe() if self.render_mode else None

    def _get_table(self) -> RandomGame:
        if self._table is None:
            raise gymnasium.error.ResetNeeded("Call reset() to start a game.")
        return self._table

    def _seat_bots(self) -> dict[int, Strategy]:
        """Start the house bots afresh, so that the environment's seed decides their choices."""
        return {
            seat: bot
            if callable(bot)
            else HouseBot(bot, self.rules, int(self.np_random.integers(2**31)))
            for seat, bot in self._bots.items()
        }

    def _play_other_seats(self) -> float:
        table, reward = self._get_table(), 0.0
        while (seat := table.due) not in (SEAT, None):
            answer = self._players[seat](table.game.round.request())
            try:
                reward += table.apply(answer[0] if isinstance(answer, tuple) else answer)[SEAT]
            except IllegalAction as error:
                raise IllegalAction(
                    f"The bot at seat {seat} must return an item of request['legal']. {error}"
                ) from None
        return reward


# `gymnasium.make("spar.training.seat_env:Spades-v0")` imports this module, and then finds the name.
gymnasium.register("Spades-v0", f"{__name__}:{SeatEnv.__name__}")
