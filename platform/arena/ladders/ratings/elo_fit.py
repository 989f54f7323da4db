"""Fitting a ladder's ratings, outside any transaction, and publishing them in a short one."""

import time
from collections import defaultdict
from collections.abc import Iterable
from datetime import timedelta

import msgspec
from django.db import transaction
from django.utils import timezone

from arena.ladders.models import ANCHOR_SOURCE, Entry, Ladder, Player, Snapshot
from arena.ladders.services import bulk_sql
from matches.house_bots import RANDOM_BOT
from matches.summary import Stats
from ranking.elo import fit
from ranking.rating import UNPLAYED_RATING, Rating, rank_players
from ranking.tally import Tally

# The scheduler spends at most about this share of its time on one ladder's fits.
FIT_SHARE = 0.1
# An entry's chart gains a point whenever its boards have grown by this factor.
CHART_GROWTH = 1.2


def is_due(ladder: Ladder) -> bool:
    if ladder.changes == ladder.fitted_changes:
        return False
    if ladder.fitted_at is None:
        return True
    rested = timezone.now() - ladder.fitted_at
    if rested >= timedelta(seconds=ladder.fit_seconds / FIT_SHARE):
        return True
    # Someone is waiting for a first rating.
    unrated = ladder.entries.playing().filter(player__boards=0, player__boards_played__gt=0)
    return rested >= timedelta(seconds=ladder.fit_seconds) and unrated.exists()


def refit_ratings(ladder: Ladder) -> None:
    started = time.thread_time()
    # Read first: a change that slips in below is then fitted again, never missed.
    changes = Ladder.objects.values_list("changes", flat=True).get(pk=ladder.pk)
    stored = ",".join(ladder.lineups.values_list("tally", flat=True))
    ratings = compute_ratings(ladder, msgspec.json.decode(f"[{stored}]", type=list[Tally]))
    changed = [
        (pk, *ratings[pk])
        for pk, *rating in ladder.players.values_list("pk", *Rating._fields)
        if pk in ratings and ratings[pk] != tuple(rating)
    ]
    average = _average(ladder)
    with transaction.atomic():
        # What was compared above is stale if another scheduler has published since.
        if Ladder.lock(ladder.pk).fitted_at != ladder.fitted_at:
            return
        bulk_sql.update(Player, Rating._fields, changed)
        _rank_and_chart(ladder, ratings)
        ladder.fitted_changes, ladder.fitted_at = changes, timezone.now()
        ladder.fit_seconds = time.thread_time() - started
        ladder.average, ladder.rests_with = msgspec.to_builtins(average), ""
        ladder.save(
            update_fields=["fitted_changes", "fitted_at", "fit_seconds", "average", "rests_with"]
        )


def compute_ratings(ladder: Ladder, tallies: Iterable[Tally]) -> dict[int, Rating]:
    anchor = ladder.players.get(source=ANCHOR_SOURCE).pk
    listed = set(ladder.entries.playing().values_list("player", flat=True))
    fitted = fit(tallies, anchor, listed)
    players = ladder.players.values_list("pk", flat=True)
    return {pk: fitted.get(pk, UNPLAYED_RATING).rounded() for pk in players}


def _average(ladder: Ladder) -> Stats:
    listed = ladder.entries.playing().exclude(bot__name=RANDOM_BOT)
    totals = listed.values_list("player__totals", flat=True)
    return sum(msgspec.convert(list(totals), list[Stats]), Stats())


def _rank_and_chart(ladder: Ladder, ratings: dict[int, Rating]) -> None:
    """Entries of one source share a rank."""
    rows = ladder.entries.playing().values_list("pk", "rank", "charted_boards", "version", "player")
    listed = defaultdict(list)
    for pk, rank, charted, version, player in rows:
        # One that joined during the fit has no interval yet, and waits for the next.
        if player in ratings and ratings[player].margin is not None:
            listed[player].append((pk, rank, charted, version))
    anchor = ladder.players.get(source=ANCHOR_SOURCE).pk
    place, changed, snapshots = 1, [], []
    for player in rank_players({player: ratings[player] for player in listed}, anchor):
        elo, margin, _, boards = ratings[player]
        for pk, rank, charted, version in listed[player]:
            if not charted <= boards <= charted * CHART_GROWTH:
                rating = {"elo": elo, "margin": margin, "games": boards * ladder.sides}
                snapshots.append(Snapshot(entry_id=pk, version_id=version, **rating))
                changed.append((pk, place, boards))
            elif rank != place:
                changed.append((pk, place, charted))
        place += len(listed[player])
    bulk_sql.update(Entry, ["rank", "charted_boards"], changed)
    Snapshot.objects.bulk_create(snapshots)
