"""A tournament, who is in it, its fixtures, and the record of what was done to it."""

from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec
from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from arena.bots.models import Bot, Check, MatchSettingsModel, VersionFollower
from arena.games.models import Match, Venue, VenueVisibilityQuerySet
from ranking.tournaments import EntrantStanding, Format, FormatKind

if TYPE_CHECKING:
    from django.contrib.auth.models import AnonymousUser

    from arena.accounts.models import User


class Progress(msgspec.Struct):
    """How a tournament stands in the eyes of its spectators: nothing held back is in it."""

    standings: list[EntrantStanding] = []
    titles: list[str] = []
    league_rounds: int = 0
    round: int = 0
    drawn: int = 0
    played: int = 0
    matches: int = 0
    has_bracket: bool = False

    def title(self, round: int) -> str:
        return self.titles[round - 1] if 0 < round <= len(self.titles) else f"Round {round}"

    @property
    def current(self) -> str:
        return self.title(self.round)


class TournamentQuerySet(VenueVisibilityQuerySet["Tournament"]):
    def unfinished(self) -> "TournamentQuerySet":
        return self.filter(state__in=[*BEFORE_START, *UNDER_WAY])


class TournamentState(models.TextChoices):
    OPEN = "open", "Open for entries"
    # Past its deadline. It waits for its start, and for the entries' last checks.
    CLOSED = "closed", "Entries closed"
    # Until its last round has been both played and revealed.
    RUNNING = "running", "Under way"
    PAUSED = "paused"
    FINISHED = "finished"
    CANCELLED = "cancelled"


BEFORE_START = (TournamentState.OPEN, TournamentState.CLOSED)
UNDER_WAY = (TournamentState.RUNNING, TournamentState.PAUSED)


class Tournament(MatchSettingsModel):
    """Its organisers are its venue's hosts, and those invited or entered are its watchers."""

    class Seeding(models.TextChoices):
        ELO = "elo", "By Elo"
        LOT = "lot", "By lot"
        HAND = "hand", "By hand"

    name = models.CharField(max_length=80)
    slug = models.SlugField(max_length=100, unique=True)
    description = models.TextField(max_length=10_000, blank=True, help_text="In Markdown.")
    venue = models.OneToOneField(Venue, models.PROTECT, related_name="+")
    creator = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")

    kind = models.CharField(
        max_length=20, choices=[(kind.value, kind.label) for kind in FormatKind]
    )
    rounds = models.PositiveSmallIntegerField(
        null=True, blank=True, help_text="Swiss only. Empty gives enough to find a winner."
    )
    top = models.PositiveSmallIntegerField(
        null=True, blank=True, help_text="So many go on to a knockout. Empty for no knockout."
    )
    third_place = models.BooleanField(default=False, help_text="Beaten semi-finalists play for it.")
    boards = models.PositiveSmallIntegerField(default=10, help_text="In each match.")
    seeding = models.CharField(max_length=4, choices=Seeding, default=Seeding.ELO)
    entries_per_person = models.PositiveSmallIntegerField(default=1)
    open_entry = models.BooleanField(default=True, help_text="Entering needs no invitation.")
    invitation_number = models.PositiveIntegerField(default=1, help_text="Counts renewed links.")
    deadline = models.DateTimeField(null=True, blank=True, help_text="If empty, the start.")
    starts_at = models.DateTimeField(null=True, blank=True, help_text="If empty, when told to.")
    time_zone = models.CharField(max_length=64, default="UTC", help_text="The organiser's.")
    hold_back = models.BooleanField(default=False, help_text="Results wait to be revealed.")

    state = models.CharField(
        max_length=10, choices=TournamentState, default=TournamentState.OPEN, db_index=True
    )
    size = models.PositiveSmallIntegerField(default=0, help_text="How many entrants it began with.")
    revealed = models.PositiveSmallIntegerField(default=0, help_text="Rounds, if it holds back.")
    complete = models.PositiveSmallIntegerField(
        default=0, help_text="Rounds with all their results. For organisers only."
    )
    snapshot = models.JSONField(default=dict, blank=True, help_text="See `progress`.")
    revision = models.PositiveIntegerField(default=1, help_text="Rises when spectators see more.")
    updated_revision = models.PositiveIntegerField(
        default=0, help_text="The revision that the draw and the snapshot have caught up with."
    )
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, blank=True)

    objects = TournamentQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("tournaments:detail", args=[self.slug])

    @property
    def format(self) -> Format:
        sides = len(self.rules.sides)
        return Format(FormatKind(self.kind), sides, self.rounds, self.top, self.third_place)

    @cached_property
    def progress(self) -> Progress:
        return msgspec.convert(self.snapshot, Progress)

    @property
    def closes_at(self) -> datetime | None:
        return min(filter(None, [self.deadline, self.starts_at]), default=None)

    @property
    def takes_entries(self) -> bool:
        return self.state in BEFORE_START and not (
            self.closes_at and self.closes_at <= timezone.now()
        )

    @property
    def is_ahead(self) -> bool:
        return self.state in BEFORE_START

    @property
    def is_starting(self) -> bool:
        return self.is_ahead and self.starts_at is not None and self.starts_at <= timezone.now()

    @property
    def is_under_way(self) -> bool:
        return self.state in UNDER_WAY

    @property
    def needs_update(self) -> bool:
        """See `arena.tournaments.services.revisions`."""
        return self.is_under_way and self.updated_revision != self.revision

    def holds_back(self, round: int) -> bool:
        return self.hold_back and round > self.revealed

    def is_organised_by(self, user: "User | AnonymousUser") -> bool:
        if not user.is_authenticated:
            return False
        return user.is_superuser or self.venue.organisers.filter(pk=user.pk).exists()


class EntrantQuerySet(models.QuerySet["Entry"]):
    def listed(self) -> "EntrantQuerySet":
        """In order, with all that a list of them shows."""
        wordy = ("version__notes", "version__build_log", "bot__description")
        entries = self.select_related("bot", "user", "version").defer(*wordy)
        by_seed = models.F("seed").asc(nulls_last=True)
        return entries.order_by(by_seed, models.F("preference").asc(nulls_last=True), "pk")

    def brief(self) -> "EntrantQuerySet":
        """With only what is said of one entry on a page that polls."""
        own = ("tournament", "user", "latest_check", "check_state", "state", "seed")
        entries = self.select_related("bot", "version").order_by("pk")
        return entries.only(*own, "bot__name", "version__number")


class Entry(VersionFollower):
    """A bot in a tournament. It follows the bot's new versions until entries close."""

    class State(models.TextChoices):
        ENTERED = "entered"
        # No version had passed its check by the start.
        LEFT_OUT = "left-out"
        WITHDRAWN = "withdrawn"
        DISQUALIFIED = "disqualified"

    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="entries")
    bot = models.ForeignKey(Bot, models.PROTECT, related_name="tournament_entries")
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        help_text="Who entered it. Nobody, for a house bot.",
    )
    check_state = models.CharField(
        max_length=10,
        choices=Check.State,
        blank=True,
        help_text="The state of the latest check, as last seen. Empty if there is no check.",
    )
    state = models.CharField(max_length=12, choices=State, default=State.ENTERED)
    preference = models.PositiveSmallIntegerField(
        null=True, blank=True, help_text="Its place when seeding is by hand."
    )
    seed = models.PositiveSmallIntegerField(null=True, blank=True, help_text="Given at the start.")
    rank = models.PositiveSmallIntegerField(null=True, blank=True, help_text="Given at the end.")
    created_at = models.DateTimeField(default=timezone.now)

    objects = EntrantQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "entries"
        constraints = [
            models.UniqueConstraint(fields=["tournament", "bot"], name="one_tournament_entry_a_bot")
        ]

    def __str__(self) -> str:
        return self.bot.name

    def get_absolute_url(self) -> str:
        return reverse("tournaments:entry", args=[self.tournament.slug, self.bot.name])

    @property
    def status(self) -> str:
        """Its state, or for an entered bot: ready, checking or not-working."""
        if self.state != self.State.ENTERED:
            return self.state
        if self.check_state == Check.State.WAITING:
            return "checking"
        return "ready" if self.version_id else "not-working"


class Fixture(models.Model):
    """A meeting in a round. Spectators read these only through `arena.tournaments.presentation.spectator_view`."""

    tournament = models.ForeignKey(
        Tournament, models.CASCADE, related_name="fixtures", db_index=False
    )
    key = models.CharField(max_length=30)
    round = models.PositiveSmallIntegerField()
    seeds = models.JSONField(help_text="Its entrants, in the order of its match's participants.")
    entries = models.ManyToManyField(Entry, related_name="fixtures", help_text="The same, indexed.")
    match = models.OneToOneField(
        Match, models.PROTECT, null=True, blank=True, related_name="fixture"
    )
    result = models.JSONField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["tournament", "key"], name="one_fixture_a_key")
        ]
        indexes = [
            models.Index(fields=["tournament", "round"], name="fixtures_of_a_round"),
            models.Index(
                fields=["tournament", "round"],
                condition=Q(result__isnull=True),
                name="open_fixtures",
            ),
        ]

    def __str__(self) -> str:
        return self.key


class Act(models.Model):
    """A line of the record, which everyone who may watch can read."""

    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="acts")
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        help_text="Nobody, if the arena did it.",
    )
    text = models.TextField(help_text="What was done, to follow the name of whoever did it.")
    reason = models.CharField(max_length=300, blank=True)
    round = models.PositiveSmallIntegerField(
        default=0, help_text="While this round is held back, so are the text and the reason."
    )
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.text
