"""Loads a table's game, and saves changes to it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache

from django.conf import settings
from django.db import transaction
from django.db.models import prefetch_related_objects
from django.shortcuts import get_object_or_404
from django.utils import timezone

from arena.tables.models import Move, Seat, Table
from arena.tables.services import jobs
from matches.tables.game import TableGame

GAMES_CACHED = 200
# A page shows the bots' cards one by one, so a person learns of their turn a little late. The
# timer runs longer by this share of a turn.
PACING_ALLOWANCE = 1 / 6


@dataclass
class _CachedGame:
    game: TableGame | None = None


@lru_cache(maxsize=GAMES_CACHED)
def _get_cached_game(key: str) -> _CachedGame:
    return _CachedGame()


def load_game(table: Table) -> TableGame:
    """Return the game at the table's position. It is shared with other threads: do not change it.

    Moves never change, so a process keeps the game and reads only the moves that are new to it.
    """
    cached = _get_cached_game(table.key)
    game = cached.game
    if game is None or game.position > table.position:
        game = TableGame(table.rules, table.clock, table.seed, table.board, table.deal_round)
    if game.position < table.position:
        game = game.copy()
        moves = Move.objects.filter(
            table=table, position__range=(game.position, table.position - 1)
        )
        for action, ms in moves.order_by("position").values_list("action", "ms"):
            game.apply(action, ms)
    cached.game = game
    return game


def get_stand_in_seats(table: Table) -> list[int]:
    """Return the seats that the stand-in plays. With nobody present, the game waits for people."""
    seats = table.seats.all()
    is_watched = any(seat.is_present for seat in seats)
    return [seat.number for seat in seats if seat.stand_in and (is_watched or not seat.is_person)]


class Change:
    """A locked table with its seats and its own copy of the game."""

    def __init__(self, table: Table) -> None:
        prefetch_related_objects([table], "seats")
        self.table = table
        self.seats = list(table.seats.all())
        self.game = load_game(table).copy()
        self._moves: list[Move] = []
        self._saved_values = self._get_values()

    def add_move(self, action: int | str, ms: int = 0, note: str = "", origin: str = "") -> None:
        """Make a move for the seat that is due. Raises IllegalAction."""
        position = self.game.position
        action = self.game.apply(action, ms).action
        self._moves.append(
            Move(
                table=self.table, position=position, action=action, ms=ms, note=note, origin=origin
            )
        )

    def set_stand_in(self, seat: Seat, reason: str) -> None:
        seat.stand_in = reason
        seat.save(update_fields=["stand_in"])

    def save(self) -> None:
        """Store the moves, work out what the table now waits for, and raise its version."""
        table, game = self.table, self.game
        if self._moves:
            Move.objects.bulk_create(self._moves)
            table.position, table.scores = game.position, list(game.game.scores)
            table.hint_wanted, table.hint, table.deadline = False, None, None
        if outcome := game.game.outcome():
            table.state, table.ranks = Table.State.FINISHED, list(outcome.ranks)
        self._update_waiting()
        table.version += 1
        table.worker_problem, table.updated_at = "", timezone.now()
        values = self._get_values()
        table.save(
            update_fields=[name for name in values if values[name] != self._saved_values[name]]
        )
        if table.state == Table.State.ABANDONED:
            jobs.get_jobs(table).delete()
        elif self._starts_to_need_bots():
            jobs.ensure_job(table)
        transaction.on_commit(lambda: setattr(_get_cached_game(table.key), "game", game))

    def _starts_to_need_bots(self) -> bool:
        table, before = self.table, self._saved_values
        if before["state"] == Table.State.WAITING and table.state == Table.State.PLAYING:
            # The bots start up while a person looks at their cards.
            return any(seat.version_id for seat in self.seats)
        return table.bot_due and not before["bot_due"]

    def _update_waiting(self) -> None:
        table, due = self.table, self.game.due
        if table.state != Table.State.PLAYING or due is None:
            table.bot_due, table.deadline = False, None
            return
        seat = self.seats[due]
        table.bot_due = table.hint_wanted or not seat.is_person or due in get_stand_in_seats(table)
        if not seat.is_present or sum(each.is_present for each in self.seats) < 2:
            table.deadline = None
        elif table.deadline is None:
            seconds = settings.SPAR_TABLE_TURN_SECONDS * (1 + PACING_ALLOWANCE)
            table.deadline = timezone.now() + timedelta(seconds=seconds)

    def _get_values(self) -> dict[str, object]:
        return {each.attname: getattr(self.table, each.attname) for each in Table._meta.fields}


@contextmanager
def change(table_id: int) -> Iterator[Change]:
    """Lock a table for the block. Call `save` on the result, at most once, to change it."""
    with transaction.atomic():
        yield Change(get_object_or_404(Table.objects.select_for_update(no_key=True), pk=table_id))
