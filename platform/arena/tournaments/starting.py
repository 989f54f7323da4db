"""From the deadline to the first round: who is in, and in which order they are seeded."""

import random

import msgspec
from django.db.models import Q

from arena.accounts.notices import notify
from arena.bots.models import Check
from arena.ladders.seeding import elo_of
from arena.tournaments import ledger, running, trials
from arena.tournaments.changes import changing
from arena.tournaments.models import Entry, State, Tournament
from ranking.tournaments import Contest, FormatError


def is_due(tournament: Tournament) -> bool:
    return _must_close(tournament) or tournament.is_starting


def close_and_start(tournament: Tournament) -> None:
    """Do whichever of the two is due."""
    if _must_close(tournament):
        with changing(tournament):
            if _must_close(tournament):
                ledger.save(tournament, state=State.CLOSED)
    # A check that is late is the arena's failing, which must put nobody out.
    if not tournament.is_starting or any(
        waiting().filter(tournament=tournament).exists()
        for waiting in (trials.undecided, trials.behind)
    ):
        return
    revision, working = tournament.revision, _seeded(tournament)
    with changing(tournament):
        # The seeding was done without the lock. After any change, the next pass does it again.
        if tournament.revision == revision:
            _start(tournament, working)


def _must_close(tournament: Tournament) -> bool:
    return tournament.state == State.OPEN and not tournament.takes_entries


def hopefuls(tournament: Tournament) -> int:
    """How many entries have a working version, or may have one when their checks are done."""
    entries = tournament.entries.filter(state=Entry.State.ENTERED, bot__retired=False)
    return entries.filter(Q(version__isnull=False) | Q(check_state=Check.State.WAITING)).count()


def _in_order(tournament: Tournament, entries: list[Entry]) -> list[Entry]:
    """Best seed first. Those that Elo or the organiser has not placed keep their order, last."""
    if tournament.seeding == Tournament.Seeding.ELO:
        elos = elo_of([entry.version for entry in entries if entry.version], tournament.rules)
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
    ledger.tell_owners(left_out)
    unseeded.update(state=Entry.State.LEFT_OUT)
    snapshot = msgspec.to_builtins(running.progress_of(tournament, contest))
    ledger.save(tournament, state=State.RUNNING, size=len(working), snapshot=snapshot)
    seeded = tournament.get_seeding_display().replace("By", "by")
    ledger.record(
        tournament,
        None,
        f"started the tournament with {len(working)} entrants, seeded {seeded}",
        f"{len(left_out)} had no working version." if left_out else "",
    )
    ledger.tell_entrants(tournament, f"{tournament.name} has started.")


def _postpone(tournament: Tournament, reason: str) -> None:
    ledger.save(tournament, state=State.OPEN, deadline=None, starts_at=None)
    ledger.record(tournament, None, "could not start, and opened the entries again", reason)
    text = f"{tournament.name} could not start, and waits for you. {reason}"
    notify(tournament.venue.hosts.all(), text, tournament.get_absolute_url())
