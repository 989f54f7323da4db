"""Game reviews: what each bid and card cost.

This package can be imported without NumPy. Its module `analysis`, which computes reviews, needs it.
"""

from matches.review.schema import (
    THRESHOLDS,
    ActionValue,
    DecisionReview,
    Mark,
    PlayerSummary,
    Review,
    ReviewError,
    RoundOutlook,
    RoundReview,
    game_digest,
)
from matches.review.summary import build_review

__all__ = [
    "THRESHOLDS",
    "ActionValue",
    "DecisionReview",
    "Mark",
    "PlayerSummary",
    "Review",
    "ReviewError",
    "RoundOutlook",
    "RoundReview",
    "build_review",
    "game_digest",
]
