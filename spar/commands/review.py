"""`spar review`: values each bid and card of a game."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from spar import options
from spar.errors import UsageError
from spar.output import print_json

if TYPE_CHECKING:
    from spar.reviewing import GameToReview


def run(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="REPLAY...",
            exists=True,
            help="A replay file, or a folder, zip or tar archive of replays.",
        ),
    ],
    seats: Annotated[
        list[str] | None,
        typer.Option(
            "--seat",
            metavar="S",
            help="Review only this seat: a number from 0, or a direction such as South. You can "
            "repeat this option.",
        ),
    ] = None,
    bots: Annotated[
        list[str] | None,
        typer.Option(
            "--bot",
            metavar="NAME",
            help="Review only this bot, wherever it sits. You can repeat this option.",
        ),
    ] = None,
    worst: Annotated[
        int,
        typer.Option(min=0, max=1000, metavar="N", help="The number of worst decisions to show."),
    ] = 5,
    effort: options.Effort = 1.0,
    cores: options.ReviewCores = None,
    as_json: options.Json = False,
) -> None:
    """Find the mistakes in games, and what each one cost.

    Each decision that had a choice is judged only by what its seat knew. A round takes a few
    seconds of one core. Reviews are saved, so `spar view` and `spar report` show them too.
    """
    from matches.review import build_review
    from matches.review.files import ReviewStore
    from spar.review_output import ReviewedGame, build_json, print_reviews
    from spar.reviewing import compute_reviews

    games = _choose_games(paths, seats or [], bots or [])
    store = ReviewStore()
    interruption = compute_reviews(games, store, effort, cores)
    reviewed = (
        ReviewedGame(file, replay, store.find(replay, own) or build_review(replay, [], own))
        for file, replay, own in games
    )
    if as_json:
        print_json(build_json(reviewed))
    else:
        print_reviews(reviewed, worst, paths)
    if interruption:
        raise interruption


def _choose_games(paths: list[Path], seats: list[str], bots: list[str]) -> "list[GameToReview]":
    from spar.positions.bidding import parse_seat
    from spar.positions.files import FieldError
    from spar.replay_input import check_bot_names, find_seats, read_valid_replays
    from spar.reviewing import GameToReview, check_game_count
    from viewer.report.games import Bot

    players: dict[Bot, None] = {}
    games = []
    for file, replay in read_valid_replays(paths):
        try:
            wanted = {parse_seat(replay.rules, seat) for seat in seats}
        except FieldError as error:
            raise UsageError(f"{file}: {error}") from None
        players |= {Bot(seat.name, seat.version, replay.rules): None for seat in replay.seats}
        if own := [seat for seat in find_seats(replay, bots) if seat in wanted or not seats]:
            games.append(GameToReview(file, replay, own))
            check_game_count(len(games))
    check_bot_names(bots, players)
    if not games:
        raise UsageError("No game has that bot in that seat. Leave out --seat or --bot.")
    return games
