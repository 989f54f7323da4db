"""`spar report`: shows where each bot gains and loses points."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from spar import options
from spar.errors import CommandError, UsageError
from spar.output import escape, print_json

if TYPE_CHECKING:
    from viewer.report.games import Board
    from viewer.report.sections import Section

# A ladder's archive has hundreds of bots, and each adds its worst games to the page.
BOTS_SHOWN = 6


def run(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="REPLAY_OR_DIR...",
            exists=True,
            help="A replay file, or a folder, zip or tar archive of replays.",
        ),
    ],
    output: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            dir_okay=False,
            help="Also write the report as one HTML page, in which you can watch the worst deals.",
        ),
    ] = None,
    bots: Annotated[
        list[str] | None,
        typer.Option(
            "--bot",
            metavar="NAME",
            help="Report only on this bot. You can repeat this option. By default, the "
            f"{BOTS_SHOWN} bots with the most games are shown.",
        ),
    ] = None,
    worst: Annotated[
        int,
        typer.Option(min=0, max=100, metavar="N", help="The number of worst deals for each bot."),
    ] = 5,
    as_json: options.Json = False,
) -> None:
    """Show where each bot gains and loses points.

    The report splits the points by cause (tricks, sets, bags and nils), compares bids with the
    tricks taken, lists the worst deals, and says what to fix first.
    """
    from spar.pages import check_page_path
    from spar.report_output import build_json, print_section
    from viewer.report.sections import build_sections

    if output:
        check_page_path(output, paths)
    boards = _read_boards(paths)
    sections = _choose_bots(build_sections(boards, worst), bots or [])
    shown = sections if bots else sections[:BOTS_SHOWN]
    note = ""
    if len(shown) < len(sections):
        note = f"These are {len(shown)} of {len(sections):,} bots. Choose others with --bot NAME."
    if output:
        _write_page(output, paths, shown, boards, note)
    if as_json:
        print_json(build_json(sections))
        return
    for section in shown:
        print_section(section)
    if note:
        print(note)
    if output:
        print(escape(f"The page is saved as {output}"))
    else:
        print("To watch the worst deals side by side, add --output report.html.")


def _read_boards(paths: list[Path]) -> "list[Board]":
    from matches.replay import ReplayError
    from spar.progress import show_progress
    from spar.replay_input import read_replays, skip_damaged
    from viewer.boards import Boards
    from viewer.report.games import ScoredGame, score_game

    boards: Boards[ScoredGame] = Boards()
    with show_progress("replays", None) as bar:
        for name, replay in read_replays(paths):
            try:
                boards.add(replay, score_game(name, replay))
            except ReplayError as error:
                skip_damaged(name, error, paths)
            bar.advance()
    if not boards.boards:
        raise CommandError("None of the replays is valid.")
    return [[board[table] for table in sorted(board)] for board in boards.boards]


def _choose_bots(sections: "list[Section]", names: list[str]) -> "list[Section]":
    from spar.replay_input import is_same_bot

    def is_named(section: "Section", name: str) -> bool:
        bot = section.report.bot
        return is_same_bot(name, bot.name) or is_same_bot(name, bot.label)

    for name in names:
        if not any(is_named(section, name) for section in sections):
            known = list(dict.fromkeys(section.report.bot.label for section in sections))
            more = " and others" if known[20:] else ""
            raise UsageError(
                f"No bot named {name!r} played these games. The bots are "
                f"{escape(', '.join(known[:20]))}{more}."
            )
    return [each for each in sections if not names or any(is_named(each, n) for n in names)]


def _write_page(
    output: Path, paths: list[Path], sections: "list[Section]", boards: "list[Board]", note: str
) -> None:
    from spar.pages import write_page
    from spar.replay_input import read_again
    from viewer.report.page import export_report, list_linked_games

    replays = read_again(paths, {game.file for game in list_linked_games(sections)})
    write_page(output, export_report(sections, boards, replays, note))
