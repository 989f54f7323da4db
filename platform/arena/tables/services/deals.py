"""Lets a person play one round of a finished game again, with the same cards and the same score.

The new table has the game's seed and a copy of its earlier rounds, and ends after that round. So
its replay is valid, and it deals nothing that the game did not. The seed is in the replay that the
person was allowed to read, but others may not be allowed to, so the table is private.
"""

from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.urls import reverse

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
from spades import Rules


@dataclass(frozen=True)
class Source:
    """A finished game that the player may see, with the version at each seat."""

    key: dict[str, Any]
    url: str
    rules: Rules
    replay: Replay
    versions: list[Version | None]

    def list_actions(self, round: int, index: int | None = None) -> list[int | str]:
        """Return the game's actions before this one of the round, or up to the round's end."""
        *earlier, last = (record.actions for record in self.replay.rounds[:round])
        return [move.action for moves in [*earlier, last[:index]] for move in moves]

    def play_until(self, round: int, index: int | None = None) -> TableGame:
        replay = self.replay
        game = TableGame(self.rules, replay.clock, replay.match.seed, replay.board, round)
        # A table deals from the seed, and must show no cards but those of the replay.
        if game.get_deck(round) != replay.rounds[round - 1].deck:
            raise UserError("This deal cannot be played again yet.", status=HTTPStatus.CONFLICT)
        for action in self.list_actions(round, index):
            game.apply(action)
        return game


def find_source(player: Player, key: dict[str, Any]) -> Game | Table:
    """Return a game that the player may see, by a table's `id` or by `match`, `board`, `table`."""
    if "id" in key:
        return access.get_table_or_404(player, key["id"])
    user = player.user or AnonymousUser()
    return arena.games.access.get_game_or_404(user, key["match"], key["board"], key["table"])


def read_source(player: Player, source: Game | Table) -> Source:
    key: dict[str, Any] = (
        {"id": source.key}
        if isinstance(source, Table)
        else {"match": source.match_id, "board": source.board, "table": source.table}
    )
    # Looking it up again means that no caller can pass a game that the player may not see.
    source = find_source(player, key)
    if isinstance(source, Table):
        url = reverse("tables:replay", args=[source.key])
        seated = [seat.version for seat in source.seats.all()]
        return Source(key, url, source.rules, access.read_replay(source, player), seated)
    replay = arena.games.access.read_replay(source, set())
    by_position = dict(source.match.participants.values_list("position", "version"))
    versions = Version.objects.select_related("bot").in_bulk(by_position.values())
    seated = [versions[by_position[bot]] for bot in replay.seating]
    return Source(key, source.get_absolute_url(), source.match.rules, replay, seated)


def play_deal(player: Player, source: Game | Table, round: int = 1, seat: int = 0) -> Table:
    """Seat the player with the cards that this seat had in this round of the source."""
    original = read_source(player, source)
    replay, rules, versions = original.replay, original.rules, original.versions
    played = [record for record in replay.rounds if record.scores is not None]
    if not 1 <= round <= len(played):
        raise UserError(f"This game has no round {round} that was played to its end.", "round")
    if seat not in range(rules.seats):
        raise UserError(f"This game's seats are 0 to {rules.seats - 1}, not {seat}.", "seat")
    ending = original.play_until(round).round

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
        "source": original.key,
        "source_url": original.url,
        "original": summarise_round(ending, seat, name),
        "has_next_round": round < len(played),
        "substitutes": list(dict.fromkeys(substitutes)),
    }
    return creation.save_new_table(
        player,
        rules,
        occupants,
        earlier_actions=original.list_actions(round, 0),
        seed=replay.match.seed,
        board=replay.board,
        deal_round=round,
        deal=deal,
    )


def play_next_deal(player: Player, table: Table) -> Table:
    if table.deal is None or table.deal_round is None or table.is_try:
        raise UserError("This table does not play a whole deal of another game.")
    source = find_source(player, table.deal["source"])
    return play_deal(player, source, table.deal_round + 1, table.host_seat)
