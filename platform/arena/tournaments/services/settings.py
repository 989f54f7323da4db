"""Reading, validating and changing a tournament's settings."""

from collections.abc import Mapping
from copy import copy
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from django.db.models import QuerySet
from django.utils import timezone

from arena.accounts.models import User
from arena.bots.models import Bot
from arena.common.exceptions import UserError
from arena.tournaments.models import Entry, Tournament, TournamentState
from arena.tournaments.services import limits, opponents, practice, reveal, store
from arena.tournaments.services.audit_log import log_action
from arena.tournaments.services.notices import notify_entrants
from arena.tournaments.services.permissions import require_organiser
from arena.tournaments.services.revisions import new_revision
from matches.deals import new_seed

# Each setting's name in the form and the API, with the words for it in the audit log and in errors.
SETTING_LABELS = {
    "name": "the name",
    "description": "the description",
    "public": "who may watch",
    "hold_back": "whether results are held back",
    "format": "the format",
    "opponents": "the opponents",
    "pass_marks": "the pass marks",
    "rounds": "the number of rounds",
    "top": "the number of bots in the knockout",
    "third_place": "whether there is a match for third place",
    "rules": "the rules",
    "clock": "the clock",
    "limits": "the limits",
    "boards": "the number of boards per match",
    "seeding": "the seeding",
    "entries_per_person": "the number of bots per person",
    "open_entry": "who may enter",
    "collect_sources": "whether source code is collected",
    "deadline": "the entry deadline",
    "starts_at": "the start time",
    "time_zone": "the time zone",
}
CHANGEABLE_AFTER_START = ("name", "description", "public", "hold_back", "pass_marks")
# A change to one of these makes the checks meaningless.
_CHECKED_SETTINGS = {"rules", "clock", "limits"}


@cache
def get_time_zones() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})


def get_settings(tournament: Tournament) -> dict[str, Any]:
    stored_elsewhere = {
        "public": tournament.venue.public,
        "format": tournament.kind,
        "opponents": tournament.opponent_names,
    }
    return {
        name: stored_elsewhere[name] if name in stored_elsewhere else getattr(tournament, name)
        for name in SETTING_LABELS
    }


def change_settings(tournament: Tournament, user: User, settings: Mapping[str, Any]) -> None:
    """Change the given settings, and leave the others as they are."""
    require_organiser(tournament, user)
    with new_revision(tournament):
        old = get_settings(tournament)
        changes = {name: value for name, value in settings.items() if value != old[name]}
        if not changes:
            return
        for name in changes:
            if not tournament.is_before_start and name not in CHANGEABLE_AFTER_START:
                raise UserError(
                    f"You can change {SETTING_LABELS[name]} only before the start.", name
                )
        if changes.get("collect_sources") and tournament.entries.filter(bot__house=False).exists():
            raise UserError(
                "You cannot start collecting source code now, because bots were entered without "
                "that condition. Create a new tournament that collects it, or clone this one.",
                "collect_sources",
            )
        save_settings(tournament, changes, opponents.get_choices(user, tournament))
        text = "changed " + ", ".join(SETTING_LABELS[name] for name in changes)
        details = _describe_pass_mark_changes(old["pass_marks"], tournament.pass_marks)
        log_action(tournament, user, text, details)
        if tournament.is_before_start:
            entered = tournament.entries.filter(state=Entry.State.ENTERED)
            limits.validate_size(tournament, entered.count())
            is_open = tournament.is_open_for_entries
            store.save(
                tournament, state=TournamentState.OPEN if is_open else TournamentState.CLOSED
            )
        if changes.keys() & {*_CHECKED_SETTINGS, "boards"}:
            practice.discard_practice(tournament.entries.all())
        if "opponents" in changes and tournament.is_gauntlet:
            opponents.notify_changed(tournament)
        if changes.keys() & _CHECKED_SETTINGS:
            tournament.entries.update(version=None, latest_check=None, check_state="")
            notify_entrants(
                tournament,
                f"The rules, the clock or the limits of {tournament.name} have changed. "
                "Your bot will be checked again.",
            )
        if "hold_back" in changes and tournament.size:
            reveal.apply_hold_back_setting(tournament)


def _describe_pass_mark_changes(old: Mapping[str, float], new: Mapping[str, float]) -> str:
    """Give the values, because such a change can turn a pass into a fail after the marking."""

    def write(share: float | None) -> str:
        return "none" if share is None else f"{100 * share:g}%"

    return " ".join(
        f"Pass mark against {name}: from {write(old.get(name))} to {write(new.get(name))}."
        for name in {**old, **new}
        if old.get(name) != new.get(name)
    )


def save_settings(
    tournament: Tournament,
    settings: Mapping[str, Any],
    opponent_choices: QuerySet[Bot] | None = None,
) -> None:
    """Validate the given settings and save them, in a tournament (new or not) and its venue."""
    fields = dict(settings)
    names, pass_marks = fields.pop("opponents", None), fields.pop("pass_marks", None)
    venue = tournament.venue
    is_public = fields.pop("public", venue.public)
    fields["kind"] = fields.pop("format", tournament.kind)
    rules, clock = fields.pop("rules", tournament.rules), fields.pop("clock", tournament.clock)
    fields |= Tournament.to_field_values(rules, clock, fields.pop("limits", tournament.limits))
    if tournament.is_before_start:
        proposed = copy(tournament)
        store.set_fields(proposed, fields)
        limits.validate_settings(proposed)
        _validate_times(proposed, settings)
        if not tournament.secret_seed:
            fields["secret_seed"] = new_seed()
    store.save(tournament, **fields)
    if tournament.is_before_start:
        names = tournament.opponent_names if names is None else names
        if opponent_choices is None:
            opponent_choices = opponents.get_choices(None, tournament)
        opponents.set_opponents(tournament, names, opponent_choices)
        opponents.request_checks(tournament)
    if pass_marks is not None:
        opponents.set_pass_marks(tournament, pass_marks)
    venue.public, venue.name, venue.url = is_public, tournament.name, tournament.get_absolute_url()
    venue.save(update_fields=["public", "name", "url"])


def _validate_times(tournament: Tournament, changes: Mapping[str, Any]) -> None:
    if tournament.time_zone not in get_time_zones():
        raise UserError("This time zone is unknown. Use a name such as Europe/Oslo.", "time_zone")
    for name in ("deadline", "starts_at"):
        if changes.get(name) and changes[name].year >= 3000:
            raise UserError("Choose a time before the year 3000.", name)
        if changes.get(name) and changes[name] <= timezone.now():
            raise UserError("This time is in the past. Check the date and the time zone.", name)
    if tournament.deadline and tournament.starts_at and tournament.deadline > tournament.starts_at:
        raise UserError("The entry deadline cannot be later than the start time.", "deadline")
