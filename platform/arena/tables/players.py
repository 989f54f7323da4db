"""Who is asking: a user, a guest who is known by their session, or a visitor who is neither."""

import secrets
from dataclasses import dataclass, field
from http import HTTPStatus

from django.conf import settings
from django.contrib.sessions.backends.base import SessionBase
from django.db.models import F, QuerySet
from django.http import HttpRequest

from arena.accounts.models import User
from arena.common.exceptions import UserError
from arena.common.request_info import get_client_ip
from arena.tables.models import Seat, Table

SESSION_KEY = "table_guest"
# Browsers keep no cookie for longer.
MAX_COOKIE_DAYS = 400


@dataclass(frozen=True)
class Player:
    user: User | None = None
    guest: str = ""
    address: str = ""
    # It is set for a guest who is about to sit down.
    session: SessionBase | None = field(default=None, compare=False)

    def remember_guest(self) -> None:
        """Store the guest's id in the session. Until then, a refused visitor costs no row."""
        if self.session is not None:
            self.session[SESSION_KEY] = self.guest
            # A guest has nothing but the session, so it must outlast the games.
            kept_days = settings.SPAR_KEEP_REPLAYS_DAYS or MAX_COOKIE_DAYS
            days = min(max(settings.SPAR_TABLE_IDLE_DAYS, kept_days), MAX_COOKIE_DAYS)
            self.session.set_expiry(days * 24 * 3600)

    def sits_at(self, seat: Seat) -> bool:
        if self.user:
            return seat.user_id == self.user.pk
        return bool(self.guest) and seat.guest == self.guest

    def get_seats(self) -> QuerySet[Seat]:
        if self.user:
            return Seat.objects.filter(user=self.user)
        return Seat.objects.filter(guest=self.guest).exclude(guest="")


def get_player(request: HttpRequest, *, create: bool = False) -> Player:
    """Return who made the request. With `create`, a visitor becomes a guest if that is allowed."""
    address = get_client_ip(request)
    if isinstance(request.user, User):
        return Player(request.user, address=address)
    guest = request.session.get(SESSION_KEY, "")
    if create:
        if not settings.SPAR_TABLE_GUESTS:
            raise UserError("Sign in to play at this arena.", status=HTTPStatus.UNAUTHORIZED)
        return Player(None, guest or secrets.token_hex(16), address, request.session)
    return Player(guest=guest, address=address)


def adopt_guest_seats(request: HttpRequest, user: User, **kwargs: object) -> None:
    """Move a guest's games to the account that they have just signed in to."""
    if guest := request.session.pop(SESSION_KEY, ""):
        request.session.set_expiry(None)
        # One person must not hold two seats of a table, and so see two hands.
        shared = Player(user).get_seats().values("table")
        seats = Player(guest=guest).get_seats().exclude(table__in=shared)
        table_ids = list(seats.values_list("table", flat=True))
        seats.update(user=user, guest="", label="")
        Table.objects.filter(pk__in=table_ids).update(version=F("version") + 1)
