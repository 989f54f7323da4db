"""Reading a ladder's entries for matchmaking, with the same few queries however many there are."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import OuterRef, Subquery, Sum

from arena.bots.models import Bot, Check
from arena.games.models import Match, Participant
from arena.ladders.models import ANCHOR_SOURCE, EntryQuerySet, Ladder, get_rating_source
from arena.ladders.services import house_budget
from matches.house_bots import COSTLY_BOT
from ranking.matchmaking import Contender
from ranking.rating import Rating


class Candidate(NamedTuple):
    """A contender, whose id is its entry's, with what it takes to make a match for it."""

    contender: Contender
    name: str
    house: bool
    version: int
    needs: str


def load_ladder_candidates(ladder: Ladder) -> list[Candidate]:
    """Everyone who plays on the ladder. If they are all house bots, they get a smaller budget."""
    candidates = load_candidates(ladder, ladder.entries.playing())
    pending = _pending_boards(ladder)
    for candidate in candidates:
        candidate.contender.pending += pending[candidate.contender.source]
    if is_house_only(candidates):
        for contender, name, *_ in candidates:
            contender.max_boards = house_budget.house_only_boards(ladder, name)
            contender.low_priority = name == COSTLY_BOT
    return candidates


def load_candidates(ladder: Ladder, entries: EntryQuerySet) -> list[Candidate]:
    """Some of a ladder's playing entries, without the boards of their matches in play."""
    owners = defaultdict(set)
    owned = Bot.owners.through.objects.filter(bot__in=entries.values("bot"))
    for bot, user in owned.values_list("bot", "user"):
        owners[bot].add(user)
    checks = Check.objects.filter(
        version=OuterRef("version"), **Check.to_field_values(ladder.rules, ladder.clock)
    )
    rows = entries.annotate(seconds=Subquery(checks.values("seconds_per_game")[:1])).values_list(
        *("pk", "bot", "bot__name", "bot__house", "version", "version__needs", "seconds"),
        *(f"player__{field}" for field in ("source", "boards_played", *Rating._fields)),
    )
    candidates = []
    for pk, bot, name, house, version, needs, seconds, source, played, *fitted in rows:
        rating = Rating(*fitted)
        contender = Contender(
            pk,
            rating,
            frozenset(owners[bot]),
            anchor=source == ANCHOR_SOURCE,
            source=source,
            pending=max(played - rating.boards, 0),
            seconds=seconds or 0.0,
        )
        candidates.append(Candidate(contender, name, house, version, needs))
    return candidates


def is_house_only(candidates: Iterable[Candidate]) -> bool:
    return all(candidate.house for candidate in candidates)


def _pending_boards(ladder: Ladder) -> Counter[str | None]:
    """By source: the boards of its matches that are in play, or have ended and wait to be tallied.

    Asked for one venue's, SQLite would read all its matches and not the index of untallied ones.
    """
    pending: Counter[str | None] = Counter()
    untallied = Match.objects.filter(kind=Match.Kind.LADDER, tallied=False)
    sides = Participant.objects.filter(match__in=untallied)
    by_version = sides.values_list("match__venue", "match__state", "bot__name", "version__digest")
    for venue, state, name, digest, boards in by_version.annotate(Sum("match__boards")):
        if venue == ladder.venue_id and state in (Match.State.PLAYING, Match.State.FINISHED):
            pending[get_rating_source(name, digest)] += boards
    return pending
