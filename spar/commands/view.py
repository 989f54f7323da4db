"""`spar view`: exports a replay as an HTML page."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from spar.errors import CommandError, UsageError
from spar.output import escape

if TYPE_CHECKING:
    from matches.replay import Replay

# A game adds about 25 KB to the page, which a browser must read whole.
MAX_GAMES = 2000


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
) -> None:
    """Turn a replay into a web page where you can watch it.

    The page is a single HTML file that needs no server. For a folder or an archive, it lists the
    games and can show each of them.
    """
    from matches.replay.files import TAR_SUFFIXES
    from spar.pages import check_page_path, write_page

    is_collection = replay.is_dir() or replay.name.lower().endswith((".zip", *TAR_SUFFIXES))
    if is_collection and beside:
        raise UsageError("--beside needs one replay. A folder's tables are paired without it.")
    if replay.is_dir():
        page = output or replay / "games.html"
    else:
        page = output or replay.with_name(f"{Path(replay.name.removesuffix('.gz')).stem}.html")
    check_page_path(page, [replay, *(beside or [])])
    html, remark = _export_games(replay) if is_collection else _export_game(replay, beside or [])
    write_page(page, html)

    print(escape(f"The page is saved as {page}"))
    if remark:
        print(remark)
    if output is None and _has_display():
        import webbrowser

        webbrowser.open(page.resolve().as_uri())


def _export_game(replay: Path, beside: list[Path]) -> tuple[str, str]:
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
    if not beside:
        games += find_other_tables(games[0], replay)
    others = ", ".join(f"table {game.table}" for game in games[1:])
    return export_html(games), others and f"It can also show {others} side by side."


def _export_games(path: Path) -> tuple[str, str]:
    from matches.replay import Playback, Replay, ReplayError
    from matches.wording import pluralise
    from spar.progress import show_progress
    from spar.replay_input import read_replays, warn_skipped
    from viewer.boards import Boards
    from viewer.game_list import export_game_list

    boards: Boards[tuple[str, Replay]] = Boards()
    count, remark = 0, ""
    for name, replay in read_replays([path]):
        if count == MAX_GAMES:
            remark = " Those are the first ones. To find the games worth watching, use spar report."
            break
        try:
            Playback(replay).run()
        except ReplayError as error:
            warn_skipped(name, error)
        else:
            boards.add(replay, (name, replay))
            count += 1
    if not count:
        raise CommandError("None of the replays is valid.")
    games = [dict(board[table] for table in sorted(board)) for board in boards.boards]
    with show_progress("boards", len(games)) as bar:
        html = export_game_list(f"Replays in {path.resolve().name}", games, bar.advance)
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
