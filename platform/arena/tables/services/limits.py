"""How many tables a person may have, and how many the guests at one address may start."""

from http import HTTPStatus

from django.conf import settings

from arena.common import rate_limits
from arena.common.exceptions import UserError
from arena.tables.models import Seat, Table
from arena.tables.players import Player

HOUR = 3600
# About the moves of a whole game. Without this, a request could store 200 rounds as one table.
COPIED_MOVES_PER_TABLE = 600


def require_room_for_a_game(player: Player) -> None:
    seats = player.get_seats().filter(table__state__in=Table.UNFINISHED_STATES)
    is_staff = player.user and player.user.is_staff
    most = settings.SPAR_TABLES_PER_PERSON
    if not is_staff and seats.exclude(stand_in=Seat.StandIn.LEFT).count() >= most:
        raise UserError(
            f"You have too many unfinished games: the limit is {most}. "
            'Finish or leave one of them. They are in "My games".',
            status=HTTPStatus.TOO_MANY_REQUESTS,
        )


def count_new_table(player: Player, copied_moves: int, *, is_try: bool) -> None:
    """Count a new table, and one more for each game's worth of moves that is copied into it."""
    for _ in range(1 + copied_moves // COPIED_MOVES_PER_TABLE):
        _hit_hourly_limits(player, is_try)


def _hit_hourly_limits(player: Player, is_try: bool) -> None:
    per_person = rate_limits.RateLimit("new tables", settings.SPAR_TABLES_PER_HOUR, HOUR)
    rate_limits.hit(per_person, player.user or player.guest)
    # Anyone can become a new guest. Users are not counted, so guests cannot shut them out.
    if not player.user:
        # Tries have their own count, so that a class that studies its mistakes can still play.
        if is_try:
            name, count = "tries", settings.SPAR_GUEST_TRIES_PER_HOUR
        else:
            name, count = "new tables", settings.SPAR_GUEST_TABLES_PER_HOUR
        per_address = rate_limits.RateLimit(f"{name} for guests from your network", count, HOUR)
        try:
            rate_limits.hit(per_address, player.address)
        except UserError as error:
            error.message += " You can sign in to play now."
            raise
