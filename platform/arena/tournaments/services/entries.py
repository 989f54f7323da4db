"""Entering a bot, and taking one out."""

from collections.abc import Iterable

from django.core.files import File
from django.db.models import Count

from arena.accounts.models import User
from arena.bots import uploads
from arena.bots.models import Bot, Check
from arena.common.exceptions import UserError
from arena.common.rate_limits import RateLimit, hit
from arena.games.models import Venue
from arena.tournaments.models import Entry, Tournament, TournamentState
from arena.tournaments.services import entry_checks, limits, rounds, store, withdrawals
from arena.tournaments.services.revisions import changing
from spades import RULE_SETS

ENTERING = RateLimit("tournament entries", count=600, seconds=3600)


def obstacle(tournament: Tournament, user: User) -> str:
    """Why this person can enter no bot just now; empty if they can."""
    if not tournament.takes_entries:
        return "Entries are closed."
    invited = tournament.open_entry or tournament.venue.watchers.filter(pk=user.pk).exists()
    if not invited and not tournament.is_organised_by(user):
        return "Entry is by invitation. Ask an organiser for the link."
    return ""


def enter_bot(tournament: Tournament, user: User, bot: Bot) -> Entry:
    """Enter one's own bot or, as an organiser, a house bot."""
    # Hundreds enter at once, so all that can be done without the lock is done before it.
    tournament.refresh_from_db()
    store.forget_cached(tournament)
    owners = list(bot.owners.all())
    _check_open(tournament, user, bot)
    _check_bot(tournament, user, bot)
    _check_room(tournament, owners)
    return _add_entry(tournament, user, bot, owners)


def _add_entry(tournament: Tournament, user: User, bot: Bot, owners: list[User]) -> Entry:
    hit(ENTERING, user)
    terms, check = (tournament.rules, tournament.clock), entry_checks.first_check(tournament, bot)
    entry = Entry(tournament=tournament, bot=bot, user=None if bot.house else user)
    with changing(tournament):
        _check_open(tournament, user, bot)
        _check_not_entered(tournament, bot)
        _check_room(tournament, owners)
        if check and terms == (tournament.rules, tournament.clock):
            entry_checks.put_on_trial(entry, check)
        entry.save()
        # So that they can still watch if the tournament is made private.
        watcher = Venue.watchers.through
        watchers = (watcher(venue_id=tournament.venue_id, user_id=owner.pk) for owner in owners)
        watcher.objects.bulk_create(watchers, ignore_conflicts=True)
        if bot.house:
            store.record(tournament, user, f"added {bot}")
    if entry.latest_check is None:
        entry_checks.follow_versions(tournament)
        entry.refresh_from_db()
    return entry


def upload_and_enter(tournament: Tournament, user: User, file: "File[bytes]", name: str) -> Entry:
    """For a newcomer, in one step. An upload to a bot that is entered already is a new version."""
    rules = tournament.rules
    nearest = next(name for name, named in RULE_SETS.items() if named.table == rules.table)
    bot = uploads.get_bot_for_upload(user, name, file.name or "", rules.name or nearest)
    if bot.pk and (entry := tournament.entries.filter(bot=bot, state=Entry.State.ENTERED).first()):
        uploads.upload_version(bot, file, user, "")
        return entry
    # Before the upload too, or a refusal would leave a new bot behind, and on a public ladder.
    owners = [user]
    if bot.pk:
        _check_bot(tournament, user, bot)
        owners = list(bot.owners.all())
    _check_room(tournament, owners)
    uploads.upload_version(bot, file, user, "")
    return _add_entry(tournament, user, bot, owners)


def _check_open(tournament: Tournament, user: User, bot: Bot) -> None:
    # Only at the deadline does an organiser know how many places are left to fill.
    filling = bot.house and tournament.is_ahead
    if not filling and (reason := obstacle(tournament, user)):
        raise UserError(reason, status=403 if tournament.takes_entries else 400)


def _check_bot(tournament: Tournament, user: User, bot: Bot) -> None:
    if not (tournament.is_organised_by(user) if bot.house else bot.is_owned_by(user)):
        who = "an organiser" if bot.house else "one of its owners"
        raise UserError(f"Only {who} can enter {bot}.", status=403)
    if bot.retired:
        raise UserError(f"{bot} is retired. Bring it back on its page first.", "bot")
    _check_not_entered(tournament, bot)


def _check_not_entered(tournament: Tournament, bot: Bot) -> None:
    if earlier := tournament.entries.filter(bot=bot).first():
        raise UserError(f"{bot} is already {earlier.get_state_display().lower()}.", "bot")


def _check_room(tournament: Tournament, owners: Iterable[User]) -> None:
    most = tournament.entries_per_person
    theirs = tournament.entries.filter(bot__owners__in=owners)
    counts = theirs.values_list("bot__owners__username").annotate(count=Count("pk"))
    for owner, count in counts.filter(count__gte=most):
        raise UserError(
            f"Each person may enter {most}, and {owner} has entered {count}. "
            "Withdraw one to make room.",
            "bot",
        )
    limits.check_room(tournament, tournament.entries.filter(state=Entry.State.ENTERED).count() + 1)


def let_new_owner_watch(bot: Bot, user: User, **kwargs: object) -> None:
    """A bot's new owner may watch the tournaments that it is in, as its other owners may."""
    for venue in Venue.objects.filter(pk__in=bot.tournament_entries.values("tournament__venue")):
        venue.watchers.add(user)


def retry_check(entry: Entry, user: User) -> None:
    """Give a version that failed its check another try."""
    tournament = entry.tournament
    with changing(tournament):
        _require_owner_or_organiser(entry, user)
        entry.refresh_from_db()
        if (
            not tournament.is_ahead
            or not entry.latest_check
            or entry.check_state != Check.State.FAILED
        ):
            raise UserError("Only a failed check can be tried again, and only before the start.")
        uploads.request_check_retry(entry.latest_check, user)
        entry.check_state = Check.State.WAITING
        entry.save(update_fields=["check_state"])


def withdraw_entry(entry: Entry, user: User, reason: str = "", disqualify: bool = False) -> None:
    """An owner or an organiser withdraws an entry; only an organiser disqualifies one."""
    tournament = entry.tournament
    with changing(tournament):
        _require_owner_or_organiser(entry, user)
        if disqualify and not tournament.is_organised_by(user):
            raise UserError("Only an organiser can disqualify an entrant.", status=403)
        if disqualify and not reason:
            raise UserError("Give a reason, for the record.", "reason")
        # Cheating may come to light after the final.
        late = disqualify and tournament.state == TournamentState.FINISHED
        if not (tournament.is_ahead or tournament.is_under_way or late):
            raise UserError(f"The tournament is {tournament.state}.")
        state = tournament.entries.filter(pk=entry.pk).values_list("state", flat=True).first()
        if state != Entry.State.ENTERED and not (disqualify and state == Entry.State.WITHDRAWN):
            raise UserError(f"{entry} is out already.")
        entry.refresh_from_db(fields=["seed"])
        withdrawals.take_out(tournament, entry, user, reason, disqualify)
        if late and entry.seed:
            rounds.update_tournament(tournament)


def _require_owner_or_organiser(entry: Entry, user: User) -> None:
    if not entry.bot.is_owned_by(user) and not entry.tournament.is_organised_by(user):
        raise UserError("Only the bot's owners and the organisers can do that.", status=403)
