"""Who may ask for a review, and how often. Reading one is free."""

import math

from django.conf import settings

from arena.accounts.models import User
from arena.common import rate_limits
from arena.common.rate_limits import RateLimit, RateLimitExceeded
from arena.reviews import jobs
from arena.tables.players import Player

HOUR = 3600
# Most games have about ten rounds. One with more than this counts as several.
ROUNDS_PER_REVIEW = 20
TURNED_OFF_MESSAGE = (
    "The operator has turned reviews off. To review this game on your own computer, download "
    "the replay and run `spar review` on it."
)
NO_REVIEWER_MESSAGE = (
    "No connected worker can review games. The operator needs to upgrade a worker to this release "
    "of Spar, with NumPy 2."
)


def get_unavailable_reason() -> str:
    """Return why nobody can get a new review. While no worker is connected, a request waits."""
    if not settings.SPAR_REVIEWS_PER_HOUR:
        return TURNED_OFF_MESSAGE
    return NO_REVIEWER_MESSAGE if jobs.has_reviewer() is False else ""


def must_sign_in(player: Player) -> bool:
    return not player.user and not settings.SPAR_GUEST_REVIEWS_PER_HOUR


def count_review(player: Player, rounds: int) -> None:
    """Count a review of this many rounds, or raise `RateLimitExceeded`.

    Call it in the transaction that queues the rounds, so that a refusal undoes everything.
    """
    cost = math.ceil(rounds / ROUNDS_PER_REVIEW)
    limits: dict[RateLimit, User | str] = {}
    # Visitors without a session cannot be told apart, and a whole class may share their address.
    if person := player.user or player.guest:
        limits[RateLimit("reviews", settings.SPAR_REVIEWS_PER_HOUR, HOUR)] = person
    if not player.user:
        name = "reviews for guests from your network"
        limits[RateLimit(name, settings.SPAR_GUEST_REVIEWS_PER_HOUR, HOUR)] = player.address
    for limit, subject in limits.items():
        # However low the limit is, it allows one game of any length.
        amount = min(cost, limit.count)
        try:
            rate_limits.hit(limit, subject, amount)
        except RateLimitExceeded as error:
            if amount > 1:
                error.message += f" This game has {rounds} rounds, so it counts as {amount}."
            if not player.user:
                error.message += " You can sign in to review it now."
            raise
