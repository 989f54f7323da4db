"""A person's turn: their action, a hint, and what happens when their time runs out."""

from http import HTTPStatus

from django.utils import timezone

from arena.common.exceptions import UserError
from arena.jobs.leases import MAX_DETECTION_DELAY
from arena.tables.models import Seat, Table
from arena.tables.players import Player
from arena.tables.services import seating, store
from spades import IllegalAction


def act(player: Player, table: Table, request_id: int, action: object) -> Table:
    """Answer the request with this id. A stale id or an illegal action changes nothing."""
    with store.change(table.pk) as change:
        seat = _require_turn(change, player)
        request = change.game.build_request()
        if request_id != request["id"]:
            raise UserError(
                f"The game has moved on: the open request is {request['id']}, not {request_id}.",
                status=HTTPStatus.CONFLICT,
            )
        try:
            change.add_move(action)  # type: ignore[arg-type]
        except IllegalAction as error:
            raise UserError(str(error)) from None
        if seat.stand_in:
            change.set_stand_in(seat, "")
        change.save()
    return change.table


def is_alone(table: Table, seat: Seat) -> bool:
    return seating.get_remaining_people(list(table.seats.all())) == [seat]


def ask_for_hint(player: Player, table: Table) -> Table:
    """Have a house bot suggest an action. It sees only what the seat sees."""
    with store.change(table.pk) as change:
        table = change.table
        if not is_alone(table, _require_turn(change, player)):
            raise UserError(
                "Hints are only for games without other people.", status=HTTPStatus.CONFLICT
            )
        if table.hint is None and not table.hint_wanted:
            table.hint_wanted = True
            change.save()
    return table


def end_overdue_turn(table_id: int) -> None:
    """Give the seat to the stand-in. If the time ran out during an outage, restart the timer."""
    with store.change(table_id) as change:
        deadline, due, now = change.table.deadline, change.game.due, timezone.now()
        if deadline is None or deadline > now or due is None:
            return
        if now - deadline > MAX_DETECTION_DELAY:
            change.table.deadline = None
        else:
            change.set_stand_in(change.seats[due], Seat.StandIn.AWAY)
        change.save()


def _require_turn(change: store.Change, player: Player) -> Seat:
    seat, table = seating.require_seat(change, player), change.table
    if table.state != Table.State.PLAYING:
        problem = "This game is over." if table.is_over else "The game has not started yet."
        raise UserError(problem, status=HTTPStatus.CONFLICT)
    if change.game.due != seat.number:
        raise UserError("It is not your turn.", status=HTTPStatus.CONFLICT)
    return seat
