"""Importing, editing and removing the people on a roster. The callers check who is asking.

Spectators read the audit log, so it gets counts and usernames, but never a person's details.
"""

from collections.abc import Callable
from copy import copy

from django.db.models import Q

from arena.accounts.models import User
from arena.accounts.usernames import DELETED_USERNAME_PREFIX
from arena.assignments.importing.changes import LABELS, UNIQUE_KEYS, Change, ImportPlan, plan_import
from arena.assignments.importing.people import Row
from arena.assignments.models import MAX_COLUMNS, MAX_MEMBERS, Details, RosterMember
from arena.common.exceptions import UserError
from arena.tournaments.models import Tournament
from arena.tournaments.services.audit_log import log_action
from arena.tournaments.services.revisions import new_revision
from arena.tournaments.services.store import lock_tournament
from spades.wording import pluralise

DETAIL_FIELDS = ["name", "email", "student_number", "columns", "emailed_at"]
GONE_MESSAGE = "This person is not on the roster, or has been removed from it."


def get_member(tournament: Tournament, pk: int) -> RosterMember:
    member = tournament.roster.filter(pk=pk).first()
    if member is None:
        raise UserError(GONE_MESSAGE, status=404)
    return member


def preview_import(tournament: Tournament, rows: list[Row]) -> ImportPlan:
    return plan_import(rows, list(tournament.roster.all()))


def import_people(
    tournament: Tournament,
    organiser: User,
    rows: list[Row],
    remove_absent: bool = False,
    confirm: Callable[[ImportPlan], None] = lambda plan: None,
) -> ImportPlan:
    """Add and update these people. `confirm` sees the plan under the lock, and may raise."""
    with new_revision(tournament):
        plan = preview_import(tournament, rows)
        confirm(plan)
        _validate_plan(plan, remove_absent)
        _save_changes(tournament, organiser, plan.changes)
        if organiser.may_invite:
            # This is how an organiser who may invite takes over a list that an assistant imported.
            listed = [change.member.pk for change in plan.changes if change.member]
            tournament.roster.filter(pk__in=listed).update(invited_by=organiser)
        removed = plan.absent if remove_absent else []
        _delete_members(tournament, removed)
        counts = (plan.count("add"), plan.count("update"), len(removed))
        if any(counts):
            text = "imported a roster: {} added, {} updated, {} removed".format(*counts)
            log_action(tournament, organiser, text)
    return plan


def _validate_plan(plan: ImportPlan, remove_absent: bool) -> None:
    if not plan.changes:
        reason = f" Row {plan.left_out[0].number}: {plan.left_out[0].note}" if plan.left_out else ""
        raise UserError(f"The list has nobody to import.{reason}")
    if remove_absent and plan.absent and plan.problem_count:
        raise UserError(
            f"{pluralise(plan.problem_count, 'row')} could not be read, so someone who is in the "
            "list might be removed. Correct the list, or import it without removing anyone."
        )
    if any(len(change.details.columns) > MAX_COLUMNS for change in plan.changes):
        raise UserError(f"A roster can keep {MAX_COLUMNS} other columns. Leave out some new ones.")
    size = len(plan.changes) + (0 if remove_absent else len(plan.absent))
    if size > MAX_MEMBERS:
        raise UserError(f"A roster can have {MAX_MEMBERS:,} people, and this would have {size:,}.")


def _save_changes(tournament: Tournament, organiser: User, changes: list[Change]) -> None:
    members = []
    for change in changes:
        if change.action != "keep":
            # The plan goes on describing the roster as it was.
            member = copy(change.member) or RosterMember(
                tournament=tournament, invited_by=organiser
            )
            member.set_details(change.details)
            members.append(member)
    updated = [member for member in members if member.pk]
    RosterMember.objects.bulk_create(member for member in members if not member.pk)
    RosterMember.objects.bulk_update(updated, DETAIL_FIELDS, batch_size=100)


def update_member(member: RosterMember, organiser: User, details: Details, username: str) -> None:
    """Change a person's details, and which account is theirs. An empty username means none."""
    tournament = member.tournament
    if not (details.name or details.email or details.student_number):
        raise UserError("Give a name, an e-mail address or a student number.")
    with lock_tournament(tournament):
        reload_member(member)
        others = list(tournament.roster.exclude(pk=member.pk))
        for field, get_key in UNIQUE_KEYS.items():
            for other in others:
                if get_key(details) and get_key(details) == get_key(other.details):
                    raise UserError(f"{other} already has this {LABELS[field]}.", field)
        user = _find_account(member, username, others)
        if user != member.user:
            member.user = user
            member.replace_link(organiser)
        member.set_details(details)
        member.save()


def _find_account(member: RosterMember, username: str, others: list[RosterMember]) -> User | None:
    if not username:
        return None
    user = User.objects.named(username).first()
    if user and user == member.user:
        return user
    if user is None or not member.tournament.venue.watchers.contains(user):
        raise UserError(
            "No account with this name has entered the tournament or accepted its invitation.",
            "username",
        )
    if owner := next((other for other in others if other.user_id == user.pk), None):
        raise UserError(f"This account belongs to {owner}. Remove it there first.", "username")
    return user


def reload_member(member: RosterMember) -> None:
    """Call this under the tournament's lock, which guards its roster too."""
    try:
        member.refresh_from_db()
    except RosterMember.DoesNotExist:
        raise UserError(GONE_MESSAGE, status=404) from None


def remove_member(member: RosterMember, organiser: User) -> None:
    tournament = member.tournament
    with new_revision(tournament):
        reload_member(member)
        _delete_members(tournament, [member])
        log_action(tournament, organiser, "removed a person from the roster")


def _delete_members(tournament: Tournament, members: list[RosterMember]) -> None:
    revoke_access(tournament, [member.user_id for member in members if member.user_id])
    tournament.roster.filter(pk__in=[member.pk for member in members]).delete()


def revoke_access(tournament: Tournament, user_ids: list[int]) -> None:
    """Take back what their links gave these users. One who has entered a bot can still watch."""
    entrants = set(tournament.entries.values_list("bot__owners", flat=True))
    tournament.venue.watchers.remove(*(pk for pk in user_ids if pk not in entrants))


def delete_abandoned_rosters(user: User, **kwargs: object) -> None:
    """Delete the rosters that have no organiser left to look after them."""
    others = User.objects.exclude(Q(pk=user.pk) | Q(username__startswith=DELETED_USERNAME_PREFIX))
    RosterMember.objects.exclude(tournament__venue__organisers__in=others).delete()
