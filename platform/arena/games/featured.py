"""Choosing the game that plays on the home page."""

from django.contrib.auth.models import AnonymousUser

from arena.games.models import Game, Match
from matches.summary import GameSummary

RECENT_MATCHES = 20
FIRST_BOARDS = 2
# The page loads the whole game, and one that drags on is seldom a good one.
MOST_ROUNDS = 20


def choose_featured_game() -> Game | None:
    """Of the latest games that everyone may see, the closest that was played to its end."""
    public = Match.objects.visible_to(AnonymousUser())
    over = public.filter(state=Match.State.FINISHED, replays_expired=False)
    recent = list(over.order_by("-pk").values_list("pk", flat=True)[:RECENT_MATCHES])
    games = Game.objects.filter(match__in=recent, board__lte=FIRST_BOARDS).exclude(replay_file="")
    played = [game for game in games.order_by("-match", "board", "table") if game.summary.rounds]
    return max(played, key=lambda game: _merit(game.summary), default=None)


def _merit(game: GameSummary) -> tuple[bool, bool, bool, bool, int]:
    best, second = sorted(game.scores, reverse=True)[:2]
    partners = len(game.seating) > len(game.scores)
    close_enough = second > best / 2
    return (
        not game.faults,
        game.rounds <= MOST_ROUNDS,
        game.reason == "target" and close_enough,
        partners,
        second - best,
    )
