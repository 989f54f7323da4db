"""Access control for matches, replays and logs. Both the pages and the API use it.

Who may watch is decided in SQL, by `visible_to` in `models.py`.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.db.models import Prefetch, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from arena.accounts.models import User
from arena.common.exceptions import UserError
from arena.games.models import FILE_READ_ERRORS, Game, Match, Participant
from arena.games.signals import find_readable_positions
from matches.protocol import rebuild_requests
from matches.replay import Replay, redacted

AnyUser = User | AnonymousUser

NOT_OVER_MESSAGE = (
    "This match is still being played. Its replays and logs will be available when it is over."
)
REPLAY_EXPIRED_MESSAGE = (
    "This replay has expired. The arena deletes old replays to save space, but keeps the results."
)
LOG_EXPIRED_MESSAGE = "This log has expired. The arena deletes old logs to save space."
UNREADABLE_MESSAGE = (
    "The arena's stored copy of this game is missing or damaged. Its result is kept, and the "
    "operator may be able to restore the file from a backup."
)


def get_visible_matches(user: AnyUser) -> QuerySet[Match]:
    """Return the matches that the user may see, newest first, with venues and participants."""
    participants = Participant.objects.select_related("bot", "version").defer(
        "bot__description", "version__notes", "version__build_log"
    )
    return (
        Match.objects.visible_to(user)
        .select_related("venue")
        .prefetch_related(Prefetch("participants", participants))
        .order_by("-pk")
    )


def get_match_or_404(user: AnyUser, pk: int) -> Match:
    return get_object_or_404(get_visible_matches(user), pk=pk)


def get_game_or_404(user: AnyUser, pk: int, board: int, table: int) -> Game:
    return get_object_or_404(get_match_or_404(user, pk).games, board=board, table=table)


def get_owned_positions(user: AnyUser, match: Match) -> set[int]:
    """Return the positions of the bots whose logs and notes the user may read.

    They are the user's own bots, and those that were handed in to the user. Operators get no extra
    access.
    """
    if not user.is_authenticated:
        return set()
    owned = set(match.participants.filter(bot__owners=user).values_list("position", flat=True))
    answers: list[Any] = find_readable_positions.send(Match, match=match, user=user)
    return owned.union(*(positions for _, positions in answers))


def get_replay_error(game: Game) -> UserError | None:
    """Return the reason why the game's replay is unavailable, or None if it is available."""
    if not game.match.is_over:
        return UserError(NOT_OVER_MESSAGE, status=HTTPStatus.CONFLICT)
    if game.match.replays_expired or not game.replay_file:
        return UserError(REPLAY_EXPIRED_MESSAGE, status=HTTPStatus.GONE)
    return None


def read_replay(game: Game, owned_positions: set[int]) -> Replay:
    """Return the replay, with notes and fault details only for the bots at those positions."""
    if error := get_replay_error(game):
        raise error
    with _handle_read_errors():
        return redacted(game.read_replay(), owned_positions)


def read_logs(game: Game, owned_positions: set[int]) -> dict[int, str]:
    """Return the logs of the bots at those positions, by seat."""
    if not game.match.is_over:
        raise UserError(NOT_OVER_MESSAGE, status=HTTPStatus.CONFLICT)
    if game.match.logs_expired:
        raise UserError(LOG_EXPIRED_MESSAGE, status=HTTPStatus.GONE)
    seats = [seat for seat, bot in enumerate(game.summary.seating) if bot in owned_positions]
    with _handle_read_errors():
        logs = game.read_logs() if seats else []
    return {seat: logs[seat] if logs else "" for seat in seats}


def read_seat_log(user: AnyUser, game: Game, seat: int) -> str:
    return read_logs(game, _require_seat_owner(user, game, seat))[seat]


def read_seat_requests(user: AnyUser, game: Game, seat: int) -> bytes:
    replay = read_replay(game, _require_seat_owner(user, game, seat))
    return b"".join(rebuild_requests(replay, seat))


def _require_seat_owner(user: AnyUser, game: Game, seat: int) -> set[int]:
    """Check that the user owns the bot at this seat, and return all the user's positions."""
    seating = game.summary.seating
    if seat >= len(seating):
        raise Http404("This table has no such seat.")
    owned_positions = get_owned_positions(user, game.match)
    if seating[seat] not in owned_positions:
        raise PermissionDenied("Only the owners of the bot at this seat may download this.")
    return owned_positions


@contextmanager
def _handle_read_errors() -> Iterator[None]:
    try:
        yield
    except FILE_READ_ERRORS as error:
        logging.getLogger(__name__).warning("A game's stored file cannot be read: %s", error)
        raise UserError(UNREADABLE_MESSAGE, status=HTTPStatus.GONE) from error
