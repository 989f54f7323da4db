"""Who may see a table, and its replay, logs and faults. Both the pages and the API use it."""

from http import HTTPStatus

from django.db.models import QuerySet
from django.http import Http404

from arena.common.exceptions import UserError
from arena.tables.models import Move, Table
from arena.tables.players import Player
from arena.tables.presentation.replay import build_replay
from arena.tables.services import store
from matches.replay import ActionDetail, Replay
from viewer.frames import STAND_IN_NOTE

ORIGIN_NOTES: dict[str, str] = {
    Move.Origin.STAND_IN: STAND_IN_NOTE,
    Move.Origin.COPIED: "This move is copied from the original game.",
}


def get_table_or_404(player: Player, key: str) -> Table:
    """Return the table with its seats. Its key is all that a spectator needs."""
    table = Table.objects.filter(key=key).prefetch_related("seats").first()
    if table is None or (table.is_private and not table.get_seat(player)):
        raise Http404("There is no such table. Check the link: old games are deleted.")
    return table


def get_own_tables(player: Player) -> QuerySet[Table]:
    tables = Table.objects.filter(pk__in=player.get_seats().values("table"))
    return tables.prefetch_related("seats").order_by("-pk")


def get_owned_seats(table: Table, player: Player) -> set[int]:
    """Return the seats of the player's own bots. Operators get no extra access."""
    if player.user is None:
        return set()
    return set(
        table.seats.filter(version__bot__owners=player.user).values_list("number", flat=True)
    )


def require_replay(table: Table) -> None:
    """Refuse a game that is not finished, since its replay and its review show every hand."""
    if table.state != Table.State.FINISHED:
        problem = "was abandoned, so it has no replay" if table.is_over else "is not over yet"
        raise UserError(f"This game {problem}.", status=HTTPStatus.CONFLICT)


def read_replay(table: Table, player: Player) -> Replay:
    """Return the replay of a finished game, with the notes of the player's own bots only."""
    require_replay(table)
    game, owned_seats = store.load_game(table), get_owned_seats(table, player)
    replay = build_replay(table, game)
    actions = [action for record in replay.rounds for action in record.actions]
    annotated = table.moves.exclude(note="", origin="").values_list("position", "note", "origin")
    for position, note, origin in annotated:
        action = actions[position]
        if origin or action.seat in owned_seats:
            action.detail = ActionDetail(action.ms, ORIGIN_NOTES.get(origin, note))
    return replay


def read_logs(table: Table, player: Player) -> dict[int, str]:
    """Return the logs of the player's own bots by seat, or nothing until the game is over."""
    return _read_own_texts(table, player, "log")


def read_faults(table: Table, player: Player) -> dict[int, str]:
    """Return the explanation of each fault of the player's own bots, once the game is over."""
    return {seat: text for seat, text in _read_own_texts(table, player, "fault").items() if text}


def _read_own_texts(table: Table, player: Player, field: str) -> dict[int, str]:
    seats = get_owned_seats(table, player) if table.is_over else set()
    return dict(table.seats.filter(number__in=seats).values_list("number", field))
