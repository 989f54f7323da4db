"""`spar tournament`: plays a whole tournament on this machine."""

import sys
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from spar import options
from spar.errors import UsageError
from spar.given_option import get_if_given
from spar.output import escape, join_command, make_console, make_table, print_json

if TYPE_CHECKING:
    from ranking.tournaments import Contest, Fixture

FormatName = Literal["round-robin", "swiss", "single-elimination", "double-elimination"]


def run(
    context: typer.Context,
    bots: Annotated[
        list[str],
        typer.Argument(metavar="BOT...", help=f"{options.BOT_HELP} Give the top seed first."),
    ],
    kind: Annotated[
        FormatName,
        typer.Option(
            "--format",
            metavar="NAME",
            help="The format: round-robin, swiss, single-elimination or double-elimination.",
        ),
    ],
    rounds: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="The number of Swiss rounds.  [default: enough to find a winner]"
        ),
    ] = None,
    boards: Annotated[
        int,
        typer.Option(
            min=1,
            max=options.MAX_BOARDS,
            metavar="N",
            help="The number of boards in each match. With --deals, the default is the whole file.",
        ),
    ] = options.DEFAULT_BOARDS,
    top: Annotated[
        int | None,
        typer.Option(metavar="N", help="After a round robin or Swiss, the best N play a knockout."),
    ] = None,
    third_place: Annotated[
        bool, typer.Option("--third-place", help="Add a match for third place to the knockout.")
    ] = False,
    entries: options.Entries = None,
    rules: options.RuleSet = None,
    rule_options: options.RuleOptions = None,
    seed: options.Seed = None,
    deals: options.Deals = None,
    move_ms: options.MoveMs = None,
    bank_ms: options.BankMs = None,
    memory_mb: options.MemoryMb = None,
    start_seconds: options.StartSeconds = None,
    upload_mb: options.UploadMb = None,
    sandbox: options.SandboxName = options.DEFAULT_SANDBOX,
    cores: options.Cores = None,
    as_json: options.Json = False,
) -> None:
    """Play a whole tournament on this machine."""
    from matches.local import RefereePool
    from ranking.tournaments import Contest, Format, FormatError, FormatKind
    from spar.local_bots import prepare_bots
    from spar.local_tournament import play_tournament

    settings = options.make_match_settings(
        rules, rule_options, seed, move_ms, bank_ms, memory_mb, start_seconds, upload_mb, deals
    )
    boards = options.count_boards(get_if_given(context, "boards"), boards, settings)
    try:
        format = Format(FormatKind(kind), len(settings.rules.sides), rounds, top, third_place)
        contest = Contest(format, len(bots))
    except FormatError as error:
        raise UsageError(error) from None
    for warning in format.warnings(len(bots)):
        print(f"Warning: {warning}", file=sys.stderr)
    runnable_bots = prepare_bots(bots, sandbox, entries, settings.resource_limits)
    names = {seed: bot.name for seed, bot in enumerate(runnable_bots, 1)}
    with RefereePool(sandbox, cores) as pool:
        play_tournament(contest, pool, settings, runnable_bots, boards)
    if as_json:
        print_json(_make_json_report(contest, names) | {"seed": settings.seed})
        return
    _print_results(contest, names)
    if not deals:
        seed_hint = (
            f"\nTo play the same deals again, add: --seed {join_command([escape(settings.seed)])}"
        )
        make_console().print(seed_hint, style="dim", soft_wrap=True)


def _sort_fixtures(contest: "Contest") -> "list[Fixture]":
    return sorted(contest.fixtures.values(), key=lambda fixture: fixture.round)


def _make_json_report(contest: "Contest", names: dict[int, str]) -> dict[str, object]:
    standings = [
        {
            "rank": standing.rank,
            "bot": names[standing.entrant],
            "seed": standing.entrant,
            "points": standing.points,
        }
        for standing in contest.standings()
    ]
    matches = [
        {
            "round": fixture.round,
            "bots": [names[seed] for seed in fixture.entrants],
            "winner": names[fixture.winner] if fixture.winner else None,
            "result": fixture.result,
        }
        for fixture in _sort_fixtures(contest)
    ]
    return {"format": contest.format.kind, "standings": standings, "matches": matches}


def _print_results(contest: "Contest", names: dict[int, str]) -> None:
    from matches.wording import pluralise

    out = make_console()
    titles, knockout = contest.round_titles(), contest.knockout()
    slot_titles = {slot.key: slot.title for slot in knockout.slots} if knockout else {}
    matches = make_table("Round", "Games won (winner first)", "")
    for fixture in _sort_fixtures(contest):
        assert fixture.result is not None
        result = fixture.result
        places = sorted(range(len(fixture.entrants)), key=result.ranks.__getitem__)
        scores = ", ".join(
            escape(names[fixture.entrants[i]]) + (f" {result.wins[i]}" if result.wins else "")
            for i in places
        )
        matches.add_row(
            slot_titles.get(fixture.key, titles[fixture.round - 1]), scores, result.note
        )
    out.print(matches, "")

    league_columns = (">Match points", ">Tie-break") if contest.format.has_league else ()
    standings = make_table(
        ">Rank", "Bot", *league_columns, ">Won", ">Drawn", ">Lost", ">Games won", ">Score margin"
    )
    for standing in contest.standings():
        points = (f"{standing.points:g}", f"{standing.tie_break:g}") if league_columns else ()
        figures = (
            standing.won,
            standing.drawn,
            standing.lost,
            f"{standing.share:.0%}",
            f"{standing.margin:+.0f}".replace("-", "−"),
        )
        standings.add_row(
            str(standing.rank), escape(names[standing.entrant]), *points, *map(str, figures)
        )
    out.print(standings, "")
    for standing in contest.standings():
        if standing.faults:
            name, faults = escape(names[standing.entrant]), pluralise(standing.faults, "fault")
            out.print(f"{name} made {faults}. To see why, run `spar match` with it.", style="red")
    out.print("\n".join(contest.format.describe()), style="dim")
