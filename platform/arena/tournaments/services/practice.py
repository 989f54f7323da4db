"""Practice in a gauntlet: each version that an entry could be marked on plays the opponents.

A practice match is a challenge by the entrant. So only the owners of its bots can watch it, its
replays expire, and it uses the entrant's own small share of the workers' time.
"""

import msgspec
from django.conf import settings
from django.db.models import Exists, OuterRef, QuerySet

from arena.games import lifecycle
from arena.games.lifecycle import MatchSpec
from arena.games.models import Match
from arena.tournaments.models import Entry, PracticeMatch, Tournament
from arena.tournaments.services import entry_checks, gauntlet, store
from ranking.tournaments.gauntlet import GAUNTLET

# Further entries wait, so that a rush before the deadline does not fill the queue of jobs.
ENTRIES_AT_ONCE = 32


def count_boards(tournament: Tournament) -> int:
    return min(tournament.boards, int(settings.SPAR_PRACTICE_BOARDS))


def get_entries_without_practice() -> QuerySet[Entry]:
    practised = PracticeMatch.objects.filter(entry=OuterRef("pk"), version=OuterRef("version"))
    entries = entry_checks.get_unfrozen_entries().filter(tournament__kind=GAUNTLET)
    return entries.filter(~Exists(practised), version__isnull=False, bot__retired=False)


def get_unscored_practice() -> QuerySet[PracticeMatch]:
    return PracticeMatch.objects.filter(boards__isnull=True).exclude(
        match__state=Match.State.PLAYING
    )


def queue_practice(tournament: Tournament) -> None:
    """Queue the practice of new versions, oldest first, and stop that of the ones they replace."""
    waiting = get_entries_without_practice().filter(tournament=tournament)
    if not _get_next_entries(tournament) and not _get_playing(waiting).exists():
        return
    with store.lock_tournament(tournament):
        stop_practice(waiting)
        entries = _get_next_entries(tournament)
        rows, specs = [], []
        for opponent in tournament.opponents:
            others = [opponent.version] * (tournament.format.sides - 1)
            for entry in entries:
                assert entry.version
                rows.append(PracticeMatch(entry=entry, opponent=opponent, version=entry.version))
                specs.append(
                    MatchSpec(
                        [entry.version, *others],
                        count_boards(tournament),
                        account_user_id=entry.user_id or tournament.creator_id,
                        label=f"Practice for {tournament.name}",
                        seed=gauntlet.get_practice_seed(tournament),
                    )
                )
        matches = lifecycle.create_matches(
            Match.Kind.CHALLENGE,
            specs,
            tournament.rules,
            tournament.clock,
            venue=None,
            limits=tournament.limits,
        )
        for row, match in zip(rows, matches, strict=True):
            row.match = match
        PracticeMatch.objects.bulk_create(rows)


def _get_next_entries(tournament: Tournament) -> list[Entry]:
    is_ready = all(opponent.version.package for opponent in tournament.opponents)
    if not (is_ready and count_boards(tournament)) or tournament.is_starting:
        return []
    busy = _get_playing(tournament.entries.all()).values("entry").distinct().count()
    waiting = get_entries_without_practice().filter(tournament=tournament).select_related("version")
    return list(waiting.order_by("version__requested_at")[: max(0, ENTRIES_AT_ONCE - busy)])


def score_practice(tournament: Tournament) -> None:
    rows = list(get_unscored_practice().filter(entry__tournament=tournament))
    finished = Match.objects.filter(
        pk__in=[row.match_id for row in rows], state=Match.State.FINISHED
    )
    scores = gauntlet.score_matches(finished.values_list("pk", flat=True), tournament.rules)
    for row in rows:
        row.boards = msgspec.to_builtins(scores.get(row.match_id, ()))
    PracticeMatch.objects.bulk_update(rows, ["boards"])


def stop_practice(entries: QuerySet[Entry]) -> None:
    """Drop the practice of each version that has not finished it. Finished practice is kept."""
    playing = _get_playing(entries).filter(entry=OuterRef("entry"), version=OuterRef("version"))
    _delete(PracticeMatch.objects.filter(Exists(playing), entry__in=entries))


def discard_practice(entries: QuerySet[Entry]) -> None:
    """Drop all their practice, after a change that makes it meaningless. It is played again."""
    _delete(PracticeMatch.objects.filter(entry__in=entries))


def _get_playing(entries: QuerySet[Entry]) -> QuerySet[PracticeMatch]:
    return PracticeMatch.objects.filter(entry__in=entries, match__state=Match.State.PLAYING)


def _delete(practice: QuerySet[PracticeMatch]) -> None:
    rows = PracticeMatch.objects.filter(pk__in=list(practice.values_list("pk", flat=True)))
    matches = Match.objects.filter(pk__in=rows.values("match"))
    lifecycle.cancel_matches(matches, "This practice match was no longer needed.")
    rows.delete()
