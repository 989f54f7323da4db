"""The settings of a match, and the bots that play it."""

from dataclasses import dataclass, field

from matches.clock import Clock
from matches.deals import GivenBoard
from matches.params import Params
from matches.resource_limits import DEFAULT_LIMITS, ResourceLimits
from sandbox import Limits, Program
from spades import Rules


@dataclass(frozen=True)
class MatchSettings:
    rules: Rules
    clock: Clock
    seed: str
    limits: Limits = field(default_factory=Limits)
    start_seconds: int = DEFAULT_LIMITS.start_seconds
    # Only a command that loads a bot applies this. A worker is given bots that have met it.
    upload_mb: int = DEFAULT_LIMITS.upload_mb
    # The deals of the first boards, from `--deals`. Any later boards are dealt from the seed.
    given_boards: tuple[GivenBoard, ...] = ()

    @classmethod
    def create(
        cls, rules: Rules, clock: Clock, seed: str, limits: ResourceLimits
    ) -> "MatchSettings":
        sandbox_limits = Limits(memory_mb=limits.memory_mb)
        return cls(rules, clock, seed, sandbox_limits, limits.start_seconds, limits.upload_mb)

    @property
    def resource_limits(self) -> ResourceLimits:
        return ResourceLimits(self.limits.memory_mb, self.start_seconds, self.upload_mb)


@dataclass(frozen=True)
class RunnableBot:
    """A bot that is ready to run. `version` is its number on the site, and `hello` has `params`."""

    name: str
    program: Program
    version: int | None = None
    params: Params = field(default_factory=dict, hash=False)


# Names from release 0.1, kept for programs that use them.
Terms = MatchSettings
Player = RunnableBot
