"""Runs review jobs. They need NumPy, which a worker loads only when it gets the first one."""

import os
from importlib import metadata

from matches import replay
from matches.review import RoundReview
from matches.worker.protocol import ReviewJobSpec

MIN_NUMPY_VERSION = 2


def can_review() -> bool:
    try:
        return int(metadata.version("numpy").partition(".")[0]) >= MIN_NUMPY_VERSION
    except metadata.PackageNotFoundError:
        return False


def run_review(spec: ReviewJobSpec) -> RoundReview:
    # A job has one slot, and NumPy would otherwise start a thread for every core.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    from matches.review.analysis import review_round

    return review_round(replay.decode(bytes(spec.replay)), spec.round, effort=spec.effort)
