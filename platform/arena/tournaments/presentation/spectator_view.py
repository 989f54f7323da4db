"""A tournament as spectators may see it. Pages and the API read fixtures and the log only here.

While results are held back, spectators get the revealed rounds and the pairings of the next round,
which follow from those. They get nothing about later fixtures.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from urllib.parse import quote

import msgspec
from django.db.models import QuerySet
from django.urls import reverse

from arena.games.models import Match
from arena.tournaments.models import AuditLogEntry, Entry, Fixture, Tournament, TournamentState
from arena.tournaments.presentation.scores import Scorecard, get_scorecard
from ranking import tournaments
from ranking.tournaments import Contest, EntrantStanding, FixtureResult
from ranking.tournaments.knockout import Knockout

HELD_BACK_LOG_TEXT = "acted on a held-back match. The details will appear when it is revealed"


@dataclass(frozen=True)
class Entrant:
    """A seeded bot, with its entry's state. A gauntlet's opponent has a negative seed."""

    seed: int
    name: str
    version: int | None
    owner: str | None
    state: str
    url: str
    is_deferred: bool = False
    deal_set: int = 0

    @property
    def has_left(self) -> bool:
        return self.state != Entry.State.ENTERED

    @property
    def is_disqualified(self) -> bool:
        return self.state == Entry.State.DISQUALIFIED


@dataclass(frozen=True)
class StandingsRow:
    entrant: Entrant
    standing: EntrantStanding
    # Only in a gauntlet.
    card: Scorecard | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class Side:
    """One entrant of a pairing. `outcome` is won, drawn or lost, and empty without a result."""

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
    """A fixture as it is displayed."""

    fixture: tournaments.Fixture
    title: str
    sides: tuple[Side, ...]
    stage: Stage
    match_id: int | None
    match_url: str

    @property
    def is_bye(self) -> bool:
        return len(self.sides) == 1

    @property
    def note(self) -> str:
        """A few words to show under the pairing, where the score does not say it all."""
        if self.is_bye:
            return "bye, forfeited" if self.sides[0].outcome == "lost" else "bye"
        if self.fixture.result:
            # This happens only in a knockout, where a disqualification changes no earlier result.
            if any(side.outcome == "won" and side.entrant.is_disqualified for side in self.sides):
                return "winner disqualified"
            return self.fixture.result.note
        return {Stage.HELD_BACK: "not revealed yet", Stage.PLAYING: "playing"}.get(self.stage, "")


@dataclass(frozen=True)
class AuditLogRow:
    """An audit log entry as it is displayed. `username` is None for an automatic action."""

    username: str | None
    text: str
    reason: str
    created_at: datetime


class SpectatorView:
    def __init__(self, tournament: Tournament, include_held_back: bool = False) -> None:
        """Set `include_held_back` only for an organiser."""
        self.tournament = tournament
        self.include_held_back = include_held_back

    @cached_property
    def entrants(self) -> dict[int, Entrant]:
        """The entrants by seed."""
        seeded = self.tournament.entries.filter(seed__isnull=False).order_by("seed")
        columns = ("seed", "bot__name", "version__number", "user__username", "state")
        rows = seeded.values_list(*columns, "is_deferred", "deal_set")
        list_url = reverse("tournaments:section", args=[self.tournament.slug, "entrants"])
        return {
            seed or 0: Entrant(
                seed or 0, name, number, owner, state, f"{list_url}{quote(name)}/", *late
            )
            for seed, name, number, owner, state, *late in rows
        }

    @cached_property
    def _opponents(self) -> dict[int, Entrant]:
        return {
            -each.position: Entrant(
                -each.position, each.name, each.version.number, None, Entry.State.ENTERED, ""
            )
            for each in self.tournament.opponents
        }

    @cached_property
    def standings(self) -> list[StandingsRow]:
        progress = self.tournament.progress
        return [
            StandingsRow(
                self.entrants[standing.entrant],
                standing,
                card=get_scorecard(self.tournament, progress.scores, standing.entrant),
            )
            for standing in progress.standings
        ]

    @property
    def podium(self) -> list[StandingsRow]:
        # A gauntlet's entrants do not compete, and many can share a rank.
        if self.tournament.state != TournamentState.FINISHED or self.tournament.is_gauntlet:
            return []
        top_three = (row for row in self.standings if row.standing.rank <= 3)
        return [row for row in top_three if not row.entrant.is_disqualified]

    @property
    def league_rounds(self) -> int:
        return self.tournament.progress.league_rounds

    @cached_property
    def knockout_fixtures(self) -> list[Fixture]:
        return list(self.get_fixtures().filter(round__gt=self.league_rounds))

    @cached_property
    def knockout(self) -> Knockout | None:
        if not self.tournament.size or not self.knockout_fixtures:
            return None
        fixtures = map(self._read_fixture, self.knockout_fixtures)
        return Contest(self.tournament.format, self.tournament.size, fixtures).knockout()

    def get_fixtures(self) -> QuerySet[Fixture]:
        """Return rows to filter and pass to `build_pairings`, which hides held-back results."""
        fixtures = self.tournament.fixtures.order_by("round", "pk")
        if self.tournament.hold_back and not self.include_held_back:
            return fixtures.filter(round__lte=self.tournament.revealed + 1)
        return fixtures

    def build_pairings(self, fixtures: Iterable[Fixture]) -> list[Pairing]:
        return [self._build_pairing(row) for row in fixtures]

    def get_round_pairings(self, round: int) -> list[Pairing]:
        """Return a round's matches in the order of the draw, followed by its byes."""
        pairings = self.build_pairings(self.get_fixtures().filter(round=round))
        slots = self.knockout.slots if round > self.league_rounds and self.knockout else ()
        order = {slot.key: index for index, slot in enumerate(slots)}
        return sorted(pairings, key=lambda p: (p.is_bye, order.get(p.fixture.key, 0)))

    def get_audit_log(self) -> QuerySet[AuditLogEntry]:
        """Return rows to slice and pass to `build_audit_log_rows`, newest first."""
        return self.tournament.audit_log.select_related("user").order_by("-pk")

    def build_audit_log_rows(self, log: Iterable[AuditLogEntry]) -> list[AuditLogRow]:
        return [self._build_audit_log_row(logged) for logged in log]

    def _build_audit_log_row(self, logged: AuditLogEntry) -> AuditLogRow:
        username = logged.user.username if logged.user else None
        if self._is_hidden(logged.round):
            return AuditLogRow(username, HELD_BACK_LOG_TEXT, "", logged.created_at)
        return AuditLogRow(username, logged.text, logged.reason, logged.created_at)

    def _is_hidden(self, round: int) -> bool:
        return self.tournament.is_held_back(round) and not self.include_held_back

    def _read_fixture(self, row: Fixture) -> tournaments.Fixture:
        """Convert a row, with the result that counts after any disqualifications."""
        has_result = row.result and not self._is_hidden(row.round)
        result = msgspec.convert(row.result, FixtureResult) if has_result else None
        fixture = tournaments.Fixture(row.key, row.round, tuple(row.seeds), result)
        return msgspec.structs.replace(fixture, result=self._empty_contest.counted_result(fixture))

    @cached_property
    def _empty_contest(self) -> Contest:
        """A contest with no fixtures, which is all that `counted_result` needs."""
        seeds = (seed for seed, entrant in self.entrants.items() if entrant.is_disqualified)
        return Contest(self.tournament.format, self.tournament.size, disqualified=seeds)

    @cached_property
    def _knockout_titles(self) -> dict[str, str]:
        return {slot.key: slot.title for slot in self.knockout.slots} if self.knockout else {}

    @cached_property
    def _secret_match_ids(self) -> set[int]:
        """A gauntlet's matches whose results are shown, but whose deals are not."""
        if self.include_held_back or not self.tournament.keeps_deals_secret:
            return set()
        secret = Match.objects.filter(venue_id=self.tournament.venue_id, held_back=True)
        return set(secret.values_list("pk", flat=True))

    @cached_property
    def _matches_url(self) -> str:
        # Cached because a cross-table links to hundreds of matches, and `reverse` is slow.
        return reverse("games:list")

    def _build_pairing(self, row: Fixture) -> Pairing:
        fixture = self._read_fixture(row)
        match_id = None if self._is_hidden(row.round) else row.match_id
        if self._is_hidden(row.round):
            stage = Stage.HELD_BACK
        elif fixture.result:
            stage = Stage.SETTLED
        else:
            is_playing = match_id and self.tournament.state == TournamentState.RUNNING
            stage = Stage.PLAYING if is_playing else Stage.WAITING
        title = self._knockout_titles.get(row.key) if row.round > self.league_rounds else None
        if self.tournament.is_gauntlet:
            title = self.tournament.progress.get_round_title(row.round)
        if match_id in self._secret_match_ids:
            match_id = None
        sides = tuple(self._build_side(fixture, position) for position in range(len(row.seeds)))
        url = f"{self._matches_url}{match_id}/" if match_id else ""
        return Pairing(fixture, title or f"Round {row.round}", sides, stage, match_id, url)

    def _build_side(self, fixture: tournaments.Fixture, position: int) -> Side:
        seed, result = fixture.entrants[position], fixture.result
        entrant = self.entrants[seed] if seed > 0 else self._opponents[seed]
        if result is None:
            return Side(entrant)
        rank = result.ranks[position]
        outcome = "lost" if rank > 1 else "drawn" if result.is_tied else "won"
        if not result.games:
            return Side(entrant, rank, outcome=outcome)
        return Side(entrant, rank, result.wins[position], result.scores[position], outcome)
