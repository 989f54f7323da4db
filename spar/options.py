"""The options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from spar.errors import WrongCall

if TYPE_CHECKING:
    from matches.settings import MatchSettings

MOST_BOARDS = 1_000_000

RuleSet = Annotated[
    str | None,
    typer.Option(
        "--rules",
        metavar="NAME",
        help="classic (the default), blind-nil, team-bid, jokers, solo, three or two.",
    ),
]
RuleOptions = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="OPTION=VALUE", help="Change one rule, such as target=200. Repeatable."
    ),
]
Seed = Annotated[
    str | None,
    typer.Option("--seed", metavar="TEXT", help="The same seed deals the same cards."),
]
MoveMs = Annotated[
    int | None,
    typer.Option("--move-ms", metavar="N", help="Free time for each decision (default 50)."),
]
BankMs = Annotated[
    int | None,
    typer.Option("--bank-ms", metavar="N", help="A seat's time bank for a game (default 5000)."),
]
SandboxName = Annotated[
    Literal["bubblewrap", "docker", "none"],
    typer.Option("--sandbox", help="What runs the bots. `none` is for bots that you trust."),
]
Cores = Annotated[
    int | None,
    typer.Option(
        "--cores", min=1, max=1024, metavar="N", help="Tables at a time (default: one per core)."
    ),
]
Replays = Annotated[
    Path | None,
    typer.Option("--replays", metavar="DIR", file_okay=False, help="Write each replay here."),
]
Logs = Annotated[
    Path | None,
    typer.Option(
        "--logs", metavar="DIR", file_okay=False, help="Write what each seat printed here."
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document, and nothing else.")]


def terms_from(
    rules: str | None,
    options: list[str] | None,
    seed: str | None,
    move_ms: int | None,
    bank_ms: int | None,
) -> "MatchSettings":
    """The terms that the shared options ask for. Without a seed, a new one is drawn."""
    from matches.clock import Clock
    from matches.deals import new_seed
    from matches.settings import MatchSettings
    from spades import Rules

    try:
        (seed or "").encode()
    except UnicodeEncodeError:
        raise WrongCall("The seed must be UTF-8 text.") from None
    times = {"move_ms": move_ms, "bank_ms": bank_ms}
    return MatchSettings(
        Rules.named("classic" if rules is None else rules).with_options(options or []),
        Clock(**{name: ms for name, ms in times.items() if ms is not None}),
        new_seed() if seed is None else seed,
    )


def made(folder: Path | None) -> Path | None:
    """A folder for output, made before any game is played for nothing."""
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
    return folder
