"""Updates ladder entries when a bot gets a new live version, retires or comes back."""

from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q

from arena.bots import checks
from arena.bots.models import Check
from arena.games.models import Participant
from arena.ladders.models import Entry, Ladder, get_rating_source
from arena.ladders.services import backlog, bulk_sql, house_budget
from arena.ladders.services.error_collector import ErrorCollector
from matches.house_bots import COSTLY_BOTS

# Batches keep each transaction short when a whole class uploads at once, or a new season starts.
BATCH_SIZE = 50
# A benched entry follows its bot too, because a new version lets it play again.
FOLLOWING_STATES = (Entry.State.ENTERED, Entry.State.BENCHED)
# Every field that `sync_entries` may change.
SYNCED_FIELDS = [
    "state",
    "reason",
    "rank",
    "latest_check_id",
    "check_state",
    "version_id",
    "player_id",
    "needs_placement",
    "recent_games",
    "recent_faults",
    "charted_boards",
]


def sync_stale_entries(errors: ErrorCollector) -> None:
    """Update every entry on an open ladder whose bot or check has changed."""
    check_is_stale = Q(bot__live_version__isnull=False) & (
        Q(latest_check=None)
        | ~Q(latest_check__version=F("bot__live_version"))
        | Entry.CHECK_CHANGED
    )
    stale = Entry.objects.filter(
        Q(state__in=FOLLOWING_STATES) & check_is_stale
        | Q(state=Entry.State.ENTERED, bot__retired=True)
        | Q(state=Entry.State.RETIRED, bot__retired=False),
        ladder__closed_at=None,
    ).exclude(pk__in=Entry.objects.on_standby())
    ids_by_ladder = defaultdict(list)
    for entry_id, ladder_id in sorted(stale.values_list("pk", "ladder")):
        ids_by_ladder[ladder_id].append(entry_id)
    if not ids_by_ladder:
        return
    for ladder in Ladder.objects.filter(pk__in=ids_by_ladder):
        with errors.collect(ladder):
            entry_ids = _queue_missing_checks(ladder, ids_by_ladder[ladder.pk])
            for start in range(0, len(entry_ids), BATCH_SIZE):
                with transaction.atomic():
                    if not Ladder.lock(ladder.pk).closed_at:
                        sync_entries(ladder, entry_ids[start : start + BATCH_SIZE])


def sync_entries(ladder: Ladder, entry_ids: Sequence[int]) -> None:
    """Update the entries from their bots and checks. The caller must hold the ladder's lock."""
    query = ladder.entries.filter(pk__in=entry_ids).select_related("bot__live_version")
    entries = list(query.defer("bot__description", "bot__live_version__build_log"))
    live_checks = Check.objects.filter(
        version__in=[entry.bot.live_version_id for entry in entries],
        **ladder.field_values,
    )
    check_by_version = {check.version_id: check for check in live_checks.only("version", "state")}
    before = [(entry.version_id, entry.state) for entry in entries]
    switched = []
    for entry in entries:
        _sync_retirement(entry)
        live_id, previous_id = entry.bot.live_version_id, entry.version_id
        # A version that went live a moment ago has no check here until the scheduler's next pass.
        check = check_by_version.get(live_id) if live_id else None
        if entry.state in FOLLOWING_STATES and check and entry.follow_check(check):
            if entry.version_id != previous_id:
                switched.append(entry)
            elif entry.check_state == Check.State.FAILED:
                _notify_of_failed_check(ladder, entry)
    _start_new_versions(ladder, switched)

    bulk_sql.update_rows(Entry, SYNCED_FIELDS, map(attrgetter("pk", *SYNCED_FIELDS), entries))
    old_version_ids = [
        version_id
        for entry, (version_id, state) in zip(entries, before, strict=True)
        if (entry.version_id, entry.state) != (version_id, state)
    ]
    if old_version_ids:
        backlog.delete_unstarted_for_versions(ladder, [pk for pk in old_version_ids if pk])
        ladder.mark_changed()


def _queue_missing_checks(ladder: Ladder, entry_ids: list[int]) -> list[int]:
    """Queue a check under the ladder's rules for each entry whose live version has none.

    Return the ids, except those of the costly bots' entries whose checks had to be postponed.
    """
    existing = Check.objects.filter(version=OuterRef("bot__live_version"), **ladder.field_values)
    unchecked = Entry.objects.filter(~Exists(existing), pk__in=entry_ids).exclude(
        state=Entry.State.ENTERED, bot__retired=True
    )
    postponed = set()
    for entry in unchecked.select_related("bot__live_version").order_by("pk"):
        if entry.bot.name in COSTLY_BOTS and house_budget.is_costly_bot_busy():
            postponed.add(entry.pk)
        elif entry.bot.live_version:
            checks.ensure_check(entry.bot.live_version, ladder.rules, ladder.clock, ladder.limits)
    return [pk for pk in entry_ids if pk not in postponed]


def _sync_retirement(entry: Entry) -> None:
    if entry.bot.retired and entry.state == Entry.State.ENTERED:
        entry.reset(Entry.State.RETIRED)
    elif not entry.bot.retired and entry.state == Entry.State.RETIRED:
        entry.reset(Entry.State.ENTERED)


def _notify_of_failed_check(ladder: Ladder, entry: Entry) -> None:
    if entry.is_active and entry.version and entry.version.package:
        outcome = f"{entry.version} continues to play there"
    else:
        outcome = "it cannot join that ladder"
    entry.notify_owners(f"{entry.bot.live_version} failed its check for {ladder}, so {outcome}.")


def _start_new_versions(ladder: Ladder, entries: Sequence[Entry]) -> None:
    """Give each entry the rating of the version that it has just switched to. The caller saves."""
    versions = {entry: version for entry in entries if (version := entry.bot.live_version)}
    sources = {
        entry: get_rating_source(entry.bot.name, version.digest)
        for entry, version in versions.items()
    }
    player_ids = ladder.get_or_create_player_ids(set(sources.values()))
    participants = Participant.objects.filter(version__in=versions.values())
    played = set(participants.values_list("version", "match__venue").order_by().distinct())
    for entry, version in versions.items():
        entry.player_id = player_ids[sources[entry]]
        entry.needs_placement = (version.pk, ladder.venue_id) not in played and not entry.bot.house
        entry.charted_boards = 0
        entry.reset(Entry.State.ENTERED)
