"""Finds the user's games on an arena and saves them in a folder, for `spar download`."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from matches.local import game_name
from spar.api_client import ApiClient, GoneError, make_path
from spar.errors import UsageError
from spar.files import write_atomically


class Participant(msgspec.Struct):
    bot: str
    version: int
    wins: int
    faults: int


class Match(msgspec.Struct):
    id: int
    state: str
    bots: list[Participant]
    boards_done: int
    seed: str | None
    replays_expired: bool

    @property
    def game_count(self) -> int:
        return self.boards_done * len(self.bots)


class Fault(msgspec.Struct):
    bot: int


class Game(msgspec.Struct):
    board: int
    table: int
    seating: list[int]
    ranks: list[int]
    faults: list[Fault]


class OwnGame(NamedTuple):
    match: Match
    game: Game
    # The positions, in the match, of the user's bots.
    positions: list[int]


class SavedGame(NamedTuple):
    outcome: Literal["downloaded", "present", "expired"]
    replay: Path
    logs: int = 0
    logs_expired: bool = False


@dataclass(frozen=True)
class GameFilter:
    bots: list[str]
    version: int | None
    lost: bool
    faulted: bool
    whole_boards: bool
    # The filters that the API's list of matches applies.
    match_query: dict[str, str | int]

    def may_accept(self, match: Match, position: int) -> bool:
        """Whether the match's totals allow that this bot has a game that passes the filter."""
        own = match.bots[position]
        if own.bot not in self.bots or self.version not in (None, own.version):
            return False
        return not (self.lost and own.wins == match.game_count) and own.faults >= self.faulted

    def accepts(self, game: Game, position: int) -> bool:
        has_faulted = any(fault.bot == position for fault in game.faults)
        return (not self.lost or game.ranks[position] > 1) and (not self.faulted or has_faulted)


class GameFinder:
    """Yields the games that pass a filter, newest match first, and counts what it passes over."""

    def __init__(self, client: ApiClient, wanted: GameFilter) -> None:
        self._client, self._wanted = client, wanted
        self.expired_matches = self.unfinished_matches = 0

    def find_boards(self) -> Iterator[list[OwnGame]]:
        """Yield lists of games that belong together: a whole board, or else one game."""
        wanted = self._wanted
        for match in self._list_matches():
            positions = [each for each in range(len(match.bots)) if wanted.may_accept(match, each)]
            if not positions:
                continue
            if match.state == "playing":
                self.unfinished_matches += 1
            elif match.replays_expired:
                self.expired_matches += 1
            else:
                yield from self._find_in_match(match, positions)

    def _find_in_match(self, match: Match, positions: list[int]) -> Iterator[list[OwnGame]]:
        wanted = self._wanted
        own = [position for position, each in enumerate(match.bots) if each.bot in wanted.bots]
        games = self._client.iterate(make_path("matches", match.id, "games"), Game)
        for _, grouped in groupby(
            games, lambda game: (game.board, wanted.whole_boards or game.table)
        ):
            group = list(grouped)
            if any(wanted.accepts(game, position) for game in group for position in positions):
                yield [OwnGame(match, game, own) for game in group]

    def _list_matches(self) -> Iterator[Match]:
        # The API's `lost` is not used, because a bot also loses games in a match that it wins.
        query = self._wanted.match_query | ({"faulted": "true"} if self._wanted.faulted else {})
        lists = [
            self._client.iterate("matches/", Match, bot=bot, **query) for bot in self._wanted.bots
        ]
        # A match is listed twice if two of the bots are in it, or if new matches shift the pages.
        seen = set()
        for match in heapq.merge(*lists, key=lambda match: -match.id):
            if match.id not in seen:
                seen.add(match.id)
                yield match


def save_game(client: ApiClient, own: OwnGame, folder: Path) -> SavedGame:
    """Save a game's replay and the user's logs, unless the replay is in the folder already."""
    match, game, positions = own
    name = game_name(game.board, game.table)
    replay = folder / f"match-{match.id}" / f"{name}.json"
    if replay.exists():
        _require_same_arena(replay, match)
        return SavedGame("present", replay)
    path = make_path("matches", match.id, "games", game.board, game.table)
    try:
        content = client.fetch_file(f"{path}replay/")
    except GoneError:
        return SavedGame("expired", replay)

    replay.parent.mkdir(parents=True, exist_ok=True)
    logs, logs_expired = 0, False
    try:
        for seat in (seat for seat, bot in enumerate(game.seating) if bot in positions):
            if log := client.fetch_file(f"{path}seats/{seat}/log/"):
                replay.with_name(f"{name}-seat-{seat}.log").write_bytes(log)
                logs += 1
    except GoneError:
        logs_expired = True
    # The replay appears last and all at once, so a game that was interrupted is fetched again.
    with write_atomically(replay) as file:
        file.write(content)
    return SavedGame("downloaded", replay, logs, logs_expired)


def _require_same_arena(replay: Path, match: Match) -> None:
    """Two arenas have matches with the same numbers, but never with the same seed."""
    if match.seed and match.seed.encode() not in replay.read_bytes():
        raise UsageError(
            f"{replay} is not a replay of match {match.id} of this arena. It is damaged, or it "
            "came from another arena. Delete it, or download to another folder."
        )
