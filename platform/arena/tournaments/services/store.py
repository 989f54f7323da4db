"""How a tournament is stored: its lock, its contest and its record."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import msgspec
from django.db import transaction
from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast

from arena.accounts.models import Notice, User
from arena.accounts.notices import send_notice
from arena.bots.models import Bot
from arena.games.models import Match
from arena.tournaments.models import Entry, Fixture, Tournament
from ranking import tournaments
from ranking.tournaments import Contest, FixtureResult

_SEEDS = msgspec.json.Decoder(tuple[int, ...])
_RESULT = msgspec.json.Decoder(FixtureResult)


@contextmanager
def lock_tournament(tournament: Tournament) -> Iterator[None]:
    """A transaction in which the tournament is fresh and nobody else changes it.

    It saves nothing and tells no spectator. Most callers want `changes.changing`.
    """
    with transaction.atomic():
        tournament.refresh_from_db(from_queryset=Tournament.objects.select_for_update(no_key=True))
        forget_cached(tournament)
        yield


def save(tournament: Tournament, **fields: Any) -> None:
    """Set these fields and store them, and no others."""
    for name, value in fields.items():
        setattr(tournament, name, value)
    tournament.save(update_fields=list(fields))
    forget_cached(tournament)


def forget_cached(tournament: Tournament) -> None:
    for name in ("rules", "progress"):
        vars(tournament).pop(name, None)


def record(
    tournament: Tournament, user: User | None, text: str, reason: str = "", round: int = 0
) -> None:
    tournament.acts.create(user=user, text=text, reason=reason, round=round)


def tell_entrants(tournament: Tournament, text: str) -> None:
    entries = tournament.entries.filter(state=Entry.State.ENTERED)
    people = User.objects.filter(bots__tournament_entries__in=entries).only("is_active")
    send_notice(people, text, tournament.get_absolute_url())


def tell_owners(texts: dict[Entry, str]) -> None:
    """Leave each entry's owners its own text, with two queries however many there are."""
    by_bot = {entry.bot_id: (text, entry.get_absolute_url()) for entry, text in texts.items()}
    owners = Bot.owners.through.objects.filter(bot__in=by_bot, user__is_active=True)
    Notice.objects.bulk_create(
        Notice(user_id=user, text=by_bot[bot][0], url=by_bot[bot][1])
        for bot, user in owners.values_list("bot", "user")
    )


def matches_of(tournament: Tournament) -> QuerySet[Match]:
    return Match.objects.filter(venue_id=tournament.venue_id)


def load_contest(tournament: Tournament, fixtures: QuerySet[Fixture] | None = None) -> Contest:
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


def relied_on(tournament: Tournament, round: int) -> set[str]:
    """Of the round's fixtures at least, the keys of those that a later one was drawn from."""
    near = Q(round__in=[round, round + 1]) | Q(round__gt=tournament.progress.league_rounds)
    return load_contest(tournament, tournament.fixtures.filter(near)).locked_keys()


def create_fixtures(tournament: Tournament, drawn: list[tournaments.Fixture]) -> None:
    if not drawn:
        return
    rows = Fixture.objects.bulk_create(_row(tournament, fixture) for fixture in drawn)
    entry_of = dict(tournament.entries.values_list("seed", "pk"))
    link = Fixture.entries.through
    link.objects.bulk_create(
        link(fixture_id=row.pk, entry_id=entry_of[seed]) for row in rows for seed in row.seeds
    )


def store_results(tournament: Tournament, fixtures: Iterable[tournaments.Fixture]) -> None:
    _update([_row(tournament, fixture) for fixture in fixtures], "result")


def link_matches(
    tournament: Tournament, pairs: Iterable[tuple[tournaments.Fixture, Match]]
) -> None:
    _update([_row(tournament, fixture, match.pk) for fixture, match in pairs], "match")


def _row(tournament: Tournament, fixture: tournaments.Fixture, match: int | None = None) -> Fixture:
    return Fixture(
        tournament_id=tournament.pk,
        key=fixture.key,
        round=fixture.round,
        seeds=list(fixture.entrants),
        match_id=match,
        result=msgspec.to_builtins(fixture.result),
    )


def _update(rows: list[Fixture], field: str) -> None:
    """An upsert finds the rows by their keys, and is far quicker than `bulk_update`."""
    Fixture.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["tournament", "key"], update_fields=[field]
    )
