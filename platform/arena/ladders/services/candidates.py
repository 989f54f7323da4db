"""Loads a ladder's entries for matchmaking, with a fixed number of queries."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import OuterRef, Subquery, Sum

from arena.bots.limits import get_job_needs
from arena.bots.models import Bot, Check
from arena.games.models import Match, Participant
from arena.games.start_times import USUAL_START_SECONDS
from arena.ladders.models import (
    ANCHOR_SOURCE,
    RATING_COLUMNS,
    Ladder,
    LadderEntryQuerySet,
    get_rating_source,
)
from arena.ladders.services import house_budget
from matches.house_bots import COSTLY_BOTS
from ranking.matchmaking import Contender
from ranking.rating import MIN_ESTABLISHED_BOARDS, Rating


class Candidate(NamedTuple):
    """An entry as the matchmaker sees it, with the extra details needed to create its match."""

    # Its `id` is the entry's id.
    contender: Contender
    bot_name: str
    is_house_bot: bool
    version_id: int
    # What a worker must have to run the version here, as in `Job.needs`.
    needs: str
    # How long a process of the version takes to start, or 0 if it is not slow to load.
    start_seconds: float


def load_ladder_candidates(ladder: Ladder) -> list[Candidate]:
    """Return all playing entries, with the limits on how much house bots play."""
    candidates = load_candidates(ladder, ladder.entries.playing())
    pending = _count_pending_boards(ladder)
    for candidate in candidates:
        candidate.contender.pending += pending[candidate.contender.source]
    if is_house_only(candidates):
        for contender, bot_name, *_ in candidates:
            contender.max_boards = house_budget.get_max_house_only_boards(ladder, bot_name)
            contender.low_priority = bot_name in COSTLY_BOTS
    for contender, bot_name, *_ in candidates:
        if house_budget.is_very_costly(bot_name, contender.seconds):
            contender.max_boards = min(contender.max_boards, MIN_ESTABLISHED_BOARDS)
            contender.low_priority = True
    return candidates


def load_candidates(ladder: Ladder, entries: LadderEntryQuerySet) -> list[Candidate]:
    """Return the given playing entries. The boards of their untallied matches are not included."""
    owner_ids = defaultdict(set)
    ownerships = Bot.owners.through.objects.filter(bot__in=entries.values("bot"))
    for bot_id, user_id in ownerships.values_list("bot", "user"):
        owner_ids[bot_id].add(user_id)
    checks = Check.objects.filter(version=OuterRef("version"), **ladder.field_values)
    slow_starts = checks.filter(seconds_to_start__gt=USUAL_START_SECONDS)
    entries = entries.annotate(
        seconds=Subquery(checks.values("seconds_per_game")[:1]),
        start=Subquery(slow_starts.values("seconds_to_start")[:1]),
    )
    rows = entries.values_list(
        *("pk", "bot", "bot__name", "bot__house", "version", "version__needs", "seconds", "start"),
        *(f"player__{field}" for field in ("source", "boards_played", *RATING_COLUMNS)),
    )
    candidates, limit_needs = [], get_job_needs(ladder.limits)
    for pk, bot_id, name, is_house, version_id, needs, seconds, start, *player in rows:
        source, played, *fitted = player
        rating = Rating(*fitted)
        needs = f"{needs} {limit_needs}".rstrip()
        contender = Contender(
            pk,
            rating,
            frozenset(owner_ids[bot_id]),
            anchor=source == ANCHOR_SOURCE,
            source=source,
            pending=max(played - rating.boards, 0),
            seconds=seconds or 0.0,
        )
        candidates.append(Candidate(contender, name, is_house, version_id, needs, start or 0.0))
    return candidates


def is_house_only(candidates: Iterable[Candidate]) -> bool:
    return all(candidate.is_house_bot for candidate in candidates)


def _count_pending_boards(ladder: Ladder) -> Counter[str | None]:
    """Count, for each rating source, the boards of its unfinished and untallied matches."""
    pending: Counter[str | None] = Counter()
    # With a filter on the venue, SQLite would scan all of the venue's matches instead of using the
    # index of untallied ones. So the venue is compared in Python.
    untallied = Match.objects.filter(kind=Match.Kind.LADDER, tallied=False)
    sides = Participant.objects.filter(match__in=untallied)
    by_version = sides.values_list("match__venue", "match__state", "bot__name", "version__digest")
    for venue_id, state, name, digest, boards in by_version.annotate(Sum("match__boards")):
        if venue_id == ladder.venue_id and state in (Match.State.PLAYING, Match.State.FINISHED):
            pending[get_rating_source(name, digest)] += boards
    return pending
