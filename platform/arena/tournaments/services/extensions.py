"""Extensions: one user may enter a bot, and upload versions of it, after the deadline.

In most formats every extension ends at the start, since the draw needs all the entrants. A gauntlet
starts without waiting. It defers the entries that have an extension, marks each when its extension
ends, and finishes after the last. See `gauntlet` for how the deals stay secret.
"""

from datetime import datetime
from zoneinfo import ZoneInfo

from django.db.models import Q, QuerySet
from django.utils import timezone

from arena.accounts.models import User
from arena.accounts.notices import send_notice
from arena.common.exceptions import UserError
from arena.games.models import Match
from arena.tournaments.models import IN_PROGRESS, Entry, Extension, Tournament, TournamentState
from arena.tournaments.services import entry_checks, gauntlet, opponents, practice, results, store
from arena.tournaments.services.audit_log import log_action
from arena.tournaments.services.notices import notify_owners
from arena.tournaments.services.permissions import require_organiser
from arena.tournaments.services.revisions import new_revision
from ranking.tournaments.gauntlet import GAUNTLET

# A mistyped year would otherwise keep a gauntlet from finishing.
MAX_DAYS = 366


def grant_extension(
    tournament: Tournament, user: User, username: str, until: datetime, reason: str = ""
) -> None:
    """Let a user enter and upload until this time, which replaces any earlier extension."""
    require_organiser(tournament, user)
    with new_revision(tournament):
        _validate(tournament, until)
        student = User.objects.named(username).filter(is_active=True).first()
        if student is None:
            raise UserError(
                f"There is no user called {username}. Check the spelling, or ask them to sign up.",
                "username",
            )
        # The same extension from a second tab is not news.
        if not tournament.extensions.filter(user=student, until=until).exists():
            _announce_extension(tournament, user, student, until, reason)
        tournament.extensions.update_or_create(
            user=student, defaults={"until": until, "has_ended": False}
        )
        tournament.venue.watchers.add(student)
        if tournament.state == TournamentState.FINISHED:
            store.save(tournament, state=TournamentState.RUNNING, finished_at=None)
            tournament.entries.update(rank=None)
        for entry in _get_entries_to_extend(tournament, student):
            entry.extended_until = until
            if tournament.size:
                defer_entry(tournament, entry)
                _discard_results(tournament, entry, user)
            entry.save()


def end_extension(tournament: Tournament, user: User, username: str) -> None:
    """End an extension now. What has been uploaded so far counts."""
    require_organiser(tournament, user)
    with new_revision(tournament):
        now = timezone.now()
        running = tournament.extensions.filter(until__gt=now).select_related("user")
        extension = running.filter(user__in=User.objects.named(username)).first()
        if extension is None:
            raise UserError(f"{username} has no extension that is still running.", status=404)
        tournament.entries.filter(
            Q(bot__owners=extension.user) | Q(user=extension.user), extended_until=extension.until
        ).update(extended_until=now)
        extension.until = now
        extension.save(update_fields=["until"])
        log_action(tournament, user, f"ended the extension of {extension.user.username}")
        text = f"Your extension in {tournament.name} has been ended."
        send_notice([extension.user], text, tournament.get_absolute_url())


def remove_deleted_user(user: User, **kwargs: object) -> None:
    """End a deleted account's extensions, so that no gauntlet waits for them."""
    now = timezone.now()
    Extension.objects.filter(user=user, until__gt=now).update(until=now)


def defer_entry(tournament: Tournament, entry: Entry) -> None:
    """Give an entry a place in a gauntlet that has started, but no matches. The caller saves it."""
    if not entry.seed:
        entry.seed = tournament.size + 1
        try:
            tournament.format.check_size(entry.seed)
        except ValueError:
            raise UserError("The tournament is full.") from None
        store.save(tournament, size=entry.seed)
    if entry.version and entry.version.files_deleted_at:
        entry.version, entry.latest_check, entry.check_state = None, None, ""
    entry.state, entry.is_deferred = Entry.State.ENTERED, True


def get_due_tournament_ids() -> set[int]:
    expired = _get_expired_extensions().values_list("tournament", flat=True)
    return set(expired.union(_get_expired_entries().values_list("tournament", flat=True)))


def close_extensions(tournament: Tournament) -> None:
    """Freeze the entries whose extensions have run out. The update that follows marks them."""
    expired = _get_expired_extensions().filter(tournament=tournament)
    if not expired.exists() and not _get_entries_to_freeze(tournament):
        return
    with new_revision(tournament):
        _get_expired_extensions().filter(tournament=tournament).update(has_ended=True)
        for entry in _get_entries_to_freeze(tournament):
            _freeze_entry(tournament, entry)


def _validate(tournament: Tournament, until: datetime) -> None:
    if not tournament.allows_extensions:
        raise UserError(
            "The tournament has been cancelled."
            if tournament.state == TournamentState.CANCELLED
            else "After the start, only a gauntlet can take an extension or a late entry. "
            "In this format, the draw depends on who has entered."
        )
    if tournament.size and (reason := opponents.get_unplayable_reason(tournament)):
        raise UserError(reason)
    now, close_at = timezone.now(), tournament.entries_close_at
    if until <= now:
        raise UserError("This time is in the past. Check the date and the time zone.", "until")
    if (until - now).days >= MAX_DAYS:
        raise UserError("An extension can last at most a year. Check the date.", "until")
    if close_at and until <= close_at:
        raise UserError("Choose a time after the entry deadline.", "until")
    if tournament.is_gauntlet:
        return
    if close_at is None:
        raise UserError("There is no deadline to extend. Entries are open until the start.")
    if tournament.starts_at and until > tournament.starts_at:
        raise UserError(
            "In this format, an extension cannot last beyond the start. "
            "Choose an earlier time, or move the start.",
            "until",
        )


def _announce_extension(
    tournament: Tournament, user: User, student: User, until: datetime, reason: str
) -> None:
    when = f"{until.astimezone(ZoneInfo(tournament.time_zone)):%d %b %Y, %H:%M}".lstrip("0")
    when += f" ({tournament.time_zone})"
    log_action(tournament, user, f"gave {student.username} an extension until {when}", reason)
    text = f"You have an extension in {tournament.name}. You can upload until {when}."
    send_notice([student], text, tournament.get_absolute_url())


def _get_entries_to_extend(tournament: Tournament, student: User) -> list[Entry]:
    """Return the student's entries, and as many that have dropped out as there is room for."""
    owned = tournament.entries.filter(bot__owners=student, bot__retired=False).order_by("-pk")
    entered = list(owned.filter(state=Entry.State.ENTERED))
    dropped_out = owned.filter(state__in=[Entry.State.LEFT_OUT, Entry.State.WITHDRAWN])
    return [*entered, *dropped_out[: max(0, tournament.entries_per_person - len(entered))]]


def _discard_results(tournament: Tournament, entry: Entry, user: User) -> None:
    fixtures = tournament.fixtures.filter(entries=entry)
    matches = Match.objects.filter(fixture__in=fixtures)
    if matches.exists():
        log_action(tournament, user, f"voided the matches of {entry}, which will play them again")
    results.discard_matches(matches, f"{entry} was given an extension.")
    fixtures.delete()


def _get_expired_extensions() -> QuerySet[Extension]:
    running = Extension.objects.filter(tournament__kind=GAUNTLET, tournament__state__in=IN_PROGRESS)
    return running.filter(has_ended=False, until__lte=timezone.now())


def _get_expired_entries() -> QuerySet[Entry]:
    deferred = entry_checks.get_unfrozen_entries().filter(is_deferred=True)
    return deferred.filter(extended_until__lte=timezone.now())


def _get_entries_to_freeze(tournament: Tournament) -> list[Entry]:
    # A late check is not the entrant's fault, so the marking waits for it.
    expired = _get_expired_entries().filter(tournament=tournament)
    return list(expired.exclude(pk__in=entry_checks.get_pending_entry_ids(tournament)))


def _freeze_entry(tournament: Tournament, entry: Entry) -> None:
    entry.is_deferred = False
    practice.stop_practice(Entry.objects.filter(pk=entry.pk))
    if entry.version is None:
        entry.state = Entry.State.LEFT_OUT
        log_action(tournament, None, f"left out {entry}, which had no working version")
        notify_owners({entry: f"{entry} had no working version when its extension ended."})
    else:
        entry.deal_set = gauntlet.choose_deal_set(tournament, entry)
        reason = "It plays other deals, because the first ones were already public."
        text = f"began to mark {entry.version} after its extension"
        log_action(tournament, None, text, reason if entry.deal_set else "")
    entry.save(update_fields=["is_deferred", "state", "deal_set"])
