"""The limits that a ladder or tournament sets for its bots: memory, start-up time, upload size."""

import msgspec

from matches.clock import START_SECONDS

MIB = 1024 * 1024
# The values that each limit may have. An upload cannot usefully exceed the limit on its files.
RANGES = {
    "memory_mb": range(64, 65_536 + 1),
    "start_seconds": range(1, 600 + 1),
    "upload_mb": range(1, 256 + 1),
}
LABELS = {"memory_mb": "memory", "start_seconds": "start-up time", "upload_mb": "upload size"}
UNITS = {"memory_mb": "MiB", "start_seconds": "s", "upload_mb": "MiB"}


class LimitsError(ValueError):
    """The limits are not valid."""


class ResourceLimits(msgspec.Struct, frozen=True):
    """The defaults are all that workers of release 0.1 can apply, so they must never change."""

    memory_mb: int = 512
    # The time that a new process has to answer its first `hello`.
    start_seconds: int = START_SECONDS
    upload_mb: int = 64

    def __post_init__(self) -> None:
        for name, value in self.to_dict().items():
            allowed = RANGES[name]
            if type(value) is not int or value not in allowed:
                raise LimitsError(
                    f"The limit on {LABELS[name]} must be a whole number from {allowed[0]} to "
                    f"{allowed[-1]:,} {UNITS[name]}."
                )

    @classmethod
    def from_dict(cls, values: object) -> "ResourceLimits":
        if not isinstance(values, dict) or values.keys() - RANGES.keys():
            raise LimitsError(
                "The limits must be an object with only memory_mb, start_seconds and upload_mb."
            )
        return cls(**values)

    def to_dict(self) -> dict[str, int]:
        return msgspec.structs.asdict(self)

    @property
    def upload_bytes(self) -> int:
        return self.upload_mb * MIB

    @property
    def is_default(self) -> bool:
        return self == DEFAULT_LIMITS

    def describe(self) -> str:
        return (
            f"{self.memory_mb:,} MiB of memory, {self.start_seconds} s to start, "
            f"and an upload of up to {self.upload_mb} MiB"
        )

    def to_flags(self) -> str:
        """Return the options that give a local command these limits."""
        changed = self.to_dict().items() - DEFAULT_LIMITS.to_dict().items()
        return " ".join(f"--{name.replace('_', '-')} {value}" for name, value in sorted(changed))

    def raised_to(self, other: "ResourceLimits") -> "ResourceLimits":
        """Return the higher of the two values for each limit."""
        return ResourceLimits(*map(max, self.to_dict().values(), other.to_dict().values()))


DEFAULT_LIMITS = ResourceLimits()
