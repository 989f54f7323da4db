"""Keeping the workers supplied with the ladder matches that are most worth playing."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import timedelta
from random import Random

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from arena.bots.models import Bot
from arena.games import lifecycle
from arena.games.models import Match, Participant
from arena.jobs import queue
from arena.jobs.models import Priority, Worker
from arena.ladders import frugality
from arena.ladders.models import ANCHOR_SOURCE, Entry, Ladder, source_of
from ranking.matchmaking import HOUSE, Contender, Pairing, lineup_for, next_pairing
from ranking.rating import ENOUGH_BOARDS, Rating

# A short backlog: a pairing made long before it is played is made on stale ratings.
WAITING_PER_SLOT = 2
DEBUT_BOARDS, DEBUTS_AT_ONCE = 2, 20
# Six boards go through every order of four bots round the table.
BOARDS_STEP, MOST_BOARDS = 6, 36
# Owners take turns by their part in this many matches, if they are this recent.
LATELY_MATCHES, LATELY = 1000, timedelta(minutes=10)
# A resting ladder looks again after this long, in case workers have come or gone.
REST = timedelta(seconds=20)

_random = Random()


def start_debuts(workers: Sequence[Worker]) -> None:
    """Every new version gets a short match at once, whatever the backlog."""
    waiting = Entry.objects.playing().filter(awaits_debut=True, ladder__closed_at=None)
    # A new season brings everyone at once. By lot, so that none that cannot start blocks the rest.
    for entry in waiting.select_related("ladder", "version").order_by("?")[:DEBUTS_AT_ONCE]:
        able = [w for w in workers if entry.version and w.can_run(entry.version.needs, False)]
        if not able:
            continue
        contenders = _contenders(entry.ladder, _random.choice(able), with_costly=False)
        for subject in (each for each in contenders if each.id == entry.pk):
            if lineup := lineup_for(subject, contenders, entry.ladder.sides, _random):
                _start(entry.ladder, lineup, Priority.PLACEMENT, debut=True)


def top_up(workers: Sequence[Worker]) -> None:
    """Fill the backlog from the ladders that are not resting, most urgent match first."""
    now = timezone.now()
    awake = Ladder.objects.filter(Q(rests_until=None) | Q(rests_until__lte=now), closed_at=None)
    ladders = list(awake)
    if not ladders:
        return
    slots = sum(worker.slots for worker in workers)
    room = _room(workers, slots)
    if room[Priority.ROUTINE] <= 0:
        new = Entry.objects.playing().filter(bot__house=False, player__boards__lt=ENOUGH_BOARDS)
        ladders = list(awake.filter(pk__in=new.values("ladder")))
    if not ladders or max(room.values()) <= 0:
        return

    # All of a match's bots must run on one machine, so each round of pairings is for one worker.
    worker = _random.choice(workers)
    alike = all((w.toolchains, w.sandbox) == (worker.toolchains, worker.sandbox) for w in workers)
    had, with_costly = _lately(), frugality.may_play(slots)
    pools = {ladder: _contenders(ladder, worker, with_costly=with_costly) for ladder in ladders}
    while choice := _most_urgent(pools, had, REST if alike else REST / 10):
        ladder, pairing = choice
        subject = pairing.lineup[0]
        awaited = subject.owners and pairing.gain == math.inf and pairing.turn == 0
        priority = Priority.CHALLENGE if awaited else Priority.ROUTINE
        if room[priority] <= 0 or not (match := _start(ladder, pairing.lineup, priority)):
            return
        room[priority] -= 1
        had[min(subject.owners, default=HOUSE)] += 1
        if with_costly and frugality.is_busy():
            return
        for contender in pools[ladder]:
            if any(map(contender.is_copy_of, pairing.lineup)):
                contender.pending += match.boards


def _most_urgent(
    pools: dict[Ladder, list[Contender]], had: Counter[int], rest: timedelta
) -> tuple[Ladder, Pairing] | None:
    """Ladders with nothing worth playing leave `pools`, and rest."""
    offers = []
    for ladder, contenders in list(pools.items()):
        if pairing := next_pairing(contenders, ladder.sides, had, _random):
            offers.append((ladder, pairing))
        else:
            del pools[ladder]
            unchanged = Ladder.objects.filter(pk=ladder.pk, changes=ladder.changes)
            unchanged.update(rests_until=timezone.now() + rest)

    def urgency(offer: tuple[Ladder, Pairing]) -> tuple[int, float, bool, bool]:
        ladder, (lineup, turn, gain) = offer
        return turn, -gain, not lineup[0].owners, ladder.rule_set != "classic"

    return min(offers, key=urgency, default=None)


def _room(workers: Sequence[Worker], slots: int) -> dict[Priority, int]:
    """How many more jobs may wait. One that no worker can run holds nobody's place."""
    playing = Match.objects.filter(kind=Match.Kind.LADDER, state=Match.State.PLAYING)
    jobs = lifecycle.jobs_of(playing) & queue.claimable()
    waiting = Counter(
        priority
        for priority, needs, house in jobs.values_list("priority", "needs", "house_only")
        if any(worker.can_run(needs, house) for worker in workers)
    )
    return {
        priority: WAITING_PER_SLOT * slots - waiting[priority]
        for priority in (Priority.CHALLENGE, Priority.ROUTINE)
    }


def _lately() -> Counter[int]:
    since = timezone.now() - LATELY
    recent = Match.objects.order_by("-pk").values_list("kind", "payer", "created_at")
    return Counter(
        int(payer.removeprefix("user:")) if payer.startswith("user:") else HOUSE
        for kind, payer, created_at in recent[:LATELY_MATCHES]
        if kind == Match.Kind.LADDER and created_at > since
    )


def _contenders(ladder: Ladder, worker: Worker, *, with_costly: bool) -> list[Contender]:
    listed = ladder.entries.playing()
    if not with_costly:
        listed = listed.exclude(bot__name=frugality.COSTLY_BOT)
    owners = defaultdict(set)
    for bot, user in Bot.owners.through.objects.filter(bot__in=listed.values("bot")).values_list(
        "bot", "user"
    ):
        owners[bot].add(user)
    pending: Counter[str] = Counter()
    for venue, name, digest, boards in Participant.objects.filter(
        match__in=Match.objects.filter(kind=Match.Kind.LADDER, state=Match.State.PLAYING)
    ).values_list("match__venue", "bot__name", "version__digest", "match__boards"):
        if venue == ladder.venue_id:
            pending[source_of(name, digest)] += boards

    about = ("pk", "bot", "bot__house", "version__needs", "player__source", "player__boards_played")
    rows = listed.values_list(*about, *(f"player__{field}" for field in Rating._fields))
    return [
        Contender(
            pk,
            Rating(*rating),
            frozenset(owners[bot]),
            anchor=source == ANCHOR_SOURCE,
            source=source,
            pending=pending[source] + max(played - rating[-1], 0),
        )
        for pk, bot, house, needs, source, played, *rating in rows
        if worker.can_run(needs, house)
    ]


@transaction.atomic
def _start(
    ladder: Ladder, lineup: list[Contender], priority: Priority, *, debut: bool = False
) -> Match | None:
    """None if one of them has left, or another scheduler has made this debut, in the meantime."""
    subject, ids = lineup[0], [contender.id for contender in lineup]
    if Ladder.lock(ladder.pk).closed_at:
        return None
    seated = ladder.entries.playing().select_related("version").in_bulk(ids)
    versions = [entry.version for pk in ids if (entry := seated.get(pk)) and entry.version]
    if len(versions) < len(ids):
        return None
    if debut and not Entry.objects.filter(pk=subject.id, awaits_debut=True).update(
        awaits_debut=False
    ):
        return None

    wanted = DEBUT_BOARDS if debut else min(max(subject.boards // 3, BOARDS_STEP), MOST_BOARDS)
    seconds = lifecycle.expected_seconds(versions, ladder.rules, ladder.clock)
    boards = max(1, min(wanted, int(settings.SPAR_JOB_SECONDS / seconds)))
    if ladder.sides > 2:
        # A match too short for every order round the table should favour nobody on average.
        versions[1:] = _random.sample(versions[1:], len(versions) - 1)
    return lifecycle.create_match(
        Match.Kind.LADDER,
        versions,
        ladder.rules,
        ladder.clock,
        boards - boards % BOARDS_STEP or boards,
        venue=ladder.venue,
        payer=f"user:{min(subject.owners)}" if subject.owners else "house",
        priority=priority,
    )
