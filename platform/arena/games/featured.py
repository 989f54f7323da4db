"""Choosing the game that the home page shows."""

from django.contrib.auth.models import AnonymousUser

from arena.games.models import Game, Match
from matches.summary import GameSummary

RECENT_MATCHES = 20
FIRST_BOARDS = 2
# The page loads the whole game, and a very long game is rarely interesting.
MAX_ROUNDS = 20


def choose_featured_game() -> Game | None:
    """Return the most interesting of the recent public games, or None if there are none."""
    public = Match.objects.visible_to(AnonymousUser())
    finished = public.filter(state=Match.State.FINISHED, replays_expired=False)
    recent = list(finished.order_by("-pk").values_list("pk", flat=True)[:RECENT_MATCHES])
    games = Game.objects.filter(match__in=recent, board__lte=FIRST_BOARDS).exclude(replay_file="")
    played = [game for game in games.order_by("-match", "board", "table") if game.summary.rounds]
    return max(played, key=lambda game: _get_sort_key(game.summary), default=None)


def _get_sort_key(game: GameSummary) -> tuple[bool, bool, bool, bool, int]:
    """Prefer no faults, then a normal length, a close finish, partnerships and a small margin."""
    best, second = sorted(game.scores, reverse=True)[:2]
    has_partnerships = len(game.seating) > len(game.scores)
    is_close = second > best / 2
    return (
        not game.faults,
        game.rounds <= MAX_ROUNDS,
        game.reason == "target" and is_close,
        has_partnerships,
        second - best,
    )
