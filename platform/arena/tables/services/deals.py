"""Lets a person play one round of a finished game again, with the same cards and the same score.

The new table has the game's seed and a copy of its earlier rounds, and ends after that round. So
its replay is valid, and it deals nothing that the game did not. The seed is in the replay that the
person was allowed to read, but others may not be allowed to, so the table is private.
"""

from http import HTTPStatus
from typing import Any

from django.contrib.auth.models import AnonymousUser

import arena.games.access
from arena.bots.models import Version
from arena.common.exceptions import UserError
from arena.games.models import Game
from arena.tables import access
from arena.tables.models import Table
from arena.tables.players import Player
from arena.tables.presentation.comparison import summarise_round
from arena.tables.services import creation
from matches.replay import Replay
from matches.tables.game import TableGame


def find_source(player: Player, key: dict[str, Any]) -> Game | Table:
    """Return a game that the player may see, by a table's `id` or by `match`, `board`, `table`."""
    if "id" in key:
        return access.get_table_or_404(player, key["id"])
    user = player.user or AnonymousUser()
    return arena.games.access.get_game_or_404(user, key["match"], key["board"], key["table"])


def play_deal(player: Player, source: Game | Table, round: int = 1, seat: int = 0) -> Table:
    """Seat the player with the cards that this seat had in this round of the source."""
    key: dict[str, Any] = (
        {"id": source.key}
        if isinstance(source, Table)
        else {"match": source.match_id, "board": source.board, "table": source.table}
    )
    # Looking it up again means that no caller can pass a game that the player may not see.
    source = find_source(player, key)
    replay, versions = _read_source(player, source)
    rules = source.rules if isinstance(source, Table) else source.match.rules
    played = [record for record in replay.rounds if record.scores is not None]
    if not 1 <= round <= len(played):
        raise UserError(f"This game has no round {round} that was played to its end.", "round")
    if seat not in range(rules.seats):
        raise UserError(f"This game's seats are 0 to {rules.seats - 1}, not {seat}.", "seat")

    original = TableGame(rules, replay.clock, replay.match.seed, replay.board, round)
    if original.get_deck(round) != played[round - 1].deck:
        raise UserError("This deal cannot be played again yet.", status=HTTPStatus.CONFLICT)
    for record in played[:round]:
        for move in record.actions:
            original.apply(move.action)

    occupants: list[creation.Occupant] = []
    substitutes = []
    for number, version in enumerate(versions):
        if number == seat:
            occupants.append(player)
            continue
        is_partner = number == rules.partner_of(seat)
        occupants.append(creation.find_playable_version(player, version, is_partner=is_partner))
        if occupants[-1] != version:
            substitutes.append(f"{occupants[-1]} played in place of {version or 'a person'}.")
    # A person's name is not kept here, where deleting their account would not remove it.
    name = replay.seats[seat].name if versions[seat] else "the original player"
    deal = {
        "source": key,
        "source_url": source.get_absolute_url(),
        "original": summarise_round(original.round, seat, name),
        "has_next_round": round < len(played),
        "substitutes": list(dict.fromkeys(substitutes)),
    }
    return creation.save_new_table(
        player,
        rules,
        occupants,
        earlier_actions=[move.action for record in played[: round - 1] for move in record.actions],
        seed=replay.match.seed,
        board=replay.board,
        deal_round=round,
        deal=deal,
    )


def play_next_deal(player: Player, table: Table) -> Table:
    if table.deal is None or table.deal_round is None:
        raise UserError("This table does not play a deal of another game.")
    source = find_source(player, table.deal["source"])
    return play_deal(player, source, table.deal_round + 1, table.host_seat)


def _read_source(player: Player, source: Game | Table) -> tuple[Replay, list[Version | None]]:
    """Return the replay, and the version at each seat."""
    if isinstance(source, Table):
        return access.read_replay(source, player), [seat.version for seat in source.seats.all()]
    replay = arena.games.access.read_replay(source, set())
    by_position = dict(source.match.participants.values_list("position", "version"))
    versions = Version.objects.select_related("bot").in_bulk(by_position.values())
    return replay, [versions[by_position[bot]] for bot in replay.seating]
