"""Taking a seat, leaving it and coming back to it."""

from collections.abc import Sequence
from http import HTTPStatus

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet

from arena.accounts.models import User
from arena.bots.models import Version
from arena.common.exceptions import UserError
from arena.tables.models import MAX_GUEST_NAME_LENGTH, Seat, Table
from arena.tables.players import Player
from arena.tables.services import jobs, limits, opponents, store

# It keeps a guest from passing for a user or a bot.
GUEST_SUFFIX = " (guest)"


def seat_bot(seat: Seat, version: Version) -> None:
    seat.version, seat.version_number, seat.label = version, version.number, version.bot.name


def seat_person(seat: Seat, player: Player, name: str, seats: Sequence[Seat]) -> None:
    if player.user:
        seat.user = player.user
        return
    assert player.guest, "use get_player(request, create=True)"
    name = " ".join(name.split())
    if len(name) > MAX_GUEST_NAME_LENGTH or not name.isprintable():
        raise UserError(
            f"A name may have at most {MAX_GUEST_NAME_LENGTH} characters, all of them visible.",
            "name",
        )
    player.remember_guest()
    taken = {each.label for each in seats}
    base, suffix = (name, GUEST_SUFFIX) if name else ("Guest", "")
    labels = (f"{base}{number}{suffix}" for number in ("", " 2", " 3", " 4"))
    seat.guest, seat.label = player.guest, next(each for each in labels if each not in taken)


def get_chosen_name(seat: Seat) -> str:
    return seat.label.removesuffix(GUEST_SUFFIX) if seat.label.endswith(GUEST_SUFFIX) else ""


def require_seat(change: store.Change, player: Player) -> Seat:
    if seat := change.table.get_seat(player):
        return seat
    raise PermissionDenied("You do not have a seat at this table.")


def save_and_start_if_full(change: store.Change) -> None:
    if all(seat.kind != "open" for seat in change.seats):
        change.table.state = Table.State.PLAYING
    change.save()


def join(player: Player, table: Table, seat: int | None = None, name: str = "") -> Table:
    """Take this open seat, or the first one. A person who is seated already keeps their seat."""
    with store.change(table.pk) as change:
        if change.table.get_seat(player):
            return change.table
        open_seats = [each for each in change.seats if each.kind == "open"]
        if change.table.state != Table.State.WAITING:
            raise UserError(
                "This table has no open seat any more. You can still watch.",
                status=HTTPStatus.CONFLICT,
            )
        chosen = next((each for each in open_seats if seat in (None, each.number)), None)
        if chosen is None:
            raise UserError("That seat is not open. Choose another.", status=HTTPStatus.CONFLICT)
        limits.require_room_for_a_game(player)
        seat_person(chosen, player, name, change.seats)
        chosen.save()
        save_and_start_if_full(change)
    return change.table


def start(player: Player, table: Table) -> Table:
    """Fill the open seats with house bots, so that the game begins."""
    with store.change(table.pk) as change:
        table = change.table
        if require_seat(change, player).number != table.host_seat:
            raise PermissionDenied("Only the person who made this table can start the game.")
        if table.state == Table.State.WAITING:
            for seat in change.seats:
                if seat.kind == "open":
                    partner = table.rules.partner_of(seat.number)
                    is_partner = partner is not None and change.seats[partner].is_person
                    seat_bot(seat, opponents.get_house_version(is_partner=is_partner))
                    seat.save()
            save_and_start_if_full(change)
    return table


def come_back(player: Player, table: Table) -> Table:
    """Take the seat back from the stand-in."""
    with store.change(table.pk) as change:
        seat = require_seat(change, player)
        if seat.stand_in and not change.table.is_over:
            if seat.stand_in == Seat.StandIn.LEFT:
                limits.require_room_for_a_game(player)
            change.set_stand_in(seat, "")
            change.save()
    return change.table


def leave(player: Player, table: Table) -> Table:
    """Give up the seat. Friends play on with a stand-in, and an empty table is abandoned."""
    with store.change(table.pk) as change:
        table, seat = change.table, require_seat(change, player)
        if table.is_over:
            return table
        if table.state == Table.State.PLAYING:
            change.set_stand_in(seat, Seat.StandIn.LEFT)
            if not get_remaining_people(change.seats):
                table.state = Table.State.ABANDONED
        elif seat.number == table.host_seat:
            table.state = Table.State.ABANDONED
        else:
            seat.user, seat.guest, seat.label = None, "", ""
            seat.save()
        change.save()
    return table


def abandon(tables: QuerySet[Table]) -> int:
    """End the unfinished games among these, and return how many there were."""
    unfinished, count = tables.filter(state__in=Table.UNFINISHED_STATES), 0
    for pk in unfinished.values_list("pk", flat=True):
        with store.change(pk) as change:
            # It may have changed before it was locked.
            if unfinished.filter(pk=pk).exists():
                change.table.state = Table.State.ABANDONED
                change.save()
                count += 1
    return count


def get_remaining_people(seats: Sequence[Seat]) -> list[Seat]:
    return [seat for seat in seats if seat.is_person and seat.stand_in != Seat.StandIn.LEFT]


def remove_user(user: User, **kwargs: object) -> None:
    """Delete the games that a deleted user played alone. Friends keep the games they shared."""
    player = Player(user)
    tables = Table.objects.filter(pk__in=player.get_seats().values("table"))
    for table in tables.prefetch_related("seats").order_by("pk"):
        leave(player, table)
        if sum(seat.is_person for seat in table.seats.all()) == 1:
            jobs.get_jobs(table).delete()
            table.delete()
