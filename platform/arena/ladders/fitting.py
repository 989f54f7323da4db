"""Fitting a ladder's ratings, outside any transaction, and publishing them in a short one."""

import time
from collections.abc import Iterable, Mapping
from datetime import timedelta

import msgspec
from django.db import transaction
from django.utils import timezone

from arena.ladders import results, tallying
from arena.ladders.models import ANCHOR_SOURCE, Entry, Ladder, Player, Snapshot
from matches.summary import Stats
from ranking.elo import fit
from ranking.rating import UNPLAYED, Rating
from ranking.tally import Tally, merged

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
    started = time.process_time()
    # Read first: a change that slips in below is then fitted again, never missed.
    changes = Ladder.objects.values_list("changes", flat=True).get(pk=ladder.pk)
    stored = ",".join(ladder.lineups.values_list("tally", flat=True))
    ratings = _fit(ladder, msgspec.json.decode(f"[{stored}]", type=list[Tally]))
    changed = [
        Player(pk=pk, ladder=ladder, **ratings[pk]._asdict())
        for pk, *rating in ladder.players.values_list("pk", *Rating._fields)
        if pk in ratings and ratings[pk] != tuple(rating)
    ]
    average = _average(ladder)
    with transaction.atomic():
        # What was compared above is stale if another scheduler has published since.
        if Ladder.lock(ladder.pk).fitted_at != ladder.fitted_at:
            return
        Player.objects.bulk_create(
            changed, update_conflicts=True, unique_fields=["id"], update_fields=Rating._fields
        )
        _rank_and_chart(ladder)
        ladder.fitted_changes, ladder.fitted_at = changes, timezone.now()
        ladder.fit_seconds = time.process_time() - started
        ladder.average, ladder.rests_until = msgspec.to_builtins(average), None
        ladder.save(
            update_fields=["fitted_changes", "fitted_at", "fit_seconds", "average", "rests_until"]
        )


def fresh_ratings(ladder: Ladder) -> dict[int, Rating]:
    """Each player's rating from the stored games, with no use of the running totals.

    Once the ladder has taken in and fitted every match, this equals each `Player.rating`.
    """
    tallies = (
        tallying.tally_of([side.player for side in result.sides], result.games)
        for result in results.of(ladder)
    )
    return _fit(ladder, merged(tallies))


def _fit(ladder: Ladder, tallies: Iterable[Tally]) -> dict[int, Rating]:
    anchor = ladder.players.get(source=ANCHOR_SOURCE).pk
    listed = set(ladder.entries.playing().values_list("player", flat=True))
    fitted: Mapping[int, Rating] = fit(tallies, anchor, listed)
    players = ladder.players.values_list("pk", flat=True)
    return {pk: fitted.get(pk, UNPLAYED).rounded() for pk in players}


def _average(ladder: Ladder) -> Stats:
    listed = ladder.entries.playing().exclude(bot__name=LEFT_OUT_OF_AVERAGE)
    totals = listed.values_list("player__totals", flat=True)
    return sum(msgspec.convert(list(totals), list[Stats]), Stats())


def _rank_and_chart(ladder: Ladder) -> None:
    """Provisional ratings rank below all others. Entries of one source share a rank."""
    listed = ladder.entries.playing().select_related("player").defer("player__totals")
    pairs = [(entry, entry.player) for entry in listed if entry.player]
    pairs.sort(key=lambda pair: (pair[1].provisional, not pair[1].boards, -pair[1].elo))
    ranks: dict[int, int] = {}
    changed, snapshots = [], []
    for place, (entry, player) in enumerate(pairs, 1):
        before = entry.rank, entry.charted_boards
        # One that joined during the fit has no interval yet, and waits for the next.
        if player.margin is None:
            continue
        entry.rank = ranks.setdefault(player.pk, place)
        if not entry.charted_boards <= player.boards <= entry.charted_boards * CHART_GROWTH:
            entry.charted_boards = player.boards
            snapshots.append(
                Snapshot(
                    entry=entry,
                    version_id=entry.version_id,
                    elo=player.elo,
                    margin=player.margin,
                    games=entry.games,
                )
            )
        if before != (entry.rank, entry.charted_boards):
            changed.append(entry)
    fields = ["rank", "charted_boards"]
    Entry.objects.bulk_create(
        changed, update_conflicts=True, unique_fields=["id"], update_fields=fields
    )
    Snapshot.objects.bulk_create(snapshots)
