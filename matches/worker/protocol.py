"""The messages of the job API. The names of their fields are the protocol: do not rename them."""

from typing import Annotated, Any, get_args

from msgspec import Meta, Raw, Struct, field

from matches.clock import Clock
from matches.packages.dependencies.settings import PackageSettings
from matches.resource_limits import DEFAULT_LIMITS, ResourceLimits

Word = Annotated[str, Meta(max_length=40, pattern=r"\A[^\s\x00]*\Z")]
Text = Annotated[str, Meta(max_length=4000, pattern=r"\A[^\x00]*\Z")]
Digest = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]

# What a worker knows if it does not say. Never add to this: such workers are of release 0.1.
ORIGINAL_JOB_KINDS = ("build", "check", "play")
# A worker states this kind only if it has NumPy.
REVIEW_JOB = "review"
# What workers can do beyond release 0.1 in those jobs. An older worker ignores a field of a spec
# that it does not know, so a job that depends on one must need its feature.
LIMITS_FEATURE = "limits"
PACKAGES_FEATURE = "packages"
LAYOUTS_FEATURE = "layouts"
PARAMS_FEATURE = "parameters"
ENCODING_FEATURE = "model-encodings"  # Its engine has `spades.encoding`.
BATCH_FEATURE = "batched-rounds"  # Its engine has `spades.batch`, and it provides NumPy for that.
FEATURES = (
    LIMITS_FEATURE,
    PACKAGES_FEATURE,
    LAYOUTS_FEATURE,
    PARAMS_FEATURE,
    ENCODING_FEATURE,
    BATCH_FEATURE,
)


def describe_environment(toolchain: str, system: str, cpu_features: str | None = None) -> str:
    """Name an environment. A bot that runs on one worker runs on all with the same environment."""
    name = f"{toolchain} on {system}"
    return name if cpu_features is None else f"{name}, CPU features {cpu_features}"


class WorkerInfo(Struct):
    """A worker's description of itself. If `sandbox` is empty, it is given only house bots."""

    name: Annotated[str, Meta(pattern=r"\A[\w.-]{1,100}\Z")]
    toolchains: dict[Word, Text]
    machine: Word
    sandbox: Word
    guards: dict[Text, Text]
    # A problem for the operator to fix, such as a broken sandbox or a full disk.
    problem: Text = field(name="trouble")
    slots: Annotated[int, Meta(ge=1, le=1024)]
    # The Celery queue that only this worker reads. Older workers read only the shared queue.
    queue: Annotated[str, Meta(pattern=r"\A(spar-[0-9a-f]{16})?\Z")] = ""
    # The kinds of job that it can run. It is given no others.
    kinds: list[Word] = field(default_factory=lambda: list(ORIGINAL_JOB_KINDS))
    # The processor, distribution and C library inside its sandbox. Older workers state none, and
    # can run a bot only as the site stores it.
    system: Text = ""
    cpu_features: Text = ""
    features: list[Word] = field(default_factory=list)

    def get_environment(self, language: str, *, with_cpu_features: bool = False) -> str:
        return describe_environment(
            self.toolchains.get(language, ""),
            self.system or self.machine,
            self.cpu_features if with_cpu_features else None,
        )


class ClaimRequest(Struct):
    worker: WorkerInfo
    uploads_only: bool = False


class BuildJobSpec(Struct, tag="build"):
    """Builds an upload. The result is a line of `BuildReport` and, on success, the package."""

    source: Digest
    # None from a site of release 0.1, for which a bot's Python requirements are ignored.
    packages: PackageSettings | None = None


class PackageOrigin(Struct):
    """What a worker needs to know if a package may not run in its environment."""

    language: str
    # Where the package is known to run. It is empty if an older worker built it.
    environment: str
    # None if the bot has no build step, or if its source has been deleted.
    source: Digest | None
    # Rules that the bot accepts and limits that suit it, for trying whether it starts.
    rules: dict[str, Any]
    limits: ResourceLimits = DEFAULT_LIMITS


class CheckJobSpec(Struct, tag="check"):
    """Checks a built bot. The result is a `Checklist`."""

    package: Digest
    rules: dict[str, Any]
    clock: Clock
    origin: PackageOrigin | None = None
    limits: ResourceLimits = DEFAULT_LIMITS


class PackagedBot(Struct):
    name: str
    package: Digest
    origin: PackageOrigin | None = None


class PlayJobSpec(Struct, tag="play"):
    """Plays some boards of a match. The result has one line of `GameReport` for each game."""

    entrants: list[PackagedBot]
    rules: dict[str, Any]
    clock: Clock
    seed: str
    first_board: int
    last_board: int
    limits: ResourceLimits = DEFAULT_LIMITS


class TableJobSpec(Struct, tag="table"):
    """Runs the bots of a live table. It has no result: see `matches.tables.messages`."""

    # For each seat its bot, or None for a person or a bot that has been replaced.
    bots: list[PackagedBot | None]
    stand_in: PackagedBot | None
    rules: dict[str, Any]
    clock: Clock
    limits: ResourceLimits
    seed: str
    board: int
    last_round: int | None


class ReviewJobSpec(Struct, tag=REVIEW_JOB):
    """Reviews one round of a game, counted from 1. The result is a `RoundReview`."""

    replay: Raw
    round: int
    effort: float


JobSpec = BuildJobSpec | CheckJobSpec | PlayJobSpec | TableJobSpec | ReviewJobSpec
# A kind of job has the same name as its spec's tag and as its handler on the site.
JOB_KINDS = tuple(str(spec.__struct_config__.tag) for spec in get_args(JobSpec))


class JobAssignment(Struct):
    """The answer to a claim: one attempt at a job, which the worker holds under a lease."""

    job: int
    attempt: int
    lease_seconds: float
    house_only: bool
    spec: JobSpec = field(name="order")


class BuildReport(Struct):
    ok: bool
    log: str
    # A compiled bot is sure to run only in the environment that built it.
    compiled: bool
    environment: Text = ""
    # The Python packages that the bot runs with, such as "numpy==2.2.1".
    pins: list[Text] = field(default_factory=list)


class DeclineReport(Struct):
    """Says that one of a job's bots cannot be built or started in the worker's environment."""

    package: Digest
    log: str


class GameReport(Struct):
    replay: Raw
    # One log for each seat.
    logs: list[str]
