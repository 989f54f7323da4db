"""Gathers the reviews of the games in `spar report`."""

import sys
from collections.abc import Collection

from matches.replay import Replay
from matches.review.files import ReviewStore
from matches.wording import pluralise
from spar.replay_input import find_seats
from spar.reviewing import GameToReview, check_game_count, compute_reviews
from viewer.report.decisions import BotDecisions, DecisionTotals
from viewer.report.games import Bot


class ReportReviews:
    """Adds up the saved reviews of the chosen bots. With `should_compute`, it first makes them."""

    def __init__(
        self,
        store: ReviewStore,
        bots: Collection[str],
        worst_count: int,
        effort: float,
        should_compute: bool,
    ) -> None:
        self._store, self._bots, self._effort = store, bots, effort
        self._should_compute = should_compute
        self._totals = DecisionTotals(worst_count)
        self._waiting: list[GameToReview] = []
        self._outdated_count = 0

    def add(self, file: str, replay: Replay) -> None:
        if not (seats := find_seats(replay, self._bots)):
            return
        if self._should_compute:
            self._waiting.append(GameToReview(file, replay, seats))
            check_game_count(len(self._waiting))
        else:
            self._add_saved(file, replay, seats)

    def finish(self, cores: int | None) -> dict[Bot, BotDecisions]:
        if interruption := compute_reviews(self._waiting, self._store, self._effort, cores):
            raise interruption
        for game in self._waiting:
            self._add_saved(*game)
        if self._outdated_count:
            print(
                f"Note: the reviews of {pluralise(self._outdated_count, 'game')} come from a lower "
                "--effort or another version of Spar. To compute them again, add --review.",
                file=sys.stderr,
            )
        return self._totals.bots

    def _add_saved(self, file: str, replay: Replay, seats: Collection[int]) -> None:
        review = self._store.find(replay)
        if not review or not review.is_finished:
            return
        if seats := [player.seat for player in review.players if player.seat in seats]:
            self._totals.add(file, replay, review)
            self._outdated_count += bool(self._store.find_missing(replay, seats, self._effort))
