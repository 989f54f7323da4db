"""Enters bots in ladders and withdraws them."""

from django.db import transaction
from django.db.models import Exists, OuterRef

from arena.bots import checks
from arena.bots.limits import find_higher_limits
from arena.bots.models import Bot, Version
from arena.common.exceptions import UserError
from arena.ladders.models import Entry, Ladder
from arena.ladders.services import backlog, entry_sync


@transaction.atomic
def enter_bot(ladder: Ladder, bot: Bot) -> Entry:
    """Enter a bot. This also retries a bot that failed its check here or was benched."""
    ladder = lock_open_ladder(ladder)
    if bot.retired:
        raise UserError(
            f"{bot} is retired. Bring it back from retirement in its settings first.", field="bot"
        )
    newest = find_version_for_higher_limits(ladder, bot)
    if bot.live_version is None and newest is None:
        raise UserError(
            f"No version of {bot} has passed its check yet. Enter it when one has.", field="bot"
        )
    entry, _ = ladder.entries.get_or_create(bot=bot)
    if entry.state == Entry.State.DISQUALIFIED:
        raise UserError(f"{bot} was disqualified from this ladder: {entry.reason}", field="bot")
    if not entry.is_active:
        set_state(entry, Entry.State.ENTERED)
    if entry.latest_check and entry.latest_check.version_id == bot.live_version_id:
        checks.retry_check(entry.latest_check)
    if bot.live_version:
        checks.ensure_check(bot.live_version, ladder.rules, ladder.clock, ladder.limits)
    if newest:
        Bot.lock(bot.pk)
        if bot.versions.with_files().filter(pk=newest.pk, state=Version.State.FAILED).exists():
            checks.check_under_higher_limits(newest, ladder)
    entry_sync.sync_entries(ladder, [entry.pk])
    entry.refresh_from_db()
    return entry


def find_version_for_higher_limits(ladder: Ladder, bot: Bot) -> Version | None:
    """Return the bot's newest version, if it failed under lower limits than the ladder's."""
    if ladder.limits.is_default:
        return None
    newest = bot.versions.with_files().order_by("requested_at", "number").last()
    if newest is None or newest.state != Version.State.FAILED or not newest.package:
        return None
    failed = newest.checks.filter(is_initial=True).first()
    return newest if failed and find_higher_limits(failed, [ladder]) else None


def find_ladders(bot: Bot | None, **kwargs: object) -> list[Ladder]:
    """Receive `find_competitions`."""
    ladders = Ladder.objects.filter(closed_at=None)
    if bot:
        ladders = ladders.filter(entries__bot=bot, entries__state__in=entry_sync.FOLLOWING_STATES)
    return list(ladders)


@transaction.atomic
def withdraw_entry(entry: Entry) -> None:
    """Take a bot off its ladder.

    Its results stay and its started matches are finished, so an owner cannot leave to hide a loss.
    """
    lock_open_ladder(entry.ladder)
    entry.refresh_from_db()
    if entry.state != Entry.State.DISQUALIFIED:
        set_state(entry, Entry.State.LEFT)


def enter_new_bots() -> None:
    """Enter each bot that has a live version in the standard ladder for its rule set.

    A bot that has left that ladder still has an entry, so it is not entered again.
    """
    entered = Entry.objects.filter(
        bot=OuterRef("pk"), ladder__rule_set=OuterRef("rule_set"), ladder__closed_at=None
    )
    ready = Bot.objects.filter(~Exists(entered), retired=False, live_version__isnull=False)
    if new_bots := list(ready.order_by("pk").values_list("pk", "rule_set")):
        ladder_ids = dict(Ladder.objects.filter(closed_at=None).values_list("rule_set", "pk"))
        new_entries = [
            Entry(ladder_id=ladder_ids[rule_set], bot_id=bot_id)
            for bot_id, rule_set in new_bots
            if rule_set in ladder_ids
        ]
        Entry.objects.bulk_create(new_entries, ignore_conflicts=True)


def describe_version_use(version: Version, **kwargs: object) -> str:
    playing = Entry.objects.playing().filter(bot=version.bot_id, version=version)
    if entry := playing.filter(ladder__closed_at=None).first():
        return (
            f"It plays on the ladder {entry.ladder}, until a newer version passes its check there "
            "or the bot leaves that ladder."
        )
    return ""


def set_state(entry: Entry, state: Entry.State, reason: str = "") -> None:
    """Save a new state, and delete the unstarted matches of an entry that stops playing.

    The caller must hold the ladder's lock.
    """
    entry.reset(state, reason)
    entry.save()
    if not entry.is_active and entry.version_id:
        backlog.delete_unstarted_for_versions(entry.ladder, [entry.version_id])
    entry.ladder.mark_changed()


def lock_open_ladder(ladder: Ladder) -> Ladder:
    """Lock the ladder and return a fresh copy of it. Raise an error if its season has ended."""
    ladder = Ladder.lock(ladder.pk)
    if ladder.closed_at:
        raise UserError(f"{ladder} is a finished season. Choose a ladder that is open.")
    return ladder
