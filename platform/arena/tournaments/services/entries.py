"""Entering a bot in a tournament."""

from collections.abc import Iterable
from datetime import datetime

from django.core.files import File
from django.db.models import Count

from arena.accounts.models import User
from arena.bots import uploads
from arena.bots.models import Bot
from arena.common.exceptions import UserError
from arena.common.rate_limits import RateLimit, hit
from arena.games.models import Venue
from arena.tournaments.models import Entry, Tournament, TournamentState
from arena.tournaments.services import entry_checks, extensions, limits, store
from arena.tournaments.services.audit_log import log_action
from arena.tournaments.services.revisions import new_revision
from spades import RULE_SETS
from spades.wording import pluralise

ENTRY_LIMIT = RateLimit("tournament entries", count=600, seconds=3600)
# A late entrant may replace a bot in one of these states.
DROPPED_OUT = (Entry.State.WITHDRAWN, Entry.State.LEFT_OUT)
NOW_COLLECTS_SOURCES = (
    "Your bot was not entered, because this tournament has just begun to collect source code. "
    "If the organisers may read yours, enter it again."
)


def has_room_for_entry(tournament: Tournament, own_entries: Iterable[Entry]) -> bool:
    return (
        sum(entry.state not in DROPPED_OUT for entry in own_entries) < tournament.entries_per_person
    )


def get_extended_until(tournament: Tournament, user: User) -> datetime | None:
    if not (tournament.allows_extensions and tournament.state != TournamentState.FINISHED):
        return None
    return tournament.extensions.filter(user=user).values_list("until", flat=True).first()


def get_blocked_reason(tournament: Tournament, user: User) -> str:
    """Say why this user cannot enter any bot now, or return "" if they can."""
    if not tournament.is_open_for_entries:
        extended_until = get_extended_until(tournament, user)
        is_extended = extended_until and tournament.is_open_with(extended_until)
        return "" if is_extended else "Entries are closed."
    may_enter = tournament.open_entry or tournament.venue.watchers.filter(pk=user.pk).exists()
    if not may_enter and not tournament.is_organised_by(user):
        return "You need an invitation to enter. Ask an organiser for the link."
    return ""


def enter_bot(tournament: Tournament, user: User, bot: Bot) -> Entry:
    """Enter one of the user's bots or, if the user is an organiser, a house bot."""
    knew_of_collection = tournament.collect_sources
    # Hundreds of users enter at once, so as much as possible is done before taking the lock.
    tournament.refresh_from_db()
    store.clear_cached_properties(tournament)
    owners = list(bot.owners.all())
    _require_open(tournament, user, bot)
    _validate_bot(tournament, user, bot)
    _require_room(tournament, owners)
    return _create_entry(tournament, user, bot, owners, knew_of_collection)


def get_bot_for_upload(tournament: Tournament, user: User, name: str, filename: str) -> Bot:
    """Return the user's bot of this name, or an unsaved one that plays the tournament's game."""
    rules = tournament.rules
    same_table = next(name for name, named in RULE_SETS.items() if named.table == rules.table)
    return uploads.get_bot_for_upload(user, name, filename, rules.name or same_table)


def upload_and_enter(
    tournament: Tournament, user: User, file: "File[bytes]", name: str, entry_file: str = ""
) -> Entry:
    """Upload a bot and enter it, or do neither. An entered bot only gets a new version."""
    bot = get_bot_for_upload(tournament, user, name, file.name or "")
    entered = tournament.entries.filter(state=Entry.State.ENTERED)

    def enter() -> None:
        # Unpacking takes time, in which entries may have closed or the last place may have gone.
        if entered.filter(bot=bot).exists():
            tournament.refresh_from_db()
            _require_open(tournament, user, bot)
        else:
            enter_bot(tournament, user, bot)

    if bot.pk is None:
        # Refuse early, so that the user does not spend an upload on it.
        _require_room(tournament, [user])
    uploads.upload_version(
        bot, file, user, "", after_storing=enter, entry=entry_file, max_mb=tournament.upload_mb
    )
    return tournament.entries.get(bot=bot)


def let_new_owner_watch(bot: Bot, user: User, **kwargs: object) -> None:
    """Let a bot's new owner watch the tournaments that it is in, as its other owners can."""
    for venue in Venue.objects.filter(pk__in=bot.tournament_entries.values("tournament__venue")):
        venue.watchers.add(user)


def _create_entry(
    tournament: Tournament, user: User, bot: Bot, owners: list[User], knew_of_collection: bool
) -> Entry:
    hit(ENTRY_LIMIT, user)
    checked_under = tournament.field_values
    entry = Entry(tournament=tournament, bot=bot, user=None if bot.house else user)
    if not tournament.is_open_for_entries:
        entry.extended_until = get_extended_until(tournament, user)
    check = entry_checks.request_first_check(entry)
    with new_revision(tournament):
        # Validate again, because the tournament may have changed before the lock was taken.
        _require_open(tournament, user, bot)
        _require_not_entered(tournament, bot)
        _require_room(tournament, owners)
        if tournament.collect_sources and not knew_of_collection:
            raise UserError(NOW_COLLECTS_SOURCES, status=409)
        if check and checked_under == tournament.field_values:
            entry_checks.attach_check(entry, check)
        entry.extended_until = None if bot.house else get_extended_until(tournament, user)
        if tournament.size:
            extensions.defer_entry(tournament, entry)
        entry.save()
        # The owners become watchers, so that they can still watch if it is made private.
        through = Venue.watchers.through
        watchers = (through(venue_id=tournament.venue_id, user_id=owner.pk) for owner in owners)
        through.objects.bulk_create(watchers, ignore_conflicts=True)
        if bot.house:
            log_action(tournament, user, f"added {bot}")
        elif not tournament.is_open_for_entries:
            log_action(tournament, user, f"entered {bot} late, with an extension")
    if entry.latest_check is None:
        entry_checks.follow_versions(tournament)
        entry.refresh_from_db()
    return entry


def _require_open(tournament: Tournament, user: User, bot: Bot) -> None:
    # House bots can be added after the deadline: only then is it known how many are needed.
    if bot.house:
        if not tournament.is_before_start:
            raise UserError("Entries are closed.")
        return
    if reason := get_blocked_reason(tournament, user):
        raise UserError(reason, status=403 if tournament.is_open_for_entries else 400)


def _validate_bot(tournament: Tournament, user: User, bot: Bot) -> None:
    if bot.house and not tournament.is_organised_by(user):
        raise UserError(f"Only an organiser can enter {bot}.", status=403)
    if not bot.house and not bot.is_owned_by(user):
        raise UserError(f"Only the owners of {bot} can enter it.", status=403)
    if bot.retired:
        raise UserError(f"{bot} is retired. Bring it back in the bot's settings first.", "bot")
    _require_not_entered(tournament, bot)


def _require_not_entered(tournament: Tournament, bot: Bot) -> None:
    if existing := tournament.entries.filter(bot=bot).first():
        raise UserError(f"{bot} has already been {existing.get_state_display().lower()}.", "bot")


def _require_room(tournament: Tournament, owners: Iterable[User]) -> None:
    """Refuse one more entry if it is too many for any of its owners, or for the tournament."""
    limit = tournament.entries_per_person
    owned = tournament.entries.filter(bot__owners__in=owners).exclude(state__in=DROPPED_OUT)
    counts = owned.values_list("bot__owners__username").annotate(count=Count("pk"))
    for owner, count in counts.filter(count__gte=limit):
        raise UserError(
            f"Each person may enter {pluralise(limit, 'bot')}, and {owner} has already entered "
            f"{count}. Withdraw a bot first.",
            "bot",
        )
    entered = tournament.entries.filter(state=Entry.State.ENTERED)
    limits.validate_size(tournament, entered.count() + 1)
