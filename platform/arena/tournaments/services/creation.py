"""Creating a tournament."""

import secrets
from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.utils.text import slugify

from arena.accounts.models import User
from arena.games.models import Venue
from arena.tournaments.models import Tournament
from arena.tournaments.services import limits
from arena.tournaments.services.audit_log import log_action
from arena.tournaments.services.settings import save_settings


@transaction.atomic
def create_tournament(user: User, settings: Mapping[str, Any]) -> Tournament:
    # Locking the user stops two requests at once from both passing the limit on tournaments.
    User.objects.select_for_update(no_key=True).get(pk=user.pk)
    limits.validate_creator(user)
    slug = _make_slug(settings["name"], settings.get("public", True))
    tournament = Tournament(creator=user, venue=Venue.objects.create(), slug=slug)
    save_settings(tournament, settings)
    tournament.venue.organisers.add(user)
    log_action(tournament, user, "created the tournament")
    return tournament


def _make_slug(name: str, is_public: bool) -> str:
    slug = slugify(name)[:80].strip("-") or "tournament"
    # A private tournament always gets a random suffix. Then nobody can guess its URL, or learn
    # that it exists by finding that its slug is taken.
    if not is_public or slug == "new" or Tournament.objects.filter(slug=slug).exists():
        return f"{slug}-{secrets.token_hex(3)}"
    return slug
