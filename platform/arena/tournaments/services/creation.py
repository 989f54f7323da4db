"""Setting a tournament up: its settings, its organisers, its invitation and its seeding."""

import secrets
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import Max
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.text import slugify

from arena.accounts.models import User
from arena.accounts.notices import send_notice
from arena.common.exceptions import UserError
from arena.games.models import Match, Venue
from arena.tournaments.models import Entry, Tournament, TournamentState
from arena.tournaments.services import limits, rounds, store
from arena.tournaments.services.revisions import changing

# Every setting, by its name in the form and the API, with what the record calls it.
SETTINGS = {
    "name": "the name",
    "description": "the description",
    "public": "who may watch",
    "hold_back": "whether results are held back",
    "format": "the format",
    "rounds": "the number of rounds",
    "top": "how many go on to the knockout",
    "third_place": "the match for third place",
    "rules": "the rules",
    "clock": "the clock",
    "boards": "the boards in a match",
    "seeding": "the seeding",
    "entries_per_person": "the entries per person",
    "open_entry": "who may enter",
    "deadline": "the deadline",
    "starts_at": "the start",
    "time_zone": "the time zone",
}
CHANGEABLE_AFTER_START = ("name", "description", "public", "hold_back")
MAX_ORGANISERS = 20


@contextmanager
def as_organiser(tournament: Tournament, user: User) -> Iterator[None]:
    require_organiser(tournament, user)
    with changing(tournament):
        yield


def require_organiser(tournament: Tournament, user: User) -> None:
    if not tournament.is_organised_by(user):
        raise UserError("Only the tournament's organisers can do that.", status=403)


def settings_of(tournament: Tournament) -> dict[str, Any]:
    elsewhere = {"public": tournament.venue.public, "format": tournament.kind}
    return {
        name: elsewhere[name] if name in elsewhere else getattr(tournament, name)
        for name in SETTINGS
    }


@transaction.atomic
def create_tournament(user: User, settings: Mapping[str, Any]) -> Tournament:
    # The lock makes one person's requests count their tournaments one after another.
    User.objects.select_for_update(no_key=True).get(pk=user.pk)
    limits.check_creator(user)
    tournament = Tournament(creator=user, venue=Venue.objects.create())
    tournament.slug = _slug(settings["name"], settings.get("public", True))
    _apply(tournament, settings)
    tournament.venue.organisers.add(user)
    store.record(tournament, user, "created the tournament")
    return tournament


def _slug(name: str, public: bool) -> str:
    slug = slugify(name)[:80].strip("-") or "tournament"
    # A private tournament's address is not to be guessed, nor to show in another's.
    if not public or slug == "new" or Tournament.objects.filter(slug=slug).exists():
        return f"{slug}-{secrets.token_hex(3)}"
    return slug


def change_settings(tournament: Tournament, user: User, settings: Mapping[str, Any]) -> None:
    with as_organiser(tournament, user):
        before = settings_of(tournament)
        changes = {name: value for name, value in settings.items() if value != before[name]}
        if not changes:
            return
        for name in changes:
            if not tournament.is_ahead and name not in CHANGEABLE_AFTER_START:
                raise UserError(f"It is too late to change {SETTINGS[name]}.", name)
        _apply(tournament, changes)
        store.record(tournament, user, "changed " + ", ".join(SETTINGS[name] for name in changes))
        if tournament.is_ahead:
            limits.check_room(
                tournament, tournament.entries.filter(state=Entry.State.ENTERED).count()
            )
            store.save(
                tournament,
                state=TournamentState.OPEN if tournament.takes_entries else TournamentState.CLOSED,
            )
        if changes.keys() & {"rules", "clock"}:
            tournament.entries.update(version=None, latest_check=None, check_state="")
            text = (
                f"The rules or the clock of {tournament.name} changed. Your bot is checked again."
            )
            store.tell_entrants(tournament, text)
        if "hold_back" in changes and tournament.size:
            _change_hold_back(tournament)


def _change_hold_back(tournament: Tournament) -> None:
    """Rounds that were played to their end have been seen. The rest can still be held back."""
    if tournament.hold_back and tournament.is_under_way:
        store.save(tournament, revealed=tournament.complete)
        later = tournament.fixtures.filter(round__gt=tournament.revealed)
        Match.objects.filter(fixture__in=later).update(held_back=True)
        return
    last = tournament.fixtures.aggregate(last=Max("round"))["last"]
    store.save(tournament, revealed=last or 0)
    store.matches_of(tournament).filter(held_back=True).update(held_back=False)
    if tournament.state == TournamentState.CANCELLED:
        rounds.update_tournament(tournament)


def _apply(tournament: Tournament, settings: Mapping[str, Any]) -> None:
    plain = dict(settings)
    venue = tournament.venue
    venue.public = plain.pop("public", venue.public)
    tournament.kind = plain.pop("format", tournament.kind)
    rules, clock = plain.pop("rules", tournament.rules), plain.pop("clock", tournament.clock)
    for name, value in (plain | Tournament.to_field_values(rules, clock)).items():
        setattr(tournament, name, value)
    store.forget_cached(tournament)
    if tournament.is_ahead:
        limits.check_play(tournament)
        _check_times(tournament, settings)
    venue.name, venue.url = tournament.name, tournament.get_absolute_url()
    venue.save()
    tournament.save()


def _check_times(tournament: Tournament, settings: Mapping[str, Any]) -> None:
    if tournament.time_zone not in limits.time_zones():
        raise UserError("Name a time zone such as Europe/Oslo.", "time_zone")
    for name in ("deadline", "starts_at"):
        if settings.get(name) and settings[name].year >= 3000:
            raise UserError("Choose a time before the year 3000.", name)
        if settings.get(name) and settings[name] <= timezone.now():
            raise UserError("This time has passed. Check the date and the time zone.", name)
    if tournament.deadline and tournament.starts_at and tournament.deadline > tournament.starts_at:
        raise UserError("The deadline cannot be later than the start.", "deadline")


def add_organiser(tournament: Tournament, user: User, username: str) -> None:
    with as_organiser(tournament, user):
        other = User.objects.filter(username__iexact=username, is_active=True).first()
        if other is None:
            raise UserError(
                f"Nobody here is called {username}. They must sign up first.", "username"
            )
        hosts = tournament.venue.organisers
        if hosts.filter(pk=other.pk).exists():
            return
        if hosts.count() >= MAX_ORGANISERS:
            raise UserError(f"A tournament has at most {MAX_ORGANISERS} organisers.", "username")
        hosts.add(other)
        store.record(tournament, user, f"made {other.username} an organiser")
        text = f"{user.username} made you an organiser of {tournament.name}."
        send_notice([other], text, tournament.get_absolute_url())


def remove_organiser(tournament: Tournament, user: User, username: str) -> None:
    with as_organiser(tournament, user):
        other = tournament.venue.organisers.filter(username=username).first()
        if other is None:
            raise UserError(f"{username} is not an organiser.", status=404)
        if other.pk == tournament.creator_id:
            raise UserError("Whoever created a tournament stays its organiser.")
        tournament.venue.organisers.remove(other)
        store.record(tournament, user, f"removed {other.username} from the organisers")


def get_invitation_code(tournament: Tournament) -> str:
    """Derived from the site's secret, so that the database holds no working link."""
    subject = f"{tournament.pk} {tournament.slug} {tournament.invitation_number}"
    return salted_hmac("tournament invitation", subject, algorithm="sha256").hexdigest()[:24]


def get_invitation_path(tournament: Tournament) -> str:
    return reverse(
        "tournaments:invitation", args=[tournament.slug, get_invitation_code(tournament)]
    )


def invited_to(slug: str, code: str) -> Tournament:
    tournament = Tournament.objects.filter(slug=slug).first()
    if tournament is None or not constant_time_compare(code, get_invitation_code(tournament)):
        raise UserError(
            "This invitation is not valid. Ask an organiser for a new link.", status=404
        )
    return tournament


def renew_invitation(tournament: Tournament, user: User) -> None:
    with as_organiser(tournament, user):
        store.save(tournament, invitation_number=tournament.invitation_number + 1)
        store.record(tournament, user, "replaced the invitation link")


def set_manual_seeding(tournament: Tournament, user: User, bots: Sequence[str]) -> None:
    """Seed these bots first, in this order. Any others follow by lot."""
    with as_organiser(tournament, user):
        if not tournament.is_ahead:
            raise UserError("It is too late to change the seeding.")
        entries = {e.bot.name.lower(): e for e in tournament.entries.select_related("bot")}
        times = Counter(name.lower() for name in bots)
        for name in bots:
            if name.lower() not in entries:
                raise UserError(f"No entrant is called {name}.", "bots")
            if times[name.lower()] > 1:
                raise UserError(f"{name} is listed more than once.", "bots")
        places = {name: place for place, name in enumerate(times, 1)}
        for name, entry in entries.items():
            entry.preference = places.get(name)
        Entry.objects.bulk_update(entries.values(), ["preference"])
        store.save(tournament, seeding=Tournament.Seeding.HAND)
        store.record(tournament, user, "set the seeding by hand")
