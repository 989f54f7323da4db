"""Joining and leaving ladders, and keeping each entry on its bot's live version."""

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q

from arena.accounts.notices import notify
from arena.bots import checks
from arena.bots.models import Bot, Check, Version
from arena.common.refusals import Refusal
from arena.ladders import frugality
from arena.ladders.models import Entry, Ladder

State = Entry.State

# A bot is benched if it faults in half of a run of at least this many games.
BENCH_AFTER_GAMES = 16


@transaction.atomic
def enter(ladder: Ladder, bot: Bot) -> Entry:
    """Enter a bot, or give one that was refused or benched another try."""
    ladder = lock_open(ladder)
    if bot.retired:
        raise Refusal(f"{bot} is retired. Bring it back on its own page first.", field="bot")
    if bot.live_version is None:
        raise Refusal(f"{bot} has no version that has passed its check yet.", field="bot")
    entry, _ = ladder.entries.get_or_create(bot=bot)
    if entry.state == State.DISQUALIFIED:
        raise Refusal(f"{bot} was disqualified from this ladder: {entry.reason}", field="bot")
    if not entry.is_in:
        set_state(entry, State.ENTERED)
    if entry.trial and entry.trial.version_id == bot.live_version_id:
        checks.check_again(entry.trial)
    _follow(entry)
    return entry


@transaction.atomic
def leave(entry: Entry) -> None:
    """Its results stay, and matches under way are played out, so leaving hides no loss."""
    lock_open(entry.ladder)
    entry.refresh_from_db()
    if entry.state != State.DISQUALIFIED:
        set_state(entry, State.LEFT)


def lock_open(ladder: Ladder) -> Ladder:
    ladder = Ladder.lock(ladder.pk)
    if ladder.closed_at:
        raise Refusal(f"{ladder} is a finished season. Choose a ladder that is open.")
    return ladder


def set_state(entry: Entry, state: Entry.State, reason: str = "") -> None:
    """The caller holds the ladder's lock."""
    entry.state, entry.reason, entry.rank = state, reason, None
    entry.recent_games = entry.recent_faults = 0
    entry.save()
    entry.ladder.note_change()


def join_new_bots() -> None:
    """A bot with a live version joins the standard ladder of its rule set, once."""
    entered = Entry.objects.filter(
        bot=OuterRef("pk"), ladder__rule_set=OuterRef("rule_set"), ladder__closed_at=None
    )
    ready = Bot.objects.filter(~Exists(entered), retired=False, live_version__isnull=False)
    ladders = Ladder.objects.filter(closed_at=None)
    wanted = ready.filter(rule_set__in=ladders.values("rule_set"))
    for bot, rule_set in wanted.values_list("pk", "rule_set"):
        for ladder in ladders.filter(rule_set=rule_set):
            ladder.entries.get_or_create(bot_id=bot)


def follow_bots() -> None:
    """Act on every entry whose bot or check has changed."""
    behind = Q(bot__live_version__isnull=False) & (
        Q(trial=None)
        | ~Q(trial__version=F("bot__live_version"))
        | ~Q(trial__state=F("trial_state"))
    )
    stale = Entry.objects.filter(
        Q(state__in=[State.ENTERED, State.BENCHED]) & behind
        | Q(state=State.ENTERED, bot__retired=True)
        | Q(state=State.RETIRED, bot__retired=False),
        ladder__closed_at=None,
    )
    for pk, ladder, name in stale.order_by("id").values_list("pk", "ladder", "bot__name")[:200]:
        if name == frugality.COSTLY_BOT and frugality.is_busy():
            continue
        with transaction.atomic():
            if not Ladder.lock(ladder).closed_at:
                _follow(Entry.objects.select_related("ladder", "bot__live_version").get(pk=pk))


def judge_faults(ladder: Ladder, version: Version, games: int, faults: int) -> None:
    """Bench a bot that keeps faulting. The caller holds the ladder's lock."""
    if version.bot.house or ladder.closed_at:
        return
    entry = ladder.entries.playing().filter(bot=version.bot_id, version=version).first()
    if entry is None:
        return
    entry.recent_games += games
    entry.recent_faults += faults
    if entry.recent_games >= BENCH_AFTER_GAMES:
        if 2 * entry.recent_faults >= entry.recent_games:
            count = f"It faulted in {entry.recent_faults} of its last {entry.recent_games} games."
            set_state(entry, State.BENCHED, count)
            _tell(entry, f"{version} is benched on {ladder}. {count} A new version brings it back.")
            return
        entry.recent_games = entry.recent_faults = 0
    entry.save(update_fields=["recent_games", "recent_faults"])


def _follow(entry: Entry) -> None:
    ladder, bot = entry.ladder, entry.bot
    if entry.state == (State.ENTERED if bot.retired else State.RETIRED):
        set_state(entry, State.RETIRED if bot.retired else State.ENTERED)
    if entry.state not in (State.ENTERED, State.BENCHED) or bot.live_version is None:
        return
    trial = checks.ensure_check(bot.live_version, ladder.rules, ladder.clock)
    if (entry.trial_id, entry.trial_state) == (trial.pk, trial.state):
        return
    entry.trial, entry.trial_state = trial, trial.state
    if trial.state == Check.State.PASSED and entry.version_id != trial.version_id:
        _field(entry, bot.live_version)
    elif trial.state == Check.State.FAILED:
        stays = entry.is_in and entry.version
        outcome = f"{entry.version} stays there instead" if stays else "it cannot join"
        _tell(entry, f"{bot.live_version} failed its check for {ladder}, so {outcome}.")
    entry.save()


def _field(entry: Entry, version: Version) -> None:
    ladder = entry.ladder
    entry.version, entry.player = version, ladder.player_of(version)
    played = version.participations.filter(match__venue=ladder.venue_id).exists()
    entry.awaits_debut = not played and not entry.bot.house
    entry.charted_boards = 0
    set_state(entry, State.ENTERED)


def _tell(entry: Entry, text: str) -> None:
    notify(entry.bot.owners.all(), text, entry.get_absolute_url())
