"""`spar view`: exports a replay as an HTML page."""

import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from spar import options
from spar.errors import CommandError, UsageError
from spar.output import escape

if TYPE_CHECKING:
    from matches.replay import Replay
    from matches.review.files import ReviewStore

# A game adds about 25 KB to the page, which a browser must read whole.
MAX_GAMES = 2000
# It is given the replays by file, before their reviews are read.
OnRead = Callable[[Mapping[str, "Replay"]], None]


def run(
    replay: Annotated[
        Path,
        typer.Argument(
            metavar="REPLAY",
            exists=True,
            help="A replay file, or a folder or archive of them, as from `spar match --replays`.",
        ),
    ],
    output: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            dir_okay=False,
            help="The HTML file to write. By default, it is written next to the replay and opened "
            "in your browser.",
        ),
    ] = None,
    beside: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="REPLAY",
            exists=True,
            help="A replay of the same board at another table, to show side by side. You can "
            "repeat this option. By default, Spar looks in the replay's folder.",
        ),
    ] = None,
    round: Annotated[
        int | None, typer.Option(min=1, metavar="R", help="Open the page at this round.")
    ] = None,
    step: Annotated[
        int | None,
        typer.Option(
            min=0, metavar="S", help="Open the page at this step's decision in the round."
        ),
    ] = None,
    review: options.ComputeReviews = False,
    effort: options.Effort = 1.0,
    cores: options.ReviewCores = None,
) -> None:
    """Turn a replay into a web page where you can watch it.

    The page is a single HTML file that needs no server. For a folder or an archive, it lists the
    games and can show each of them.
    """
    from matches.replay.files import TAR_SUFFIXES
    from matches.review.files import ReviewStore
    from spar.pages import check_page_path, write_page

    is_collection = replay.is_dir() or replay.name.lower().endswith((".zip", *TAR_SUFFIXES))
    if is_collection and beside:
        raise UsageError("--beside needs one replay. A folder's tables are paired without it.")
    if is_collection and (round or step is not None):
        raise UsageError("--round and --step need one replay.")
    if not review and (effort != 1 or cores):
        raise UsageError("--effort and --cores need --review.")
    if replay.is_dir():
        page = output or replay / "games.html"
    else:
        page = output or replay.with_name(f"{Path(replay.name.removesuffix('.gz')).stem}.html")
    check_page_path(page, [replay, *(beside or [])])
    fragment = _build_fragment(replay, round, step)
    store = ReviewStore()

    def on_read(games: Mapping[str, "Replay"]) -> None:
        if review:
            _compute_reviews(games, store, effort, cores)

    if is_collection:
        html, remark = _export_games(replay, store, on_read)
    else:
        html, remark = _export_game(replay, beside or [], store, on_read)
    write_page(page, html)

    url = page.resolve().as_uri() + fragment
    print(escape(f"The page is saved as {page}"))
    if remark:
        print(remark)
    if fragment:
        print(f"That position is at {url}")
    if output is None and _has_display():
        import webbrowser

        webbrowser.open(url)


def _build_fragment(path: Path, round: int | None, step: int | None) -> str:
    if round is None:
        if step is not None:
            raise UsageError("--step needs --round.")
        return ""
    from spar.questions import check_round, find_question
    from viewer.report.decisions import build_decision_fragment

    replay = _read_replay(path)
    if step is None:
        check_round(replay, round)
        return f"#round={round}"
    seat = find_question(replay, round, step).request["seat"]
    return f"#{build_decision_fragment(round, step, seat)}"


def _compute_reviews(
    replays: Mapping[str, "Replay"], store: "ReviewStore", effort: float, cores: int | None
) -> None:
    from spar.reviewing import GameToReview, compute_reviews

    games = [GameToReview(file, each, range(each.rules.seats)) for file, each in replays.items()]
    if interruption := compute_reviews(games, store, effort, cores):
        raise interruption


def _export_game(
    replay: Path, beside: list[Path], store: "ReviewStore", on_read: OnRead
) -> tuple[str, str]:
    """Return the page, and a remark about what it has."""
    from viewer.export import export_html
    from viewer.other_tables import find_other_tables, is_other_table

    games = [_read_replay(replay)]
    for path in beside:
        other = _read_replay(path)
        if not all(is_other_table(game, other) for game in games):
            raise UsageError(
                f"{path} is not another table of the same board. Give --beside a replay of board "
                f"{games[0].board} from the same match, at a different table."
            )
        games.append(other)
    # Only the tables that were named are worth the wait for a review.
    on_read(dict(zip(map(str, [replay, *beside]), games, strict=True)))
    if not beside:
        games += find_other_tables(games[0], replay)
    others = ", ".join(f"table {game.table}" for game in games[1:])
    remarks = [f"It can also show {others} side by side."] if others else []
    reviews = {game.table: review for game in games if (review := store.find(game))}
    if review := reviews.get(games[0].table):
        is_whole = review.is_finished and len(review.players) == games[0].rules.seats
        part = "It has a part of the game's review. To complete it, add --review."
        remarks.append("It has the game's review." if is_whole else part)
    return export_html(games, reviews), " ".join(remarks)


def _export_games(path: Path, store: "ReviewStore", on_read: OnRead) -> tuple[str, str]:
    from matches.replay import Replay
    from matches.wording import pluralise
    from spar.progress import show_progress
    from spar.replay_input import read_valid_replays
    from viewer.boards import Boards
    from viewer.game_list import export_game_list

    boards: Boards[tuple[str, Replay]] = Boards()
    count, remark = 0, ""
    for name, replay in read_valid_replays([path]):
        if count == MAX_GAMES:
            remark = " Those are the first ones. To find the games worth watching, use spar report."
            break
        boards.add(replay, (name, replay))
        count += 1
    games = [dict(board[table] for table in sorted(board)) for board in boards.boards]
    on_read({file: replay for board in games for file, replay in board.items()})
    with show_progress("boards", len(games)) as bar:
        html = export_game_list(f"Replays in {path.resolve().name}", games, bar.advance, store.find)
    return html, f"It has {pluralise(count, 'game')}.{remark}"


def _read_replay(path: Path) -> "Replay":
    from matches.replay import ReplayError, read
    from viewer.other_tables import check_playable

    if path.is_dir():
        raise UsageError(f"{path} is a folder. Give one of the replays in it.")
    try:
        replay = read(path)
    except ReplayError as error:
        raise CommandError(f"{path}: {error}") from None
    try:
        check_playable(replay)
    except ReplayError as error:
        raise CommandError(f"{path}: This replay is damaged. {error}") from None
    return replay


def _has_display() -> bool:
    """Whether a graphical browser can open. A text browser cannot show the viewer."""
    has_display = bool({"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys())
    return sys.stdout.isatty() and (has_display or sys.platform in ("darwin", "win32"))
