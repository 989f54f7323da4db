"""`spar requests`: the lines that a seat was sent."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from spar.errors import WrongCall
from spar.output import plain


def run(
    file: Annotated[
        Path, typer.Argument(metavar="REPLAY", exists=True, dir_okay=False, show_default=False)
    ],
    seat: Annotated[int, typer.Option(metavar="S", help="Seats count from 0.")],
    until: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Stop after N requests; hello is the first."),
    ] = None,
) -> None:
    """Print the very lines that a seat was sent in a game, to pipe into a bot.

    For example: spar requests game.json --seat 0 | python bot.py
    """
    from matches.protocol import rebuild_requests
    from matches.replay import read

    replay = read(file)
    if seat not in range(len(replay.seats)):
        seats = ", ".join(f"{n} ({plain(bot.name)})" for n, bot in enumerate(replay.seats))
        raise WrongCall(f"There is no seat {seat} in this game. Its seats are {seats}.")
    lines = rebuild_requests(replay, seat, until)
    if not lines:
        print(f"The game was over before seat {seat} was sent anything.", file=sys.stderr)
    sys.stdout.buffer.writelines(lines)
    sys.stdout.buffer.flush()
