import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from spar.errors import Failure, WrongCall
from spar.output import plain

if TYPE_CHECKING:
    from matches.replay import Replay


def run(
    replay: Annotated[
        Path, typer.Argument(exists=True, help="A replay, as `spar match --replays` writes.")
    ],
    output: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            dir_okay=False,
            help="Where to write. Without it, the page goes beside the replay and is opened.",
        ),
    ] = None,
    beside: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="REPLAY",
            exists=True,
            help="The same board at another table, to show side by side. May be repeated. "
            "Without it, the replay's folder is searched.",
        ),
    ] = None,
) -> None:
    """Write the viewer with that game, as one HTML file that needs no server."""
    from viewer.export import export_html
    from viewer.other_tables import find_other_tables, is_other_table

    games = [_game(replay)]
    for path in beside or []:
        other = _game(path)
        if not all(is_other_table(game, other) for game in games):
            raise WrongCall(
                f"{path} is not another table of the same board. --beside needs the same match's "
                f"board {games[0].board}, at a table that is not given yet."
            )
        games.append(other)
    if not beside:
        games += find_other_tables(games[0], replay)

    page = output or replay.with_name(f"{Path(replay.name.removesuffix('.gz')).stem}.html")
    if page.exists() and any(page.samefile(path) for path in [replay, *(beside or [])]):
        raise WrongCall(f"The page would replace the replay {page}. Give another --output.")
    page.parent.mkdir(parents=True, exist_ok=True)
    page.write_text(export_html(games), "utf-8", newline="\n")

    others = ", ".join(f"table {game.table}" for game in games[1:])
    print(plain(f"Wrote {page}" + (f", with {others} to show side by side." if others else "")))
    if output is None and _has_a_screen():
        import webbrowser

        webbrowser.open(page.resolve().as_uri())


def _game(path: Path) -> "Replay":
    from matches.replay import ReplayError, read
    from viewer.other_tables import check_playable

    if path.is_dir():
        raise WrongCall(f"{path} is a folder. Give one of the replays in it.")
    try:
        replay = read(path)
    except ReplayError as error:
        raise Failure(f"{path}: {error}") from None
    try:
        check_playable(replay)
    except ReplayError as error:
        raise Failure(f"{path}: This replay is damaged. {error}") from None
    return replay


def _has_a_screen() -> bool:
    """Without one, Python would start a text browser, which cannot show the viewer."""
    graphical = sys.platform == "darwin" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    return sys.stdout.isatty() and bool(graphical)
