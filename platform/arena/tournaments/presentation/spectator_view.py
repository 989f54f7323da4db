"""The one gate through which pages and the API read fixtures and the record.

While results are held back, spectators get the revealed rounds and the pairings of the next,
which follow from those. Later fixtures do not exist for them.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from urllib.parse import quote

import msgspec
from django.db.models import QuerySet
from django.urls import reverse

from arena.tournaments.models import Act, Entry, Fixture, Tournament, TournamentState
from ranking import tournaments
from ranking.tournaments import Contest, EntrantStanding, FixtureResult
from ranking.tournaments.knockout import Knockout


@dataclass(frozen=True)
class Entrant:
    seed: int
    name: str
    version: int
    owner: str | None
    state: str
    url: str

    @property
    def is_out(self) -> bool:
        return self.state != Entry.State.ENTERED

    @property
    def is_disqualified(self) -> bool:
        return self.state == Entry.State.DISQUALIFIED


@dataclass(frozen=True)
class Line:
    """A line of the standings."""

    entrant: Entrant
    standing: EntrantStanding


@dataclass(frozen=True)
class Side:
    entrant: Entrant
    rank: int | None = None
    wins: int | None = None
    score: int | None = None
    outcome: str = ""


class Stage(StrEnum):
    WAITING = "waiting"
    PLAYING = "playing"
    HELD_BACK = "held-back"
    SETTLED = "settled"


@dataclass(frozen=True)
class Pairing:
    fixture: tournaments.Fixture
    title: str
    sides: tuple[Side, ...]
    stage: Stage
    match: int | None
    url: str  # of the match

    @property
    def note(self) -> str:
        if len(self.sides) == 1:
            return "bye, forfeited" if self.sides[0].outcome == "lost" else "bye"
        if self.fixture.result:
            # Only in a knockout, which is not rewound.
            stands = any(s.outcome == "won" and s.entrant.is_disqualified for s in self.sides)
            return "winner disqualified" if stands else self.fixture.result.note
        return {Stage.HELD_BACK: "to be revealed", Stage.PLAYING: "playing"}.get(self.stage, "")


@dataclass(frozen=True)
class Deed:
    """A line of the record."""

    by: str | None
    text: str
    reason: str
    at: datetime


class SpectatorView:
    def __init__(self, tournament: Tournament, everything: bool = False) -> None:
        """`everything` lifts the curtain, and is for organisers only."""
        self.tournament = tournament
        self.everything = everything

    def _hides(self, round: int) -> bool:
        return self.tournament.holds_back(round) and not self.everything

    @cached_property
    def entrants(self) -> dict[int, Entrant]:
        seeded = self.tournament.entries.filter(seed__isnull=False).order_by("seed")
        rows = seeded.values_list("seed", "bot__name", "version__number", "user__username", "state")
        pages = reverse("tournaments:section", args=[self.tournament.slug, "entrants"])
        return {
            seed or 0: Entrant(seed or 0, name, number, owner, state, f"{pages}{quote(name)}/")
            for seed, name, number, owner, state in rows
        }

    @cached_property
    def standings(self) -> list[Line]:
        return [Line(self.entrants[s.entrant], s) for s in self.tournament.progress.standings]

    @property
    def podium(self) -> list[Line]:
        if self.tournament.state != TournamentState.FINISHED:
            return []
        placed = (line for line in self.standings if line.standing.rank <= 3)
        return [line for line in placed if not line.entrant.is_disqualified]

    def fixtures(self) -> QuerySet[Fixture]:
        """For narrowing down, and then for `pairings`."""
        fixtures = self.tournament.fixtures.order_by("round", "pk")
        if self.tournament.hold_back and not self.everything:
            return fixtures.filter(round__lte=self.tournament.revealed + 1)
        return fixtures

    def pairings(self, fixtures: Iterable[Fixture]) -> list[Pairing]:
        return [self._pairing(row) for row in fixtures]

    def round(self, number: int) -> list[Pairing]:
        """A round's matches in the order of the draw, and then its byes."""
        pairings = self.pairings(self.fixtures().filter(round=number))
        slots = self.knockout.slots if number > self.league_rounds and self.knockout else ()
        order = {slot.key: index for index, slot in enumerate(slots)}
        return sorted(pairings, key=lambda p: (len(p.sides) == 1, order.get(p.fixture.key, 0)))

    @property
    def league_rounds(self) -> int:
        return self.tournament.progress.league_rounds

    @cached_property
    def knockout_fixtures(self) -> list[Fixture]:
        return list(self.fixtures().filter(round__gt=self.league_rounds))

    @cached_property
    def knockout(self) -> Knockout | None:
        if not self.tournament.size or not self.knockout_fixtures:
            return None
        fixtures = map(self._read, self.knockout_fixtures)
        return Contest(self.tournament.format, self.tournament.size, fixtures).knockout()

    def record(self, acts: Iterable[Act]) -> list[Deed]:
        return [
            Deed(act.user.username if act.user else None, *self._wording(act), act.created_at)
            for act in acts
        ]

    def acts(self) -> QuerySet[Act]:
        return self.tournament.acts.select_related("user").order_by("-pk")

    def _wording(self, act: Act) -> tuple[str, str]:
        if self._hides(act.round):
            return "acted on a match that is held back; the details come with its round", ""
        return act.text, act.reason

    @cached_property
    def _slot_titles(self) -> dict[str, str]:
        return {slot.key: slot.title for slot in self.knockout.slots} if self.knockout else {}

    def _read(self, row: Fixture) -> tournaments.Fixture:
        known = row.result and not self._hides(row.round)
        result = msgspec.convert(row.result, FixtureResult) if known else None
        fixture = tournaments.Fixture(row.key, row.round, tuple(row.seeds), result)
        return msgspec.structs.replace(fixture, result=self._scoring.counted_result(fixture))

    @cached_property
    def _scoring(self) -> Contest:
        out = (seed for seed, entrant in self.entrants.items() if entrant.is_disqualified)
        return Contest(self.tournament.format, self.tournament.size, disqualified=out)

    def _pairing(self, row: Fixture) -> Pairing:
        fixture = self._read(row)
        match = None if self._hides(row.round) else row.match_id
        if self._hides(row.round):
            stage = Stage.HELD_BACK
        elif fixture.result:
            stage = Stage.SETTLED
        else:
            playing = match and self.tournament.state == TournamentState.RUNNING
            stage = Stage.PLAYING if playing else Stage.WAITING
        title = self._slot_titles.get(row.key) if row.round > self.league_rounds else None
        sides = tuple(self._side(fixture, position) for position in range(len(row.seeds)))
        url = f"{self._matches_url}{match}/" if match else ""
        return Pairing(fixture, title or f"Round {row.round}", sides, stage, match, url)

    @cached_property
    def _matches_url(self) -> str:
        """A cross-table links to hundreds of matches, and `reverse` is slow."""
        return reverse("games:list")

    def _side(self, fixture: tournaments.Fixture, position: int) -> Side:
        entrant, result = self.entrants[fixture.entrants[position]], fixture.result
        if result is None:
            return Side(entrant)
        rank = result.ranks[position]
        outcome = "lost" if rank > 1 else "drawn" if result.is_tied else "won"
        if not result.games:
            return Side(entrant, rank, outcome=outcome)
        return Side(entrant, rank, result.wins[position], result.scores[position], outcome)
