"""Locking and saving a tournament, and converting between its rows and a `Contest`."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import msgspec
from django.db import transaction
from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast

from arena.common.exceptions import UserError
from arena.games.models import Match
from arena.tournaments.models import Entry, Fixture, Tournament
from ranking import tournaments
from ranking.tournaments import Contest, FixtureResult
from ranking.tournaments.gauntlet import Gauntlet, GauntletFormat, GauntletResult

_SEEDS_DECODER = msgspec.json.Decoder(tuple[int, ...])
_RESULT_DECODER = msgspec.json.Decoder(FixtureResult)
_GAUNTLET_RESULT_DECODER = msgspec.json.Decoder(GauntletResult)


@contextmanager
def lock_tournament(tournament: Tournament) -> Iterator[None]:
    """Open a transaction, lock the tournament's row, and reload the tournament.

    This saves nothing, and open pages do not notice it. Most callers want `new_revision`.
    """
    with transaction.atomic():
        locked = Tournament.objects.select_for_update(no_key=True)
        try:
            tournament.refresh_from_db(from_queryset=locked)
        except Tournament.DoesNotExist:
            raise UserError("The tournament has just been deleted.", status=404) from None
        clear_cached_properties(tournament)
        yield


def save(tournament: Tournament, **fields: Any) -> None:
    """Set these fields and save them, and no others. A new tournament is inserted whole."""
    set_fields(tournament, fields)
    tournament.save(update_fields=list(fields) if tournament.pk else None)


def set_fields(tournament: Tournament, fields: Mapping[str, Any]) -> None:
    for name, value in fields.items():
        setattr(tournament, name, value)
    clear_cached_properties(tournament)


def clear_cached_properties(tournament: Tournament) -> None:
    for name in ("rules", "progress", "opponents"):
        vars(tournament).pop(name, None)


def get_matches(tournament: Tournament) -> QuerySet[Match]:
    return Match.objects.filter(venue_id=tournament.venue_id)


def load_contest(tournament: Tournament, fixtures: QuerySet[Fixture] | None = None) -> Contest:
    """Load these fixtures, or else all of them. Held-back results are included."""
    stored = tournament.fixtures.all() if fixtures is None else fixtures
    # Read as text, since msgspec decodes twenty thousand results many times faster than the ORM.
    texts = (Cast(column, TextField()) for column in ("seeds", "result"))
    rows = stored.order_by("pk").values_list("key", "round", *texts)
    decoder = _GAUNTLET_RESULT_DECODER if tournament.is_gauntlet else _RESULT_DECODER
    loaded = (
        tournaments.Fixture(
            key, round, _SEEDS_DECODER.decode(seeds), result and decoder.decode(result)
        )
        for key, round, seeds, result in rows
    )
    not_playing = tournament.entries.exclude(state=Entry.State.ENTERED, is_deferred=False)
    states = {seed: state for seed, state in not_playing.values_list("seed", "state") if seed}
    absent = {seed for seed, state in states.items() if state != Entry.State.ENTERED}
    disqualified = {seed for seed in absent if states[seed] == Entry.State.DISQUALIFIED}
    format, size = tournament.format, tournament.size
    if isinstance(format, GauntletFormat):
        return Gauntlet(format, size, loaded, absent, disqualified, deferred=states.keys() - absent)
    return Contest(format, size, loaded, absent, disqualified)


def get_locked_keys(tournament: Tournament, round: int) -> set[str]:
    """Return the keys of the fixtures whose results later fixtures were drawn from.

    The answer is complete only for this round, since most of a long league is not loaded.
    """
    needed = Q(round__in=[round, round + 1]) | Q(round__gt=tournament.progress.league_rounds)
    return load_contest(tournament, tournament.fixtures.filter(needed)).locked_keys()


def create_fixtures(tournament: Tournament, drawn: list[tournaments.Fixture]) -> None:
    if not drawn:
        return
    rows = Fixture.objects.bulk_create(_make_row(tournament, fixture) for fixture in drawn)
    entry_ids = dict(tournament.entries.values_list("seed", "pk"))
    through = Fixture.entries.through
    through.objects.bulk_create(
        through(fixture_id=row.pk, entry_id=entry_ids[seed])
        for row in rows
        for seed in row.seeds
        # A negative number is a gauntlet's opponent.
        if seed > 0
    )


def save_results(tournament: Tournament, fixtures: Iterable[tournaments.Fixture]) -> None:
    _update_rows([_make_row(tournament, fixture) for fixture in fixtures], "result")


def link_matches(
    tournament: Tournament, pairs: Iterable[tuple[tournaments.Fixture, Match]]
) -> None:
    _update_rows([_make_row(tournament, fixture, match.pk) for fixture, match in pairs], "match")


def _make_row(
    tournament: Tournament, fixture: tournaments.Fixture, match_id: int | None = None
) -> Fixture:
    return Fixture(
        tournament_id=tournament.pk,
        key=fixture.key,
        round=fixture.round,
        seeds=list(fixture.entrants),
        match_id=match_id,
        result=msgspec.to_builtins(fixture.result),
    )


def _update_rows(rows: list[Fixture], field: str) -> None:
    """Update one field with an upsert, which finds rows by key and is faster than `bulk_update`."""
    Fixture.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["tournament", "key"], update_fields=[field]
    )
