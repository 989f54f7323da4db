"""From the deadline to the first round: who is in, and in which order they are seeded."""

import random

import msgspec
from django.db.models import Q

from arena.accounts.notices import send_notice
from arena.bots.models import Check
from arena.ladders.ratings.seeding import get_seeding_elos
from arena.tournaments.models import Entry, Tournament, TournamentState
from arena.tournaments.services import entry_checks, rounds, store
from arena.tournaments.services.revisions import changing
from ranking.tournaments import Contest, FormatError


def is_due(tournament: Tournament) -> bool:
    return _must_close(tournament) or tournament.is_starting


def close_and_start_if_due(tournament: Tournament) -> None:
    """Do whichever of the two is due."""
    if _must_close(tournament):
        with changing(tournament):
            if _must_close(tournament):
                store.save(tournament, state=TournamentState.CLOSED)
    # A check that is late is the arena's failing, which must put nobody out.
    if not tournament.is_starting or any(
        waiting().filter(tournament=tournament).exists()
        for waiting in (entry_checks.undecided, entry_checks.behind)
    ):
        return
    revision, working = tournament.revision, _seeded(tournament)
    with changing(tournament):
        # The seeding was done without the lock. After any change, the next pass does it again.
        if tournament.revision == revision:
            _start(tournament, working)


def _must_close(tournament: Tournament) -> bool:
    return tournament.state == TournamentState.OPEN and not tournament.takes_entries


def hopefuls(tournament: Tournament) -> int:
    """How many entries have a working version, or may have one when their checks are done."""
    entries = tournament.entries.filter(state=Entry.State.ENTERED, bot__retired=False)
    return entries.filter(Q(version__isnull=False) | Q(check_state=Check.State.WAITING)).count()


def _in_order(tournament: Tournament, entries: list[Entry]) -> list[Entry]:
    """Best seed first. Those that Elo or the organiser has not placed keep their order, last."""
    if tournament.seeding == Tournament.Seeding.ELO:
        elos = get_seeding_elos(
            [entry.version for entry in entries if entry.version], tournament.rules
        )
        return sorted(entries, key=lambda entry: -elos.get(entry.version_id or 0, float("-inf")))
    if tournament.seeding == Tournament.Seeding.HAND:
        return sorted(entries, key=lambda entry: entry.preference or float("inf"))
    return entries


def _seeded(tournament: Tournament) -> list[Entry]:
    """The entries that have a working version, with seeds that are not saved yet."""
    entered = tournament.entries.filter(state=Entry.State.ENTERED)
    working = list(
        entered.filter(version__isnull=False, bot__retired=False).select_related("version__bot")
    )
    random.SystemRandom().shuffle(working)
    for seed, entry in enumerate(_in_order(tournament, working), 1):
        entry.seed = seed
    return working


def _start(tournament: Tournament, working: list[Entry]) -> None:
    try:
        contest = Contest(tournament.format, len(working))
    except FormatError as error:
        _postpone(tournament, str(error))
        return
    Entry.objects.bulk_update(working, ["seed"])
    unseeded = tournament.entries.filter(state=Entry.State.ENTERED, seed=None)
    left_out = {
        entry: f"{tournament.name} began without {entry}, which had no working version."
        for entry in unseeded.select_related("bot")
    }
    store.tell_owners(left_out)
    unseeded.update(state=Entry.State.LEFT_OUT)
    snapshot = msgspec.to_builtins(rounds.progress_of(tournament, contest))
    store.save(tournament, state=TournamentState.RUNNING, size=len(working), snapshot=snapshot)
    seeded = tournament.get_seeding_display().replace("By", "by")
    store.record(
        tournament,
        None,
        f"started the tournament with {len(working)} entrants, seeded {seeded}",
        f"{len(left_out)} had no working version." if left_out else "",
    )
    store.tell_entrants(tournament, f"{tournament.name} has started.")


def _postpone(tournament: Tournament, reason: str) -> None:
    store.save(tournament, state=TournamentState.OPEN, deadline=None, starts_at=None)
    store.record(tournament, None, "could not start, and opened the entries again", reason)
    text = f"{tournament.name} could not start, and waits for you. {reason}"
    send_notice(tournament.venue.organisers.all(), text, tournament.get_absolute_url())
