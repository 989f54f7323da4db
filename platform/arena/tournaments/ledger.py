"""What every change to a tournament goes through: its lock, its stored contest and its record."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import msgspec
from django.db import transaction
from django.db.models import F, QuerySet, TextField
from django.db.models.functions import Cast

from arena.accounts.models import User
from arena.accounts.notices import notify
from arena.games.models import Match
from arena.tournaments.models import Entry, Fixture, Tournament
from ranking import tournaments
from ranking.tournaments import Contest, Result

_SEEDS = msgspec.json.Decoder(tuple[int, ...])
_RESULT = msgspec.json.Decoder(Result)


@contextmanager
def locked(tournament: Tournament) -> Iterator[None]:
    """A transaction in which the tournament is fresh and nobody else changes it. It is saved."""
    with transaction.atomic():
        tournament.refresh_from_db(from_queryset=Tournament.objects.select_for_update(no_key=True))
        forget_cached(tournament)
        yield
        tournament.save()


def forget_cached(tournament: Tournament) -> None:
    for name in ("rules", "progress"):
        vars(tournament).pop(name, None)


def announce(tournaments: Iterable[int]) -> None:
    """Have the open pages of these tournaments drawn again. Not for use under `locked`."""
    Tournament.objects.filter(pk__in=tournaments).update(revision=F("revision") + 1)


def record(
    tournament: Tournament, user: User | None, text: str, reason: str = "", round: int = 0
) -> None:
    tournament.acts.create(user=user, text=text, reason=reason, round=round)
    tournament.revision += 1


def tell_entrants(tournament: Tournament, text: str) -> None:
    entries = tournament.entries.filter(state=Entry.State.ENTERED)
    people = User.objects.filter(bots__tournament_entries__in=entries).distinct()
    notify(people, text, tournament.get_absolute_url())


def matches_of(tournament: Tournament) -> QuerySet[Match]:
    return Match.objects.filter(venue_id=tournament.venue_id)


def contest_of(tournament: Tournament, fixtures: QuerySet[Fixture] | None = None) -> Contest:
    """The whole truth, held-back results included; or only these fixtures of it."""
    stored = tournament.fixtures.all() if fixtures is None else fixtures
    # As text, since msgspec reads twenty thousand results many times faster than the ORM does.
    texts = (Cast(column, TextField()) for column in ("seeds", "result"))
    rows = stored.order_by("pk").values_list("key", "round", *texts)
    gone = tournament.entries.exclude(state=Entry.State.ENTERED).values_list("seed", "state")
    left = {seed: state for seed, state in gone if seed}
    return Contest(
        tournament.format,
        tournament.size,
        (
            tournaments.Fixture(key, round, _SEEDS.decode(seeds), result and _RESULT.decode(result))
            for key, round, seeds, result in rows
        ),
        withdrawn=left,
        disqualified=(seed for seed, state in left.items() if state == Entry.State.DISQUALIFIED),
    )


def store_drawn(tournament: Tournament, drawn: list[tournaments.Fixture]) -> None:
    rows = Fixture.objects.bulk_create(
        Fixture(
            tournament=tournament,
            key=fixture.key,
            round=fixture.round,
            seeds=list(fixture.entrants),
            result=msgspec.to_builtins(fixture.result),
        )
        for fixture in drawn
    )
    entry_of = dict(tournament.entries.values_list("seed", "pk"))
    link = Fixture.entries.through
    link.objects.bulk_create(
        link(fixture_id=row.pk, entry_id=entry_of[seed]) for row in rows for seed in row.seeds
    )


def store_result(tournament: Tournament, fixture: tournaments.Fixture) -> None:
    tournament.fixtures.filter(key=fixture.key).update(result=msgspec.to_builtins(fixture.result))
    tournament.stale = True
