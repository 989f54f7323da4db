"""Computes the review of a replay. It uses one core, and gives the same result each time."""

from collections.abc import Collection
from functools import cache

from bots.house.expert.analyst.networks import Networks
from matches.replay import Action, Playback, Replay, RoundRecord
from matches.review.outlook import build_outlook
from matches.review.schema import Review, ReviewError, RoundReview
from matches.review.summary import build_review
from matches.review.verdict import judge
from spades import Game

load_networks = cache(Networks)


def review_game(
    replay: Replay, seats: Collection[int] | None = None, *, effort: float = 1.0
) -> Review:
    """Review these seats' decisions, or those of all. `effort` multiplies the sampled deals."""
    numbers = range(1, len(replay.rounds) + 1)
    rounds = [review_round(replay, number, seats, effort=effort) for number in numbers]
    return build_review(replay, rounds, seats)


def review_round(
    replay: Replay, number: int, seats: Collection[int] | None = None, *, effort: float = 1.0
) -> RoundReview:
    """Review one round, counted from 1."""
    if not 1 <= number <= len(replay.rounds):
        raise ReviewError(f"There is no round {number}. This game has {len(replay.rounds)}.")
    networks, games, decisions = load_networks(), _list_positions(replay, number), []
    for index, action in enumerate(replay.rounds[number - 1].actions):
        game = games[index]
        # The referee plays for a seat that has faulted.
        if action.seat in game.forfeited or (seats is not None and action.seat not in seats):
            continue
        request = dict(game.round.request())
        if verdict := judge(networks, replay.rules, request, action.action, index, effort):
            decisions.append(verdict)
    return RoundReview(build_outlook(networks, games), decisions)


def _list_positions(replay: Replay, number: int) -> list[Game]:
    """Return the game before each action of the round, and after the last."""
    playback, games = Playback(replay), []
    for event in playback:
        if isinstance(event, Action) and playback.game.round.number == number:
            games.append(playback.game.copy())
        elif isinstance(event, RoundRecord) and playback.game.round.number == number:
            break
    return [*games, playback.game]
