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


def run(
    replay: Annotated[
        Path,
        typer.Argument(
            metavar="REPLAY",
            exists=True,
            help="A replay file, such as one from `spar match --replays`.",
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

    The page is a single HTML file that needs no server.
    """
    from viewer.export import export_html
    from viewer.other_tables import find_other_tables, is_other_table

    games = [_read_replay(replay)]
    for path in beside or []:
        other = _read_replay(path)
        if not all(is_other_table(game, other) for game in games):
            raise UsageError(
                f"{path} is not another table of the same board. Give --beside a replay of board "
                f"{games[0].board} from the same match, at a different table."
            )
        games.append(other)
    if not beside:
        games += find_other_tables(games[0], replay)

    page = output or replay.with_name(f"{Path(replay.name.removesuffix('.gz')).stem}.html")
    if page.exists() and any(page.samefile(path) for path in [replay, *(beside or [])]):
        raise UsageError(f"The page would overwrite the replay {page}. Choose another --output.")
    page.parent.mkdir(parents=True, exist_ok=True)
    page.write_text(export_html(games), "utf-8", newline="\n")

    others = ", ".join(f"table {game.table}" for game in games[1:])
    print(escape(f"The page is saved as {page}"))
    if others:
        print(f"It can also show {others} side by side.")
    if output is None and _has_display():
        import webbrowser

        webbrowser.open(page.resolve().as_uri())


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
