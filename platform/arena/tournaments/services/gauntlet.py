"""A gauntlet's deals and scores.

A replay shows its seed, and whoever knows the seed can write a bot for those very cards. So the
marked matches are published only when the gauntlet finishes, and an entry that changes after that
is marked on a new set of deals. Each set, and the practice deals, has its own seed.
"""

import hmac
from collections import defaultdict
from collections.abc import Iterable

import msgspec
from django.utils import timezone

from arena.games.models import Game
from arena.tournaments.models import Entry, Tournament
from arena.tournaments.services import store
from matches.summary import GameSummary, board_results
from ranking.gauntlet_score import BoardScore, score_board
from spades import Rules


def get_marking_seed(tournament: Tournament, deal_set: int) -> str:
    return _derive_seed(tournament, f"marking/{deal_set}")


def get_practice_seed(tournament: Tournament) -> str:
    return _derive_seed(tournament, "practice")


def _derive_seed(tournament: Tournament, purpose: str) -> str:
    assert tournament.secret_seed
    return hmac.digest(tournament.secret_seed.encode(), purpose.encode(), "sha256").hex()


def note_publication(tournament: Tournament) -> None:
    """Record that the deals played so far are no longer secret."""
    store.save(tournament, published_at=[*tournament.published_at, timezone.now().timestamp()])


def choose_deal_set(tournament: Tournament, entry: Entry) -> int:
    """Return the first set of deals that was still secret when the entry's version was chosen."""
    assert entry.version
    chosen_at = max(entry.created_at, entry.version.requested_at).timestamp()
    return sum(published_at <= chosen_at for published_at in tournament.published_at)


def score_matches(match_ids: Iterable[int], rules: Rules) -> dict[int, tuple[BoardScore, ...]]:
    """Return the first participant's score on each board of these finished matches, by match id."""
    games = defaultdict(list)
    for pk, result in Game.objects.filter(match__in=match_ids).values_list("match", "result"):
        games[pk].append(msgspec.convert(result, GameSummary))
    return {pk: _score_games(summaries, rules) for pk, summaries in games.items()}


def _score_games(games: list[GameSummary], rules: Rules) -> tuple[BoardScore, ...]:
    faulted = {game.board for game in games if any(bot == 0 for bot, _ in game.faults)}
    return tuple(
        score_board(result.ranks, result.points, result.board in faulted, rules)
        for result in board_results(games)
    )
