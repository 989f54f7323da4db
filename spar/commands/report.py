"""`spar report`: shows where each bot gains and loses points."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from spar import options
from spar.errors import CommandError
from spar.output import escape, print_json

if TYPE_CHECKING:
    from matches.review.files import ReviewStore
    from spar.report_reviews import ReportReviews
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
        typer.Option(
            min=0,
            max=100,
            metavar="N",
            help="The number of worst deals, and of worst decisions, for each bot.",
        ),
    ] = 5,
    review: options.ComputeReviews = False,
    effort: options.Effort = 1.0,
    cores: options.ReviewCores = None,
    as_json: options.Json = False,
) -> None:
    """Show where each bot gains and loses points.

    The report splits the points by cause (tricks, sets, bags and nils), compares bids with the
    tricks taken, lists the worst deals, and says what to fix first. For games that have been
    reviewed, it also shows what the decisions cost in each kind of situation.
    """
    from matches.review.files import ReviewStore
    from spar.pages import check_page_path
    from spar.replay_input import check_bot_names, is_chosen
    from spar.report_output import build_json, print_section
    from spar.report_reviews import ReportReviews
    from viewer.report.sections import build_sections

    if output:
        check_page_path(output, paths)
    bots, store = bots or [], ReviewStore()
    reviews = ReportReviews(store, bots, worst, effort, should_compute=review)
    boards = _read_boards(paths, reviews)
    check_bot_names(bots, dict.fromkeys(bot for board in boards for bot in board[0].bots))
    sections = build_sections(boards, worst, reviews.finish(cores))
    sections = [section for section in sections if is_chosen(section.report.bot, bots)]
    shown = sections if bots else sections[:BOTS_SHOWN]
    note = ""
    if len(shown) < len(sections):
        note = f"These are {len(shown)} of {len(sections):,} bots. Choose others with --bot NAME."
    if output:
        _write_page(output, paths, shown, boards, store, note)
    if as_json:
        print_json(build_json(sections))
        return
    for section in shown:
        print_section(section)
    if note:
        print(note)
    if not review and not any(section.decisions for section in shown):
        print("To see which decisions cost most, add --review. It takes up to a minute a game.")
    if output:
        print(escape(f"The page is saved as {output}"))
    else:
        print("To watch the worst deals side by side, add --output report.html.")


def _read_boards(paths: list[Path], reviews: "ReportReviews") -> "list[Board]":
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
            else:
                reviews.add(name, replay)
            bar.advance()
    if not boards.boards:
        raise CommandError("None of the replays is valid.")
    return [[board[table] for table in sorted(board)] for board in boards.boards]


def _write_page(
    output: Path,
    paths: list[Path],
    sections: "list[Section]",
    boards: "list[Board]",
    store: "ReviewStore",
    note: str,
) -> None:
    from spar.pages import write_page
    from spar.replay_input import read_again
    from viewer.report.page import export_report, list_linked_files

    replays = read_again(paths, list_linked_files(sections))
    reviews = {file: review for file, each in replays.items() if (review := store.find(each))}
    write_page(output, export_report(sections, boards, replays, reviews, note))
