"""Joining and leaving ladders, and keeping each entry on its bot's live version."""

from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q

from arena.accounts.notices import send_notice
from arena.bots import checks
from arena.bots.models import Bot, Check
from arena.common.exceptions import UserError
from arena.games.models import Participant
from arena.ladders.models import Entry, Ladder, get_rating_source
from arena.ladders.services import backlog, bulk_sql, house_budget
from arena.ladders.services.error_collector import ErrorCollector
from matches.house_bots import COSTLY_BOT

State = Entry.State

# A bot is benched if it faults in half of a run of at least this many games.
BENCH_AFTER_GAMES = 16
# Keeps each transaction short when a whole class uploads, or a new season starts.
ENTRIES_AT_ONCE = 50


class FaultCount(NamedTuple):
    """In how many of a match's games a version faulted."""

    version: int
    games: int
    faults: int


@transaction.atomic
def enter_bot(ladder: Ladder, bot: Bot) -> Entry:
    """Enter a bot, or give one that was refused or benched another try."""
    ladder = lock_open_ladder(ladder)
    if bot.retired:
        raise UserError(f"{bot} is retired. Bring it back on its own page first.", field="bot")
    if bot.live_version is None:
        raise UserError(f"{bot} has no version that has passed its check yet.", field="bot")
    entry, _ = ladder.entries.get_or_create(bot=bot)
    if entry.state == State.DISQUALIFIED:
        raise UserError(f"{bot} was disqualified from this ladder: {entry.reason}", field="bot")
    if not entry.is_in:
        set_state(entry, State.ENTERED)
    if entry.latest_check and entry.latest_check.version_id == bot.live_version_id:
        checks.retry_check(entry.latest_check)
    checks.ensure_check(bot.live_version, ladder.rules, ladder.clock)
    _sync_batch(ladder, [entry.pk])
    entry.refresh_from_db()
    return entry


@transaction.atomic
def withdraw_entry(entry: Entry) -> None:
    """Its results stay, and matches that have begun are played out, so leaving hides no loss."""
    lock_open_ladder(entry.ladder)
    entry.refresh_from_db()
    if entry.state != State.DISQUALIFIED:
        set_state(entry, State.LEFT)


def lock_open_ladder(ladder: Ladder) -> Ladder:
    ladder = Ladder.lock(ladder.pk)
    if ladder.closed_at:
        raise UserError(f"{ladder} is a finished season. Choose a ladder that is open.")
    return ladder


def set_state(entry: Entry, state: Entry.State, reason: str = "") -> None:
    """The caller holds the ladder's lock."""
    _reset(entry, state, reason)
    entry.save()
    if not entry.is_in and entry.version_id:
        backlog.drop_matches_of(entry.ladder, [entry.version_id])
    entry.ladder.mark_changed()


def enter_new_bots() -> None:
    """A bot with a live version joins the standard ladder of its rule set, once."""
    entered = Entry.objects.filter(
        bot=OuterRef("pk"), ladder__rule_set=OuterRef("rule_set"), ladder__closed_at=None
    )
    ready = Bot.objects.filter(~Exists(entered), retired=False, live_version__isnull=False)
    if new := list(ready.order_by("pk").values_list("pk", "rule_set")):
        by_rule_set = dict(Ladder.objects.filter(closed_at=None).values_list("rule_set", "pk"))
        Entry.objects.bulk_create(
            (Entry(ladder_id=by_rule_set[its], bot_id=pk) for pk, its in new if its in by_rule_set),
            ignore_conflicts=True,
        )


def sync_entries(failures: ErrorCollector) -> None:
    """Act on every entry whose bot or check has changed."""
    behind = Q(bot__live_version__isnull=False) & (
        Q(latest_check=None)
        | ~Q(latest_check__version=F("bot__live_version"))
        | Entry.CHECK_CHANGED
    )
    stale = Entry.objects.filter(
        Q(state__in=[State.ENTERED, State.BENCHED]) & behind
        | Q(state=State.ENTERED, bot__retired=True)
        | Q(state=State.RETIRED, bot__retired=False),
        ladder__closed_at=None,
    ).exclude(pk__in=Entry.objects.on_standby())
    by_ladder = defaultdict(list)
    for pk, ladder_id in sorted(stale.values_list("pk", "ladder")):
        by_ladder[ladder_id].append(pk)
    for ladder in Ladder.objects.filter(pk__in=by_ladder) if by_ladder else ():
        with failures.isolate(ladder):
            ids = _order_checks(ladder, by_ladder[ladder.pk])
            for start in range(0, len(ids), ENTRIES_AT_ONCE):
                with transaction.atomic():
                    if not Ladder.lock(ladder.pk).closed_at:
                        _sync_batch(ladder, ids[start : start + ENTRIES_AT_ONCE])


def judge_faults(ladder: Ladder, counts: Sequence[FaultCount]) -> None:
    """Bench the bots that keep faulting. The caller holds the ladder's lock."""
    if ladder.closed_at:
        return
    judged = ladder.entries.playing().filter(
        version__in={count.version for count in counts}, bot__house=False
    )
    rows = judged.values_list("version", "pk", "recent_games", "recent_faults")
    runs = {version: run for version, *run in rows}
    for version, more_games, more_faults in counts:
        if version not in runs:
            continue
        pk, games, faults = runs[version]
        games, faults = games + more_games, faults + more_faults
        if games < BENCH_AFTER_GAMES:
            runs[version] = [pk, games, faults]
        elif 2 * faults < games:
            runs[version] = [pk, 0, 0]
        else:
            del runs[version]
            entry = ladder.entries.select_related("bot", "version__bot").get(pk=pk)
            why = f"It faulted in {faults} of its last {games} games."
            set_state(entry, State.BENCHED, why)
            text = f"{entry.version} is benched on {ladder}. {why} A new version brings it back."
            _tell(entry, text)
    bulk_sql.update(Entry, ["recent_games", "recent_faults"], runs.values())


def _order_checks(ladder: Ladder, ids: list[int]) -> list[int]:
    """Queue the checks that these entries lack, and give the entries that need not wait for one."""
    known = Check.objects.filter(
        version=OuterRef("bot__live_version"), **Check.to_field_values(ladder.rules, ladder.clock)
    )
    lacking = Entry.objects.filter(~Exists(known), pk__in=ids).exclude(
        state=State.ENTERED, bot__retired=True
    )
    postponed = set()
    for entry in lacking.select_related("bot__live_version").order_by("pk"):
        if entry.bot.name == COSTLY_BOT and house_budget.costly_bot_is_busy():
            postponed.add(entry.pk)
        elif entry.bot.live_version:
            checks.ensure_check(entry.bot.live_version, ladder.rules, ladder.clock)
    return [pk for pk in ids if pk not in postponed]


def _sync_batch(ladder: Ladder, ids: Sequence[int]) -> None:
    """Bring entries up to date with their bots and checks. The caller holds the ladder's lock."""
    found = ladder.entries.filter(pk__in=ids).select_related("bot__live_version")
    batch = list(found.defer("bot__description", "bot__live_version__build_log"))
    live_checks = Check.objects.filter(
        version__in=[entry.bot.live_version_id for entry in batch],
        **Check.to_field_values(ladder.rules, ladder.clock),
    )
    check_by_version = {check.version_id: check for check in live_checks.only("version", "state")}
    before = [(entry.version_id, entry.state) for entry in batch]
    passed = []
    for entry in batch:
        bot = entry.bot
        if entry.state == (State.ENTERED if bot.retired else State.RETIRED):
            _reset(entry, State.RETIRED if bot.retired else State.ENTERED)
        # A version that has gone live this moment has no check here until the next pass.
        check = check_by_version.get(bot.live_version_id) if bot.live_version_id else None
        if entry.state not in (State.ENTERED, State.BENCHED) or check is None:
            continue
        previous_version_id = entry.version_id
        if not entry.follow_check(check):
            continue
        if entry.version_id != previous_version_id:
            passed.append(entry)
        elif entry.check_state == Check.State.FAILED:
            stays = entry.is_in and entry.version
            outcome = f"{entry.version} stays there instead" if stays else "it cannot join"
            _tell(entry, f"{bot.live_version} failed its check for {ladder}, so {outcome}.")
    _switch_to_live_versions(ladder, passed)

    fields = [
        "state",
        "reason",
        "rank",
        "latest_check_id",
        "check_state",
        "version_id",
        "player_id",
    ]
    fields += ["awaits_debut", "recent_games", "recent_faults", "charted_boards"]
    bulk_sql.update(Entry, fields, map(attrgetter("pk", *fields), batch))
    changed = [
        version
        for entry, (version, state) in zip(batch, before, strict=True)
        if (entry.version_id, entry.state) != (version, state)
    ]
    if changed:
        backlog.drop_matches_of(ladder, [version for version in changed if version])
        ladder.mark_changed()


def _switch_to_live_versions(ladder: Ladder, batch: Sequence[Entry]) -> None:
    live = {entry: version for entry in batch if (version := entry.bot.live_version)}
    sources = {
        entry: get_rating_source(entry.bot.name, version.digest) for entry, version in live.items()
    }
    players = ladder.get_or_create_player_ids(set(sources.values()))
    sides = Participant.objects.filter(version__in=live.values())
    played = set(sides.values_list("version", "match__venue").order_by().distinct())
    for entry, version in live.items():
        entry.player_id = players[sources[entry]]
        entry.awaits_debut = (version.pk, ladder.venue_id) not in played and not entry.bot.house
        entry.charted_boards = 0
        _reset(entry, State.ENTERED)


def _reset(entry: Entry, state: Entry.State, reason: str = "") -> None:
    entry.state, entry.reason, entry.rank = state, reason, None
    entry.recent_games = entry.recent_faults = 0


def _tell(entry: Entry, text: str) -> None:
    send_notice(entry.bot.owners.all(), text, entry.get_absolute_url())
