"""`spar tournament`: a whole tournament on this machine, with no site."""

import shlex
import sys
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from matches.wording import pluralise
from spar import options
from spar.errors import WrongCall
from spar.output import console, plain, print_json, table

if TYPE_CHECKING:
    from ranking.tournaments import Contest, Fixture

FormatName = Literal["round-robin", "swiss", "single-elimination", "double-elimination"]


def run(
    bots: Annotated[list[str], typer.Argument(metavar="BOT...", help="The best seed first.")],
    kind: Annotated[FormatName, typer.Option("--format", help="Who meets whom.")],
    rounds: Annotated[
        int | None,
        typer.Option(metavar="N", help="Swiss rounds (default: enough to find a winner)."),
    ] = None,
    boards: Annotated[
        int, typer.Option(min=1, max=options.MOST_BOARDS, metavar="N", help="In each match.")
    ] = 10,
    top: Annotated[
        int | None,
        typer.Option(metavar="N", help="After round robin or Swiss, so many play a knockout."),
    ] = None,
    third_place: Annotated[
        bool, typer.Option("--third-place", help="The beaten semi-finalists play for it.")
    ] = False,
    rules: options.RuleSet = None,
    rule_options: options.RuleOptions = None,
    seed: options.Seed = None,
    move_ms: options.MoveMs = None,
    bank_ms: options.BankMs = None,
    sandbox: options.SandboxName = "bubblewrap",
    cores: options.Cores = None,
    as_json: options.Json = False,
) -> None:
    """Play a whole tournament, with no site."""
    from matches.local import RefereePool
    from ranking.tournaments import Contest, Format, FormatError, FormatKind
    from spar.local_tournament import play_out
    from spar.players import prepare_players

    terms = options.terms_from(rules, rule_options, seed, move_ms, bank_ms)
    try:
        format = Format(FormatKind(kind), len(terms.rules.sides), rounds, top, third_place)
        contest = Contest(format, len(bots))
    except FormatError as error:
        raise WrongCall(error) from None
    for warning in format.warnings(len(bots)):
        print(f"Warning: {warning}", file=sys.stderr)
    players = prepare_players(bots, sandbox)
    names = {seed: player.name for seed, player in enumerate(players, 1)}
    with RefereePool(sandbox, cores) as pool:
        play_out(contest, pool, terms, players, boards)
    if as_json:
        print_json(_document(contest, names) | {"seed": terms.seed})
    else:
        _print(contest, names)
        again = f"\nThe same deals again: --seed {shlex.quote(plain(terms.seed))}"
        console().print(again, style="dim", soft_wrap=True)


def _in_order(contest: "Contest") -> "list[Fixture]":
    return sorted(contest.fixtures.values(), key=lambda fixture: fixture.round)


def _document(contest: "Contest", names: dict[int, str]) -> dict[str, object]:
    standings = [
        {"rank": s.rank, "bot": names[s.entrant], "seed": s.entrant, "points": s.points}
        for s in contest.standings()
    ]
    matches = [
        {
            "round": fixture.round,
            "bots": [names[seed] for seed in fixture.entrants],
            "winner": names[fixture.winner] if fixture.winner else None,
            "result": fixture.result,
        }
        for fixture in _in_order(contest)
    ]
    return {"format": contest.format.kind, "standings": standings, "matches": matches}


def _print(contest: "Contest", names: dict[int, str]) -> None:
    out = console()
    titles, knockout = contest.round_titles(), contest.knockout()
    slot_titles = {slot.key: slot.title for slot in knockout.slots} if knockout else {}
    matches = table("Round", "Games won, the winner first", "")
    for fixture in _in_order(contest):
        assert fixture.result is not None
        result = fixture.result
        places = sorted(range(len(fixture.entrants)), key=result.ranks.__getitem__)
        scores = ", ".join(
            plain(names[fixture.entrants[i]]) + (f" {result.wins[i]}" if result.wins else "")
            for i in places
        )
        matches.add_row(
            slot_titles.get(fixture.key, titles[fixture.round - 1]), scores, result.note
        )
    out.print(matches, "")

    league = (">Points", ">Tie-break") if contest.format.has_league else ()
    standings = table(">Rank", "Bot", *league, ">Won", ">Drawn", ">Lost", ">Games won", ">Margin")
    for s in contest.standings():
        points = (f"{s.points:g}", f"{s.tie_break:g}") if league else ()
        figures = (s.won, s.drawn, s.lost, f"{s.share:.0%}", f"{s.margin:+.0f}")
        standings.add_row(str(s.rank), plain(names[s.entrant]), *points, *map(str, figures))
    out.print(standings, "")
    for s in contest.standings():
        if s.faults:
            had = f"{plain(names[s.entrant])} had {pluralise(s.faults, 'fault')}"
            out.print(f"{had}. `spar match` with it shows why.", style="red")
    out.print("\n".join(contest.format.describe()), style="dim")
