"""What a reader may have of a match. Pages and the API both go through here."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus

from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.db.models import Prefetch, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from arena.accounts.models import User
from arena.common.exceptions import UserError
from arena.games.models import FILE_READ_ERRORS, Game, Match, Participant
from matches.protocol import rebuild_requests
from matches.replay import Replay, redacted

Viewer = User | AnonymousUser

NOT_OVER = "This match is still being played. Its replays and logs open when it is over."
EXPIRED = "This replay has expired: the arena removes old ones to save space. The result is kept."
LOG_EXPIRED = "This log has expired: the arena removes old ones to save space."
UNREADABLE = (
    "The arena's stored copy of this game is missing or damaged. Its result is kept, and the "
    "operator may be able to restore the file from a backup."
)


def get_visible_matches(reader: Viewer) -> QuerySet[Match]:
    """The newest first, each with its venue and its participants."""
    participants = Participant.objects.select_related("bot", "version").defer(
        "bot__description", "version__notes", "version__build_log"
    )
    return (
        Match.objects.visible_to(reader)
        .select_related("venue")
        .prefetch_related(Prefetch("participants", participants))
        .order_by("-pk")
    )


def get_match_or_404(reader: Viewer, pk: int) -> Match:
    return get_object_or_404(get_visible_matches(reader), pk=pk)


def get_game_or_404(reader: Viewer, pk: int, board: int, table: int) -> Game:
    return get_object_or_404(get_match_or_404(reader, pk).games, board=board, table=table)


def get_owned_positions(reader: Viewer, match: Match) -> set[int]:
    """The places in the match of the bots that the reader owns. Operators get no more."""
    if not reader.is_authenticated:
        return set()
    return set(match.participants.filter(bot__owners=reader).values_list("position", flat=True))


def get_replay_error(game: Game) -> UserError | None:
    """Why the game's replay cannot be served, if it cannot."""
    if not game.match.is_over:
        return UserError(NOT_OVER, status=HTTPStatus.CONFLICT)
    if game.match.replays_expired or not game.replay_file:
        return UserError(EXPIRED, status=HTTPStatus.GONE)
    return None


def read_replay(game: Game, own: set[int]) -> Replay:
    """With the notes and the faults' details of the bots at those places only."""
    if refusal := get_replay_error(game):
        raise refusal
    with _stored():
        return redacted(game.read_replay(), own)


def read_logs(game: Game, own: set[int]) -> dict[int, str]:
    """By seat, for the bots at those places."""
    if not game.match.is_over:
        raise UserError(NOT_OVER, status=HTTPStatus.CONFLICT)
    if game.match.logs_expired:
        raise UserError(LOG_EXPIRED, status=HTTPStatus.GONE)
    seats = [seat for seat, bot in enumerate(game.summary.seating) if bot in own]
    with _stored():
        logs = game.read_logs() if seats else []
    return {seat: logs[seat] if logs else "" for seat in seats}


def read_seat_log(reader: Viewer, game: Game, seat: int) -> str:
    return read_logs(game, _owning(reader, game, seat))[seat]


def read_seat_requests(reader: Viewer, game: Game, seat: int) -> bytes:
    return b"".join(rebuild_requests(read_replay(game, _owning(reader, game, seat)), seat))


def _owning(reader: Viewer, game: Game, seat: int) -> set[int]:
    seating = game.summary.seating
    if seat >= len(seating):
        raise Http404("This table has no such seat.")
    own = get_owned_positions(reader, game.match)
    if seating[seat] not in own:
        raise PermissionDenied("Only the owners of the bot at this seat may have this.")
    return own


@contextmanager
def _stored() -> Iterator[None]:
    try:
        yield
    except FILE_READ_ERRORS as error:
        logging.getLogger(__name__).warning("A game's stored file cannot be read: %s", error)
        raise UserError(UNREADABLE, status=HTTPStatus.GONE) from error
