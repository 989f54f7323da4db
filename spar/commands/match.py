"""`spar match`: a duplicate match on this machine."""

from pathlib import Path
from typing import Annotated

import typer

from spar import options


def run(
    bots: Annotated[list[str], typer.Argument(metavar="BOT BOT...", show_default=False)],
    boards: Annotated[
        int,
        typer.Option(
            min=1, max=options.MOST_BOARDS, metavar="N", help="Each is played once at each table."
        ),
    ] = 10,
    replays: options.Replays = None,
    logs: options.Logs = None,
    rules: options.RuleSet = None,
    rule_options: options.RuleOptions = None,
    seed: options.Seed = None,
    move_ms: options.MoveMs = None,
    bank_ms: options.BankMs = None,
    sandbox: options.SandboxName = "bubblewrap",
    cores: options.Cores = None,
    as_json: options.Json = False,
) -> None:
    """Play a duplicate match, with one bot per side or one per seat.

    A BOT is a source file, a folder, an archive or house:NAME.
    """
    from tempfile import TemporaryFile

    from matches.local import LocalMatch, RefereePool
    from matches.seating import lineup
    from spar.players import FaultTeller, prepare_players
    from spar.progress import progress
    from spar.scoreboard import JsonReport, Scoreboard

    terms = options.terms_from(rules, rule_options, seed, move_ms, bank_ms)
    lineup(terms.rules, len(bots))
    players = prepare_players(bots, sandbox)
    match = LocalMatch(
        terms, players, range(1, boards + 1), options.made(replays), options.made(logs)
    )
    scoreboard, teller = Scoreboard(match), FaultTeller(to_stderr=as_json)
    with TemporaryFile() as spool:
        document = JsonReport(match, spool) if as_json else None
        with (
            RefereePool(sandbox, cores) as pool,
            progress("", boards * len(terms.rules.sides)) as bar,
        ):
            for report in pool.games([match]):
                scoreboard.add(report)
                teller.tell(report, match)
                if document:
                    document.add(report)
                bar.advance(scoreboard.running_score())
        if document:
            document.print(scoreboard)
        else:
            scoreboard.print()
            _point_onwards(replays)


def _point_onwards(replays: Path | None) -> None:
    import shlex

    from matches.local import game_name
    from spar.output import plain

    if replays:
        first = replays / f"{game_name(1, 0)}.json"
        print(f"To watch a game: spar view {plain(shlex.quote(str(first)))}")
    else:
        print("To keep the games: --replays DIR. To see what the bots printed: --logs DIR.")
