"""The options that several commands share."""

import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Final, Literal

import typer

from spar.errors import UsageError
from spar.platforms import warn_if_unsandboxed

if TYPE_CHECKING:
    from matches.settings import MatchSettings

DEFAULT_BOARDS, MAX_BOARDS = 10, 1_000_000
# For an author's own bots. An arena or a worker never runs without a sandbox by default.
DEFAULT_SANDBOX: Final = "bubblewrap" if sys.platform == "linux" else "none"
BOT_HELP = (
    "A source file, a folder, an archive, or a house bot such as house:rulebook. "
    "To set parameters, add @name=value,name=value."
)


def _refuse_nan(number: float) -> float:
    # It passes every test of a range.
    if math.isnan(number):
        raise typer.BadParameter("It must be a number.")
    return number


Entries = Annotated[
    list[str] | None,
    typer.Option(
        "--entry",
        metavar="FILE",
        help="The file that starts a bot which has several programs. For several such bots, "
        "repeat this option in the same order.",
    ),
]
RuleSet = Annotated[
    str | None,
    typer.Option(
        "--rules",
        metavar="NAME",
        help="The rule set: classic (the default), blind-nil, team-bid, jokers, solo, three "
        "or two.",
    ),
]
RuleOptions = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="OPTION=VALUE",
        help="Change one rule, such as target=200. You can repeat this option.",
    ),
]
Seed = Annotated[
    str | None,
    typer.Option(
        "--seed", metavar="TEXT", help="The seed for shuffling. The same seed gives the same deals."
    ),
]
Deals = Annotated[
    Path | None,
    typer.Option(
        "--deals",
        metavar="FILE",
        exists=True,
        dir_okay=False,
        help="Play the deals in this text file, which has a hand on each line. Each deal is a "
        "board of one round.",
    ),
]
MoveMs = Annotated[
    int | None,
    typer.Option(
        "--move-ms",
        metavar="N",
        help="The free time for each decision, in milliseconds.  [default: 50]",
    ),
]
BankMs = Annotated[
    int | None,
    typer.Option(
        "--bank-ms",
        metavar="N",
        help="The extra time that a seat may use in a game, in milliseconds.  [default: 5000]",
    ),
]
MemoryMb = Annotated[
    int | None,
    typer.Option(
        "--memory-mb", metavar="N", help="The memory that a seat may use, in MiB.  [default: 512]"
    ),
]
StartSeconds = Annotated[
    int | None,
    typer.Option(
        "--start-seconds",
        metavar="N",
        help="The time that a bot may take to start, in seconds.  [default: 10]",
    ),
]
UploadMb = Annotated[
    int | None,
    typer.Option(
        "--upload-mb", metavar="N", help="The largest size of a packed bot, in MiB.  [default: 64]"
    ),
]
SandboxName = Annotated[
    Literal["bubblewrap", "docker", "none"],
    typer.Option(
        "--sandbox",
        callback=warn_if_unsandboxed,
        metavar="NAME",
        help="The sandbox for bots: bubblewrap, docker or none. Use none only for bots that you "
        "trust.",
    ),
]
Cores = Annotated[
    int | None,
    typer.Option(
        "--cores",
        min=1,
        max=1024,
        metavar="N",
        help="How many games to play at the same time.  [default: one per core]",
    ),
]
Replays = Annotated[
    Path | None,
    typer.Option(
        "--replays", metavar="DIR", file_okay=False, help="Save each game's replay in this folder."
    ),
]
Logs = Annotated[
    Path | None,
    typer.Option(
        "--logs", metavar="DIR", file_okay=False, help="Save what the bots print in this folder."
    ),
]
ReviewCores = Annotated[
    int | None,
    typer.Option(
        "--cores",
        min=1,
        max=1024,
        metavar="N",
        help="How many rounds to review at the same time.  [default: one per core]",
    ),
]
Effort = Annotated[
    float,
    typer.Option(
        "--effort",
        min=0.01,
        max=100,
        callback=_refuse_nan,
        metavar="X",
        help="Multiplies the sampled deals. Four times the effort halves the uncertainty.",
    ),
]
ComputeReviews = Annotated[
    bool,
    typer.Option(
        "--review",
        help="First review the games, as spar review does. Saved reviews are always shown.",
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def make_match_settings(
    rules: str | None,
    options: list[str] | None,
    seed: str | None,
    move_ms: int | None,
    bank_ms: int | None,
    memory_mb: int | None = None,
    start_seconds: int | None = None,
    upload_mb: int | None = None,
    deals: Path | None = None,
) -> "MatchSettings":
    """Convert the shared options to match settings. Without a seed, choose one at random."""
    from dataclasses import replace

    from matches.clock import Clock
    from matches.deals import new_seed
    from matches.resource_limits import ResourceLimits
    from matches.settings import MatchSettings
    from spades import Rules

    try:
        (seed or "").encode()
    except UnicodeEncodeError:
        raise UsageError("The seed must be UTF-8 text.") from None
    times = {"move_ms": move_ms, "bank_ms": bank_ms}
    limits = {"memory_mb": memory_mb, "start_seconds": start_seconds, "upload_mb": upload_mb}
    base_rules = Rules.named("classic" if rules is None else rules)
    if deals:
        base_rules = base_rules.with_options(["max_rounds=1"])
    settings = MatchSettings.create(
        base_rules.with_options(options or []),
        Clock(**{name: ms for name, ms in times.items() if ms is not None}),
        new_seed() if seed is None else seed,
        ResourceLimits(**{name: value for name, value in limits.items() if value is not None}),
    )
    if deals:
        from spar.deals_file import read_given_boards

        return replace(settings, given_boards=read_given_boards(deals, settings.rules))
    return settings


def count_boards(boards: int | None, default: int, settings: "MatchSettings") -> int:
    """Return how many boards to play. With `--deals`, the file's are the default and the limit."""
    given = len(settings.given_boards)
    if given and boards and boards > given:
        raise UsageError(
            f"You asked for {boards:,} boards, but the file of deals has only enough for "
            f"{given:,}. Add deals, or ask for fewer boards."
        )
    return boards or given or default


def create_folder(folder: Path | None) -> Path | None:
    """Create an output folder now, so that a bad path fails before any game is played."""
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
    return folder
