"""`spar match`: plays a duplicate match on this machine."""

from pathlib import Path
from typing import Annotated

import typer

from spar import options
from spar.given_option import get_if_given


def run(
    context: typer.Context,
    bots: Annotated[list[str], typer.Argument(metavar="BOT...", help=options.BOT_HELP)],
    boards: Annotated[
        int,
        typer.Option(
            min=1,
            max=options.MAX_BOARDS,
            metavar="N",
            help="The number of boards to play. With --deals, the default is the whole file.",
        ),
    ] = options.DEFAULT_BOARDS,
    replays: options.Replays = None,
    logs: options.Logs = None,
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
    """Play a duplicate match between bots.

    Give one bot for each side, or one for each seat. A board is one sequence of deals. It is
    played once for each side, with the bots changing seats, so that every bot gets the same cards.
    After Ctrl-C, the result is that of the boards which were finished.
    """
    from tempfile import TemporaryFile

    from matches.local import GameReport, LocalMatch
    from matches.seating import lineup
    from spar.board_loop import run_boards
    from spar.local_bots import prepare_bots
    from spar.older_replays import warn_of_older_replays
    from spar.progress import ProgressBar
    from spar.scoreboard import JsonReport, Scoreboard

    settings = options.make_match_settings(
        rules, rule_options, seed, move_ms, bank_ms, memory_mb, start_seconds, upload_mb, deals
    )
    boards = options.count_boards(get_if_given(context, "boards"), boards, settings)
    # Reject a wrong number of bots before any of them is built.
    lineup(settings.rules, len(bots))
    runnable_bots = prepare_bots(bots, sandbox, entries, settings.resource_limits)
    match = LocalMatch(
        settings,
        runnable_bots,
        range(1, boards + 1),
        options.create_folder(replays),
        options.create_folder(logs),
    )
    scoreboard = Scoreboard(match)
    with TemporaryFile() as spool:
        json_report = JsonReport(match, spool) if as_json else None

        def add_board(games: list[GameReport], bar: ProgressBar) -> None:
            scoreboard.add(games)
            if json_report:
                json_report.add(games)
            bar.advance(f"boards  {scoreboard.format_running_score()}")

        interruption = run_boards(match, add_board, sandbox, cores, as_json)
        if json_report:
            json_report.print(scoreboard)
        elif scoreboard.boards:
            scoreboard.print()
            _print_next_steps(replays)
        else:
            print("The match was stopped before its first board was finished.")
    warn_of_older_replays(replays, scoreboard.boards, len(settings.rules.sides))
    if interruption:
        raise interruption


def _print_next_steps(replays: Path | None) -> None:
    from matches.local import game_name
    from spar.output import escape, join_command

    if replays:
        first = replays / f"{game_name(1, 0)}.json"
        print(f"To watch a game, run: spar view {escape(join_command([first]))}")
        print(f"To see where points were lost, run: spar report {escape(join_command([replays]))}")
    else:
        print("To save the games, add --replays DIR. To save what the bots print, add --logs DIR.")
