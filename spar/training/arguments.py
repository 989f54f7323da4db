"""Checks the arguments that the environments have in common."""

from collections.abc import Mapping
from typing import Any, Literal, get_args

from spades import Rules

RulesLike = str | Rules | Mapping[str, Any]
RewardKind = Literal["points", "win"]


def read_rules(rules: RulesLike) -> Rules:
    """Accept a rule set's name, `Rules`, or a dictionary of options."""
    if isinstance(rules, Rules):
        return rules
    return Rules.named(rules) if isinstance(rules, str) else Rules.from_dict(rules)


def check_reward_kind(reward: RewardKind) -> RewardKind:
    if reward not in get_args(RewardKind):
        raise ValueError(f'The reward must be "points" or "win", not {reward!r}.')
    return reward


def check_render_mode(mode: str | None) -> str | None:
    if mode not in (None, "ansi"):
        raise ValueError(f'The render mode must be "ansi" or None, not {mode!r}.')
    return mode
