"""`spar requests`: prints the lines that a seat was sent."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from spar.errors import UsageError
from spar.output import escape


def run(
    file: Annotated[
        Path, typer.Argument(metavar="REPLAY", exists=True, dir_okay=False, help="A replay file.")
    ],
    seat: Annotated[int, typer.Option(metavar="N", help="The seat's number. The first is 0.")],
    until: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Stop after N requests. The first request is hello."),
    ] = None,
) -> None:
    """Print the lines that a seat was sent in a game.

    To debug your bot, pipe the lines into it:

    \b
    spar requests game.json --seat 0 | python bot.py
    """
    from matches.protocol import rebuild_requests
    from matches.replay import read

    replay = read(file)
    if seat not in range(len(replay.seats)):
        seats = ", ".join(f"{n} ({escape(bot.name)})" for n, bot in enumerate(replay.seats))
        raise UsageError(f"There is no seat {seat} in this game. Its seats are {seats}.")
    lines = rebuild_requests(replay, seat, until)
    if not lines:
        print(f"The game ended before seat {seat} was sent anything.", file=sys.stderr)
    sys.stdout.buffer.writelines(lines)
    sys.stdout.buffer.flush()
