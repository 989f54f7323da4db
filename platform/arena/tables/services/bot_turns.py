"""Takes in what a table's bots have done. The site checks every move, and trusts no worker."""

from datetime import timedelta

from django.db.models import F, TextField, Value
from django.db.models.functions import Concat, Right
from django.utils import timezone

from arena.accounts.notices import send_notice
from arena.jobs.handlers import InvalidResult
from arena.tables.models import Move, Seat, Table
from arena.tables.services import store
from matches.faults import describe_fault
from matches.tables import messages
from spades import IllegalAction

# The end of a longer log is kept, since that is where a fault shows.
MAX_LOG_CHARACTERS = 64_000
# Anyone can make a broken bot fault again, so its owners are told at most this often.
NOTICE_INTERVAL = timedelta(hours=1)


def accept_report(table_id: int, report: messages.TableReport) -> Table:
    """Apply a worker's report. Moves for a position that the table has left are dropped."""
    with store.change(table_id) as change:
        table = change.table
        _append_logs(change, report.logs)
        if table.state != Table.State.PLAYING:
            return table
        if report.position == table.position:
            _add_moves(change, report.moves)
            if table.hint_wanted and report.hint in change.game.round.legal_actions():
                table.hint_wanted, table.hint = False, report.hint
        for fault in report.faults:
            _replace_faulted_bot(change, fault)
        change.save()
    return table


def build_update(table: Table, start: int) -> messages.TableUpdate:
    """Return what a worker needs to know, if it has the moves before `start`."""
    moves = store.load_game(table).moves[start:]
    return messages.TableUpdate(
        version=table.version,
        start=start,
        moves=[messages.Move(move.action, int(move.ms)) for move in moves],
        stand_in_seats=store.get_stand_in_seats(table),
        hint_wanted=table.hint_wanted,
    )


def _add_moves(change: store.Change, moves: list[messages.Move]) -> None:
    game, stand_in_seats = change.game, store.get_stand_in_seats(change.table)
    for move in moves:
        # A person may have taken their seat back while the stand-in was thinking.
        if (due := game.due) is None or (change.seats[due].is_person and due not in stand_in_seats):
            return
        try:
            if due in stand_in_seats:
                change.add_move(move.action, origin=Move.Origin.STAND_IN)
            else:
                ms = min(move.ms, game.clock.move_ms + game.get_bank_ms(due))
                change.add_move(move.action, ms, move.note or "")
        except IllegalAction as error:
            raise InvalidResult(f"seat {due} made an illegal move: {error}") from error


def _append_logs(change: store.Change, logs: dict[int, str]) -> None:
    for seat in change.seats:
        if seat.version_id and (text := logs.get(seat.number)):
            added = Value(text[-MAX_LOG_CHARACTERS:].replace("\0", "\ufffd"))
            whole = Concat(F("log"), added, output_field=TextField())
            Seat.objects.filter(pk=seat.pk).update(log=Right(whole, MAX_LOG_CHARACTERS))


def _replace_faulted_bot(change: store.Change, fault: messages.SeatFault) -> None:
    seat = next((each for each in change.seats if each.number == fault.seat), None)
    if seat is None or seat.version is None or seat.stand_in:
        return
    table, owners = change.table, seat.version.bot.owners
    seat.stand_in, seat.fault = Seat.StandIn.FAULT, fault.message
    seat.fault_summary = describe_fault(fault.kind, fault.decision)
    seat.save(update_fields=["stand_in", "fault", "fault_summary"])

    text = f"{seat.version} had a fault in a game with people, and was replaced. "
    since = timezone.now() - NOTICE_INTERVAL
    told = owners.filter(notices__text__startswith=text, notices__created_at__gt=since)
    text += seat.fault_summary
    for owner in owners.exclude(pk__in=told):
        if table.is_private and change.seats[table.host_seat].user_id != owner.pk:
            send_notice(
                [owner], f"{text} The game is private.", seat.version.bot.get_absolute_url()
            )
        else:
            details = "The details and its log are on the game's page once the game is over."
            send_notice([owner], f"{text} {details}", table.get_absolute_url())
