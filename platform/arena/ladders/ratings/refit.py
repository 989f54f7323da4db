"""Fits a ladder's ratings outside any transaction, and then saves them in a short one.

The fits themselves are in `ranking.elo` and `ranking.points_fit`.
"""

import time
from collections import defaultdict
from collections.abc import Iterable
from datetime import timedelta

import msgspec
from django.db import transaction
from django.utils import timezone

from arena.ladders.models import (
    ANCHOR_SOURCE,
    POINTS_COLUMNS,
    RATING_COLUMNS,
    Entry,
    Ladder,
    RatedPlayer,
    RatingSnapshot,
)
from arena.ladders.ratings.points import compute_points
from arena.ladders.services import bulk_sql
from matches.house_bots import RANDOM_BOT
from matches.summary import Stats
from ranking.elo import fit
from ranking.points_fit import PointsRating
from ranking.points_tally import PointsTally
from ranking.rating import UNPLAYED_RATING, Rating, rank_players
from ranking.tally import Tally

# The scheduler spends at most about this share of its time on one ladder's fits.
MAX_FIT_TIME_SHARE = 0.1
# An entry gets a new rating snapshot whenever its number of boards has grown by this factor.
SNAPSHOT_GROWTH_FACTOR = 1.2

_NO_POINTS = (None, None)
_decode_tally = msgspec.json.Decoder(Tally).decode
_decode_points_tally = msgspec.json.Decoder(PointsTally).decode


def is_due(ladder: Ladder) -> bool:
    """Return whether the ladder has changed and enough time has passed since its last fit."""
    if ladder.changes == ladder.fitted_changes:
        return False
    if ladder.fitted_at is None:
        return True
    elapsed = timezone.now() - ladder.fitted_at
    if elapsed >= timedelta(seconds=ladder.fit_seconds / MAX_FIT_TIME_SHARE):
        return True
    # Fit sooner if an author is waiting for a bot's first rating.
    unrated = ladder.entries.playing().filter(player__boards=0, player__boards_played__gt=0)
    return elapsed >= timedelta(seconds=ladder.fit_seconds) and unrated.exists()


def refit_ratings(ladder: Ladder) -> None:
    """Fit the ratings to the running totals, and save them with the new ranks."""
    started = time.thread_time()
    # The counter is read before the totals, so a change made during the fit causes another fit.
    changes = Ladder.objects.values_list("changes", flat=True).get(pk=ladder.pk)
    stored = list(ladder.lineups.values_list("tally", "points_tally"))
    ratings = compute_ratings(ladder, [_decode_tally(tally) for tally, _ in stored])
    points = compute_ladder_points(ladder, [_decode_points_tally(tally) for _, tally in stored])
    columns = (*RATING_COLUMNS, *POINTS_COLUMNS)
    changed_rows = [
        row
        for pk, *old in ladder.players.values_list("pk", *columns)
        if pk in ratings and (row := (pk, *ratings[pk], *points.get(pk, _NO_POINTS))) != (pk, *old)
    ]
    total_stats = _sum_stats(ladder)
    with transaction.atomic():
        # If another scheduler has saved a fit in the meantime, `changed_rows` is out of date.
        if Ladder.lock(ladder.pk).fitted_at != ladder.fitted_at:
            return
        bulk_sql.update_rows(RatedPlayer, columns, changed_rows)
        _save_ranks_and_snapshots(ladder, ratings)
        ladder.fitted_changes = changes
        ladder.fitted_at = timezone.now()
        ladder.fit_seconds = time.thread_time() - started
        ladder.average = msgspec.to_builtins(total_stats)
        ladder.idle_fingerprint = ""
        fields = ["fitted_changes", "fitted_at", "fit_seconds", "average", "idle_fingerprint"]
        ladder.save(update_fields=fields)


def compute_ratings(ladder: Ladder, tallies: Iterable[Tally]) -> dict[int, Rating]:
    """Return the rating of each player by its id. Only playing entries get an interval."""
    anchor_id = ladder.players.get(source=ANCHOR_SOURCE).pk
    playing_ids = set(ladder.entries.playing().values_list("player", flat=True))
    fitted = fit(tallies, anchor_id, playing_ids)
    player_ids = ladder.players.values_list("pk", flat=True)
    return {pk: fitted.get(pk, UNPLAYED_RATING).rounded() for pk in player_ids}


def compute_ladder_points(ladder: Ladder, tallies: list[PointsTally]) -> dict[int, PointsRating]:
    anchor_id = ladder.players.get(source=ANCHOR_SOURCE).pk
    playing_ids = set(ladder.entries.playing().values_list("player", flat=True))
    return compute_points(tallies, anchor_id, ladder.rules, playing_ids)


def _sum_stats(ladder: Ladder) -> Stats:
    # The random bot is left out, because its wild bids would distort the averages.
    entries = ladder.entries.playing().exclude(bot__name=RANDOM_BOT)
    totals = entries.values_list("player__totals", flat=True)
    return sum(msgspec.convert(list(totals), list[Stats]), Stats())


def _save_ranks_and_snapshots(ladder: Ladder, ratings: dict[int, Rating]) -> None:
    """Rank the entries and add the snapshots that are due. Entries of one player share a rank."""
    rows = ladder.entries.playing().values_list("pk", "rank", "charted_boards", "version", "player")
    entries_by_player = defaultdict(list)
    for pk, old_rank, charted_boards, version_id, player_id in rows:
        # An entry that joined during the fit has no interval yet, so it waits for the next fit.
        if player_id in ratings and ratings[player_id].margin is not None:
            entries_by_player[player_id].append((pk, old_rank, charted_boards, version_id))
    anchor_id = ladder.players.get(source=ANCHOR_SOURCE).pk
    rank, changed_rows, snapshots = 1, [], []
    for player_id in rank_players({pk: ratings[pk] for pk in entries_by_player}, anchor_id):
        elo, margin, _, boards = ratings[player_id]
        for pk, old_rank, charted_boards, version_id in entries_by_player[player_id]:
            # The number of boards can also fall, when matches are voided.
            if not charted_boards <= boards <= charted_boards * SNAPSHOT_GROWTH_FACTOR:
                rating = {"elo": elo, "margin": margin, "games": boards * ladder.sides}
                snapshots.append(RatingSnapshot(entry_id=pk, version_id=version_id, **rating))
                changed_rows.append((pk, rank, boards))
            elif old_rank != rank:
                changed_rows.append((pk, rank, charted_boards))
        rank += len(entries_by_player[player_id])
    bulk_sql.update_rows(Entry, ["rank", "charted_boards"], changed_rows)
    RatingSnapshot.objects.bulk_create(snapshots)
