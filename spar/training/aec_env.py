"""A PettingZoo environment, in which the caller plays every seat."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from spades import Game
from spades.encoding import ACTION_COUNT, OBSERVATION_SIZE, decode_action
from spar.training.arguments import (
    RewardKind,
    RulesLike,
    check_render_mode,
    check_reward_kind,
    read_rules,
)
from spar.training.random_game import Bits, RandomGame


def env(
    rules: RulesLike = "classic", *, reward: RewardKind = "points", render_mode: str | None = None
) -> AECEnv[str, Any, Any]:
    """Return a PettingZoo AEC environment. An episode is one game."""
    return OrderEnforcingWrapper(SpadesEnv(rules, reward, render_mode))


class SpadesEnv(AECEnv[str, Any, Any]):
    metadata = {"name": "spades_v0", "render_modes": ["ansi"], "is_parallelizable": False}

    def __init__(self, rules: RulesLike, reward: RewardKind, render_mode: str | None) -> None:
        self.rules = read_rules(rules)
        self.render_mode = check_render_mode(render_mode)
        self.possible_agents = [f"player_{seat}" for seat in range(self.rules.seats)]
        self.action_spaces = {
            agent: spaces.Discrete(ACTION_COUNT) for agent in self.possible_agents
        }
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 1, (OBSERVATION_SIZE,), np.int8),
                action_mask=spaces.Box(0, 1, (ACTION_COUNT,), np.int8),
            )
            for agent in self.possible_agents
        }
        self._reward = check_reward_kind(reward)
        self._random = np.random.default_rng()

    @property
    def game(self) -> Game:
        """The engine's game, which has every hand. Do not change it."""
        return self._table.game

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._random = np.random.default_rng(seed)
        self._table = RandomGame(self.rules, self._reward, self._random)
        self.agents = self.possible_agents.copy()
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {} for agent in self.agents}
        self._select_agent()

    def observe(self, agent: str) -> dict[str, Bits]:
        seat = self.possible_agents.index(agent)
        return {"observation": self._table.observe(seat), "action_mask": self._table.get_mask(seat)}

    def step(self, action: Any) -> None:
        """Act for `agent_selection`. An illegal action raises IllegalAction and changes nothing."""
        agent = self.agent_selection
        if self.terminations[agent]:
            self._was_dead_step(action)
            return
        rewards = self._table.apply(decode_action(action))
        self.rewards = dict(zip(self.agents, rewards, strict=True))
        self._cumulative_rewards[agent] = 0.0
        self._accumulate_rewards()
        self._select_agent()

    def render(self) -> str | None:
        return self._table.describe() if self.render_mode else None

    def close(self) -> None:
        pass

    def _select_agent(self) -> None:
        due = self._table.due
        self.agent_selection = self.agents[due or 0]
        if due is None:
            self.terminations = dict.fromkeys(self.agents, True)
