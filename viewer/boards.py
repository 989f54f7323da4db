"""Groups games into boards, in whatever order their replays come."""

from collections import defaultdict
from collections.abc import Hashable
from typing import Generic, TypeVar

from matches.replay import Replay

Game = TypeVar("Game")


class Boards(Generic[Game]):
    """Keeps any value for each game. A board is a dictionary of those, by table."""

    def __init__(self) -> None:
        self.boards: list[dict[int, Game]] = []
        self._by_deals: defaultdict[Hashable, list[dict[int, Game]]] = defaultdict(list)

    def add(self, replay: Replay, game: Game) -> dict[int, Game]:
        """Add a game to its board, and return that board."""
        bots = frozenset((seat.bot, seat.name, seat.version) for seat in replay.seats)
        # A match that is played again with the same seed gives a second board with the same deals.
        alike = self._by_deals[replay.match.seed_hash, replay.board, replay.rules, bots]
        board = next((board for board in alike if replay.table not in board), None)
        if board is None:
            board = {}
            alike.append(board)
            self.boards.append(board)
        board[replay.table] = game
        return board
