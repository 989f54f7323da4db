"""The two kinds of game that have a review. Whoever may read the replay may read the review."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from django.urls import reverse

import arena.games.access
import arena.tables.access
from arena.games.models import Game
from arena.reviews.models import GameReview
from arena.tables.models import Table
from arena.tables.players import Player
from matches.replay import Replay
from spades import Rules


@dataclass(frozen=True)
class ReviewSource:
    """A game whose replay the reader may see. Reading the replay is slow, so polls avoid it."""

    key: dict[str, Game | Table]
    page_url: str
    read_replay: Callable[[], Replay]
    # Where a deal is played again, what comes before this round and index is only a copy.
    first_round: int = 1
    first_index: int = 0
    # Such a replay's rules end the game with that round. Judged by them, a gamble would be right
    # for the side that is behind, so it is judged by these rules, under which it was played.
    rules: Rules | None = None

    def find_review(self) -> GameReview | None:
        return GameReview.objects.filter(**self.key).defer("replay").first()


def get_game_source(game: Game) -> ReviewSource:
    if error := arena.games.access.get_replay_error(game):
        raise error
    read_replay = partial(arena.games.access.read_replay, game, set())
    return ReviewSource({"game": game}, game.get_absolute_url(), read_replay)


def get_table_source(table: Table) -> ReviewSource:
    arena.tables.access.require_replay(table)
    read_replay = partial(arena.tables.access.read_replay, table, Player())
    page_url = reverse("tables:replay", args=[table.key])
    first_round, first_index = table.deal_round or 1, table.deal_index or 0
    rules = table.rules if table.deal_round else None
    return ReviewSource({"table": table}, page_url, read_replay, first_round, first_index, rules)
