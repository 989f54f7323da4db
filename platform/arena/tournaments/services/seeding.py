"""Seeding a tournament: by Elo rating, at random, or in an order that the organiser gives."""

import math
import random
from collections import Counter
from collections.abc import Sequence

from arena.accounts.models import User
from arena.common.exceptions import UserError
from arena.ladders.ratings.seeding import get_seeding_elos
from arena.tournaments.models import Entry, Tournament
from arena.tournaments.services import store
from arena.tournaments.services.audit_log import log_action
from arena.tournaments.services.permissions import require_organiser
from arena.tournaments.services.revisions import new_revision


def set_manual_seeding(tournament: Tournament, user: User, bots: Sequence[str]) -> None:
    """Give the best seeds to these bots, in this order. Any others follow in random order."""
    require_organiser(tournament, user)
    with new_revision(tournament):
        if not tournament.is_before_start:
            raise UserError("You can change the seeding only before the start.")
        entries = {e.bot.name.lower(): e for e in tournament.entries.select_related("bot")}
        counts = Counter(name.lower() for name in bots)
        for name in bots:
            if name.lower() not in entries:
                raise UserError(f"No entrant is called {name}. Check the spelling.", "bots")
            if counts[name.lower()] > 1:
                raise UserError(f"{name} is listed more than once. List each bot once.", "bots")
        positions = {name: position for position, name in enumerate(counts, 1)}
        for name, entry in entries.items():
            entry.manual_seed = positions.get(name)
        Entry.objects.bulk_update(entries.values(), ["manual_seed"])
        store.save(tournament, seeding=Tournament.Seeding.MANUAL)
        log_action(tournament, user, "set the seeding manually")


def sort_by_seeding(tournament: Tournament, entries: Sequence[Entry]) -> list[Entry]:
    """Return the entries with the best seed first. Load them with their versions' bots.

    Entries with no rating, or missing from the organiser's list, come last in random order.
    """
    if tournament.is_gauntlet:
        # Here a seed is only a number for the entrant, and affects no result.
        return sorted(entries, key=lambda entry: entry.pk)
    shuffled = random.SystemRandom().sample(entries, len(entries))
    if tournament.seeding == Tournament.Seeding.ELO:
        versions = [entry.version for entry in shuffled if entry.version]
        elos = get_seeding_elos(versions, tournament.rules)
        return sorted(shuffled, key=lambda entry: -elos.get(entry.version_id or 0, -math.inf))
    if tournament.seeding == Tournament.Seeding.MANUAL:
        return sorted(shuffled, key=lambda entry: entry.manual_seed or math.inf)
    return shuffled
