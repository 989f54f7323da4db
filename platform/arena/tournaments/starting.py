"""From the deadline to the first round: who is in, and in which order they are seeded."""

import random

from django.db.models import Q

from arena.accounts.notices import notify
from arena.bots.models import Check
from arena.ladders.seeding import elo_of
from arena.tournaments import ledger, trials
from arena.tournaments.models import Entry, State, Tournament
from ranking.tournaments import FormatError


def close_and_start(tournament: Tournament) -> None:
    """Under the tournament's lock, do whichever of the two is due."""
    if tournament.state == State.OPEN and not tournament.takes_entries:
        tournament.state = State.CLOSED
        tournament.revision += 1
    # A check that is late is the arena's failing, which must put nobody out.
    waiting = (trials.undecided(), trials.behind())
    if tournament.is_starting and not any(
        w.filter(tournament=tournament).exists() for w in waiting
    ):
        _start(tournament)


def hopefuls(tournament: Tournament) -> int:
    """How many entries have a working version, or may have one when their checks are done."""
    entries = tournament.entries.filter(state=Entry.State.ENTERED, bot__retired=False)
    return entries.filter(Q(version__isnull=False) | Q(verdict=Check.State.WAITING)).count()


def _in_order(tournament: Tournament, entries: list[Entry]) -> list[Entry]:
    """Best seed first. Those that Elo or the organiser has not placed keep their order, last."""
    if tournament.seeding == Tournament.Seeding.ELO:
        elos = elo_of([entry.version for entry in entries if entry.version], tournament.rules)
        return sorted(entries, key=lambda entry: -elos.get(entry.version_id or 0, float("-inf")))
    if tournament.seeding == Tournament.Seeding.HAND:
        return sorted(entries, key=lambda entry: entry.preference or float("inf"))
    return entries


def _start(tournament: Tournament) -> None:
    entered = tournament.entries.filter(state=Entry.State.ENTERED)
    working = list(
        entered.filter(version__isnull=False, bot__retired=False).select_related("version__bot")
    )
    try:
        tournament.format.check_size(len(working))
    except FormatError as error:
        _postpone(tournament, str(error))
        return
    random.SystemRandom().shuffle(working)
    for seed, entry in enumerate(_in_order(tournament, working), 1):
        entry.seed = seed
    Entry.objects.bulk_update(working, ["seed"])
    left_out = list(entered.filter(seed=None).select_related("bot"))
    for entry in left_out:
        text = f"{tournament.name} began without {entry}, which had no working version."
        notify(entry.bot.owners.all(), text, entry.get_absolute_url())
    entered.filter(seed=None).update(state=Entry.State.LEFT_OUT)
    tournament.state, tournament.size, tournament.stale = State.RUNNING, len(working), True
    seeded = tournament.get_seeding_display().replace("By", "by")
    ledger.record(
        tournament,
        None,
        f"started the tournament with {len(working)} entrants, seeded {seeded}",
        f"{len(left_out)} had no working version." if left_out else "",
    )
    ledger.tell_entrants(tournament, f"{tournament.name} has started.")


def _postpone(tournament: Tournament, reason: str) -> None:
    tournament.state, tournament.deadline, tournament.starts_at = State.OPEN, None, None
    ledger.record(tournament, None, "could not start, and opened the entries again", reason)
    text = f"{tournament.name} could not start, and waits for you. {reason}"
    notify(tournament.venue.hosts.all(), text, tournament.get_absolute_url())
