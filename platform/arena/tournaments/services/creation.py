"""Creating a tournament, from nothing or as a clone of another."""

import secrets
from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.utils.text import slugify

from arena.accounts.models import User
from arena.games.models import Venue
from arena.tournaments.models import Tournament
from arena.tournaments.services import limits, opponents
from arena.tournaments.services.audit_log import log_action
from arena.tournaments.services.permissions import require_organiser
from arena.tournaments.services.settings import get_settings, save_settings


@transaction.atomic
def create_tournament(
    user: User, settings: Mapping[str, Any], original: Tournament | None = None
) -> Tournament:
    # Locking the user stops two requests at once from both passing the limit on tournaments.
    User.objects.select_for_update(no_key=True).get(pk=user.pk)
    limits.validate_creator(user)
    slug = _make_slug(settings["name"], settings.get("public", True))
    tournament = Tournament(creator=user, venue=Venue.objects.create(), slug=slug)
    save_settings(tournament, settings, opponents.get_choices(user, original))
    tournament.venue.organisers.add(user)
    log_action(tournament, user, "created the tournament")
    return tournament


def get_clone_settings(original: Tournament) -> dict[str, Any]:
    name = f"Copy of {original.name}"[:80]
    return get_settings(original) | {"name": name, "deadline": None, "starts_at": None}


def clone_tournament(original: Tournament, user: User, changes: Mapping[str, Any]) -> Tournament:
    """Create a tournament with the original's settings, but not its times, people or deals."""
    require_organiser(original, user)
    settings = get_clone_settings(original)
    if changes.get("format", original.kind) != original.kind:
        settings["opponents"] = []
    kept = changes.get("opponents", settings["opponents"])
    settings["pass_marks"] = {n: mark for n, mark in original.pass_marks.items() if n in kept}
    return create_tournament(user, {**settings, **changes}, original)


def _make_slug(name: str, is_public: bool) -> str:
    slug = slugify(name)[:80].strip("-") or "tournament"
    # A private tournament always gets a random suffix. Then nobody can guess its URL, or learn
    # that it exists by finding that its slug is taken.
    if not is_public or slug == "new" or Tournament.objects.filter(slug=slug).exists():
        return f"{slug}-{secrets.token_hex(3)}"
    return slug
