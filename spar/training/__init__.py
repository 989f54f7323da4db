"""Environments for training a model. docs/training.md is their guide.

Each name is imported when it is first used, so that `BatchEnv` and `spar dataset` work with NumPy
alone.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spar.training.aec_env import env
    from spar.training.batch_env import BatchEnv
    from spar.training.house_bot import HouseBot
    from spar.training.seat_env import SeatEnv

__all__ = ["BatchEnv", "HouseBot", "SeatEnv", "env"]

_MODULES = {
    "BatchEnv": "spar.training.batch_env",
    "HouseBot": "spar.training.house_bot",
    "SeatEnv": "spar.training.seat_env",
    "env": "spar.training.aec_env",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        return getattr(import_module(_MODULES[name]), name)
    except ModuleNotFoundError as error:
        if error.name not in ("gymnasium", "numpy", "pettingzoo"):
            raise
        from spar.extras import describe_missing_extra

        raise ModuleNotFoundError(describe_missing_extra("training"), name=error.name) from None
