"""Fitting a ladder's ratings, outside any transaction, and publishing them in a short one."""

import time
from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import Any

import msgspec
from django.db import connection, transaction
from django.db.models import Case, Model, Q, When
from django.utils import timezone

from arena.ladders.models import ANCHOR_SOURCE, Entry, Ladder, Player, Snapshot
from matches.summary import Stats
from ranking.elo import fit
from ranking.rating import ENOUGH_BOARDS, UNPLAYED, Rating
from ranking.tally import Tally

# The scheduler spends at most about this share of its time on one ladder's fits.
FIT_SHARE = 0.1
# An entry's chart gains a point whenever its boards have grown by this factor.
CHART_GROWTH = 1.2
# Its style would drown everyone else's in a small ladder's average.
LEFT_OUT_OF_AVERAGE = "house:random"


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


def refit(ladder: Ladder) -> None:
    started = time.thread_time()
    # Read first: a change that slips in below is then fitted again, never missed.
    changes = Ladder.objects.values_list("changes", flat=True).get(pk=ladder.pk)
    stored = ",".join(ladder.lineups.values_list("tally", flat=True))
    ratings = ratings_from(ladder, msgspec.json.decode(f"[{stored}]", type=list[Tally]))
    changed = [
        (*ratings[pk], pk)
        for pk, *rating in ladder.players.values_list("pk", *Rating._fields)
        if pk in ratings and ratings[pk] != tuple(rating)
    ]
    average = _average(ladder)
    with transaction.atomic():
        # What was compared above is stale if another scheduler has published since.
        if Ladder.lock(ladder.pk).fitted_at != ladder.fitted_at:
            return
        _update(Player, Rating._fields, changed)
        _rank_and_chart(ladder)
        ladder.fitted_changes, ladder.fitted_at = changes, timezone.now()
        ladder.fit_seconds = time.thread_time() - started
        ladder.average, ladder.rests_until = msgspec.to_builtins(average), None
        ladder.save(
            update_fields=["fitted_changes", "fitted_at", "fit_seconds", "average", "rests_until"]
        )


def ratings_from(ladder: Ladder, tallies: Iterable[Tally]) -> dict[int, Rating]:
    anchor = ladder.players.get(source=ANCHOR_SOURCE).pk
    listed = set(ladder.entries.playing().values_list("player", flat=True))
    fitted = fit(tallies, anchor, listed)
    players = ladder.players.values_list("pk", flat=True)
    return {pk: fitted.get(pk, UNPLAYED).rounded() for pk in players}


def _average(ladder: Ladder) -> Stats:
    listed = ladder.entries.playing().exclude(bot__name=LEFT_OUT_OF_AVERAGE)
    totals = listed.values_list("player__totals", flat=True)
    return sum(msgspec.convert(list(totals), list[Stats]), Stats())


def _rank_and_chart(ladder: Ladder) -> None:
    """Provisional ratings rank below all others. Entries of one source share a rank."""
    # One that joined during the fit has no interval yet, and waits for the next.
    listed = ladder.entries.playing().filter(player__margin__isnull=False)
    established = Q(player__boards__gte=ENOUGH_BOARDS) | Q(player__source=ANCHOR_SOURCE)
    tier = Case(When(established, then=0), When(player__boards__gt=0, then=1), default=2)
    rows = listed.order_by(tier, "-player__elo", "player").values_list(
        "pk",
        "rank",
        "charted_boards",
        "version",
        "player",
        "player__boards",
        "player__elo",
        "player__margin",
    )
    ranks: dict[int, int] = {}
    changed, snapshots = [], []
    for place, (pk, rank, charted, version, player, boards, elo, margin) in enumerate(rows, 1):
        ranks.setdefault(player, place)
        if not charted <= boards <= charted * CHART_GROWTH:
            rating = {"elo": elo, "margin": margin, "games": boards * ladder.sides}
            snapshots.append(Snapshot(entry_id=pk, version_id=version, **rating))
            changed.append((ranks[player], boards, pk))
        elif rank != ranks[player]:
            changed.append((ranks[player], charted, pk))
    _update(Entry, ["rank", "charted_boards"], changed)
    Snapshot.objects.bulk_create(snapshots)


def _update(model: type[Model], fields: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Each row is its values and then its id. `bulk_update` would hold the lock for seconds."""
    columns = ", ".join(f"{connection.ops.quote_name(field)} = %s" for field in fields)
    with connection.cursor() as cursor:
        cursor.executemany(f"UPDATE {model._meta.db_table} SET {columns} WHERE id = %s", rows)
