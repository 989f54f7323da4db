"""A tournament with its entries, its fixtures and its audit log.

In this app, "round" means a tournament round, and "result" means how a fixture ended.
"""

from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec
from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from arena.bots.models import Bot, Check, MatchSettingsModel, Version, VersionFollower
from arena.games.models import Match, Venue, VenueVisibilityQuerySet
from ranking.tournaments import EntrantStanding, Format, FormatKind
from ranking.tournaments.gauntlet import GAUNTLET, EntrantScores, GauntletFormat

if TYPE_CHECKING:
    from django.contrib.auth.models import AnonymousUser

    from arena.accounts.models import User


class Progress(msgspec.Struct):
    """How far a tournament has got, as spectators may see it: without held-back results.

    It is stored in `Tournament.snapshot`, whose keys are the names given to `msgspec.field`.
    """

    standings: list[EntrantStanding] = []
    round_titles: list[str] = msgspec.field(default_factory=list, name="titles")
    league_rounds: int = 0
    current_round: int = msgspec.field(default=0, name="round")
    # Only compared, so that a newly drawn fixture counts as news.
    drawn_fixtures: int = msgspec.field(default=0, name="drawn")
    played_matches: int = msgspec.field(default=0, name="played")
    total_matches: int = msgspec.field(default=0, name="matches")
    has_bracket: bool = False
    # Only in a gauntlet. They are in the order of the seeds.
    scores: list[EntrantScores] = []
    # When the last of a gauntlet's extensions ends, if it is waiting for any.
    waits_until: datetime | None = None

    def get_round_title(self, round: int) -> str:
        has_title = 0 < round <= len(self.round_titles)
        return self.round_titles[round - 1] if has_title else f"Round {round}"

    @property
    def current_round_title(self) -> str:
        return self.get_round_title(self.current_round)


class TournamentState(models.TextChoices):
    OPEN = "open", "Open for entries"
    # The deadline has passed. The tournament waits for its start time and the last checks.
    CLOSED = "closed", "Entries closed"
    # It stays in this state until its last round has been both played and revealed.
    RUNNING = "running", "In progress"
    PAUSED = "paused"
    FINISHED = "finished"
    CANCELLED = "cancelled"


BEFORE_START = (TournamentState.OPEN, TournamentState.CLOSED)
IN_PROGRESS = (TournamentState.RUNNING, TournamentState.PAUSED)
FORMAT_CHOICES = [*((kind.value, kind.label) for kind in FormatKind), (GAUNTLET, "Gauntlet")]


class TournamentQuerySet(VenueVisibilityQuerySet["Tournament"]):
    def unfinished(self) -> "TournamentQuerySet":
        return self.filter(state__in=[*BEFORE_START, *IN_PROGRESS])


class Tournament(MatchSettingsModel):
    """A tournament's settings and state.

    Its venue holds its organisers, and its watchers: the invited users and the entrants.
    """

    class Seeding(models.TextChoices):
        ELO = "elo", "By Elo rating"
        RANDOM = "lot", "Random"
        MANUAL = "hand", "Manual"

    name = models.CharField(max_length=80)
    slug = models.SlugField(max_length=100, unique=True)
    description = models.TextField(max_length=10_000, blank=True, help_text="In Markdown.")
    venue = models.OneToOneField(Venue, models.PROTECT, related_name="+")
    creator = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")

    kind = models.CharField(max_length=20, choices=FORMAT_CHOICES)
    rounds = models.PositiveSmallIntegerField(
        null=True,
        blank=True,
        help_text="The number of Swiss rounds. If empty, there are enough to find a winner.",
    )
    top = models.PositiveSmallIntegerField(
        null=True,
        blank=True,
        help_text="How many bots go on from the league to a knockout. If empty, there is none.",
    )
    third_place = models.BooleanField(
        default=False, help_text="Whether the losers of the semi-finals play for third place."
    )
    boards = models.PositiveSmallIntegerField(
        default=10, help_text="The number of boards in each match."
    )
    seeding = models.CharField(max_length=4, choices=Seeding, default=Seeding.ELO)
    entries_per_person = models.PositiveSmallIntegerField(default=1)
    open_entry = models.BooleanField(
        default=True, help_text="Whether users can enter without an invitation."
    )
    invitation_number = models.PositiveIntegerField(
        default=1, help_text="Increases each time the invitation link is replaced."
    )
    deadline = models.DateTimeField(
        null=True, blank=True, help_text="When entries close. If empty, they close at the start."
    )
    starts_at = models.DateTimeField(
        null=True, blank=True, help_text="When play starts. If empty, an organiser starts it."
    )
    time_zone = models.CharField(
        max_length=64, default="UTC", help_text="The time zone in which organisers give times."
    )
    hold_back = models.BooleanField(
        default=False, help_text="Whether results stay hidden until an organiser reveals them."
    )
    collect_sources = models.BooleanField(
        default=False,
        help_text="Whether organisers may read the entered versions and their logs. "
        "It cannot be turned on once anyone has entered.",
    )

    state = models.CharField(
        max_length=10, choices=TournamentState, default=TournamentState.OPEN, db_index=True
    )
    size = models.PositiveSmallIntegerField(
        default=0, help_text="The number of seeded entrants. It is 0 until the start."
    )
    revealed = models.PositiveSmallIntegerField(
        default=0, help_text="The number of revealed rounds, if results are held back."
    )
    completed_rounds = models.PositiveSmallIntegerField(
        default=0, help_text="The number of rounds with all their results. For organisers only."
    )
    snapshot = models.JSONField(default=dict, blank=True, help_text="See `progress`.")
    revision = models.PositiveIntegerField(
        default=1, help_text="Increases whenever there is something new for spectators."
    )
    updated_revision = models.PositiveIntegerField(
        default=0, help_text="The revision that the draw and the snapshot have caught up with."
    )
    secret_seed = models.CharField(
        max_length=64, blank=True, help_text="A gauntlet's deals come from it. It is never shown."
    )
    published_at = models.JSONField(
        default=list, blank=True, help_text="The Unix times at which a gauntlet has finished."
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
        options = (len(self.rules.sides), self.rounds, self.top, self.third_place)
        if self.is_gauntlet:
            return GauntletFormat(GauntletFormat.kind, *options, tuple(self.opponent_names))
        return Format(FormatKind(self.kind), *options)

    @property
    def format_label(self) -> str:
        """The same as `format.label`, but a list of gauntlets need not load their opponents."""
        return self.get_kind_display() if self.is_gauntlet else self.format.label

    @property
    def is_gauntlet(self) -> bool:
        return self.kind == GAUNTLET

    @cached_property
    def opponents(self) -> list["Opponent"]:
        return list(self.opponent_set.all()) if self.pk and self.is_gauntlet else []

    @property
    def opponent_names(self) -> list[str]:
        return [opponent.name for opponent in self.opponents]

    @property
    def pass_marks(self) -> dict[str, float]:
        return {each.name: each.pass_mark for each in self.opponents if each.pass_mark is not None}

    @cached_property
    def progress(self) -> Progress:
        return msgspec.convert(self.snapshot, Progress)

    @property
    def entries_close_at(self) -> datetime | None:
        return min(filter(None, [self.deadline, self.starts_at]), default=None)

    def get_close_time(self, extended_until: datetime | None) -> datetime | None:
        """Return when entries close for someone with this extension, or with none."""
        close_at = self.entries_close_at
        if close_at is None or extended_until is None:
            return close_at
        latest = None if self.is_gauntlet else self.starts_at
        return min(filter(None, [max(close_at, extended_until), latest]))

    def is_open_with(self, extended_until: datetime | None) -> bool:
        """Whether someone with this extension, or with none, can enter and upload now."""
        close_at = self.get_close_time(extended_until)
        is_unfinished = self.is_before_start or self.is_in_progress
        return is_unfinished and not (close_at and close_at <= timezone.now())

    @property
    def allows_extensions(self) -> bool:
        return self.is_before_start or (
            self.is_gauntlet and self.state != TournamentState.CANCELLED
        )

    @property
    def is_open_for_entries(self) -> bool:
        """Go by the clock, since `state` changes only when the scheduler notices the deadline."""
        close_at = self.entries_close_at
        return self.is_before_start and not (close_at and close_at <= timezone.now())

    @property
    def is_before_start(self) -> bool:
        return self.state in BEFORE_START

    @property
    def is_starting(self) -> bool:
        """Whether the start time has come, but the first round has not been drawn."""
        start = self.starts_at
        return self.is_before_start and start is not None and start <= timezone.now()

    @property
    def is_in_progress(self) -> bool:
        """Whether it is running or paused."""
        return self.state in IN_PROGRESS

    @property
    def needs_update(self) -> bool:
        """Whether the draw and the standings lag behind a change. See `services.revisions`."""
        return self.is_in_progress and self.updated_revision != self.revision

    def is_held_back(self, round: int) -> bool:
        return self.hold_back and round > self.revealed

    @property
    def keeps_deals_secret(self) -> bool:
        """Whether new matches are held back even if their results are not."""
        return self.is_gauntlet and self.is_in_progress

    def is_organised_by(self, user: "User | AnonymousUser") -> bool:
        if not user.is_authenticated:
            return False
        return user.is_superuser or self.venue.organisers.filter(pk=user.pk).exists()


# django-stubs confuses querysets of the same name, and the ladders app has an `EntryQuerySet`.
class TournamentEntryQuerySet(models.QuerySet["Entry"]):
    def for_list(self) -> "TournamentEntryQuerySet":
        """Order by seed, and load what a list of entrants shows."""
        long_texts = ("version__notes", "version__build_log", "bot__description")
        entries = self.select_related("bot", "user", "version").defer(*long_texts)
        seeds = (models.F(name).asc(nulls_last=True) for name in ("seed", "manual_seed"))
        return entries.order_by(*seeds, "pk")

    def for_summary(self) -> "TournamentEntryQuerySet":
        """Load only what an entry's summary shows, because pages poll for it."""
        fields: tuple[str, ...] = (
            "tournament",
            "user",
            "latest_check",
            "check_state",
            "state",
            "seed",
        )
        fields += ("extended_until", "is_deferred", "deal_set")
        entries = self.select_related("bot", "version").order_by("pk")
        return entries.only(*fields, "failed_version_number", "bot__name", "version__number")


class Entry(VersionFollower):
    """A bot in a tournament. It follows the bot's new versions until entries close."""

    class State(models.TextChoices):
        ENTERED = "entered"
        # At the start, the bot was retired or had no version that had passed its check.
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
        help_text="The user who entered the bot. Empty for a house bot.",
    )
    check_state = models.CharField(
        max_length=10,
        choices=Check.State,
        blank=True,
        help_text="The state of the latest check, as last seen. Empty if there is no check.",
    )
    failed_version_number = models.PositiveIntegerField(
        default=0,
        help_text="The newest upload that counts, if it failed its build or its initial check. "
        "Otherwise 0.",
    )
    state = models.CharField(max_length=12, choices=State, default=State.ENTERED)
    manual_seed = models.PositiveSmallIntegerField(
        null=True, blank=True, help_text="Its position in the organiser's manual seeding."
    )
    seed = models.PositiveSmallIntegerField(null=True, blank=True, help_text="Given at the start.")
    rank = models.PositiveSmallIntegerField(null=True, blank=True, help_text="Given at the end.")
    extended_until = models.DateTimeField(
        null=True, blank=True, help_text="When its extension ends, if it was given one."
    )
    is_deferred = models.BooleanField(
        default=False, help_text="Whether a gauntlet that has started waits for its extension."
    )
    deal_set = models.PositiveSmallIntegerField(
        default=0, help_text="Which of a gauntlet's sets of deals it plays. The first is 0."
    )
    created_at = models.DateTimeField(default=timezone.now)

    objects = TournamentEntryQuerySet.as_manager()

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
        """The same as `state`, but with "entered" split into ready, checking and not-working."""
        if self.state != self.State.ENTERED:
            return self.state
        if self.check_state == Check.State.WAITING:
            return "checking"
        return "ready" if self.version_id else "not-working"

    @property
    def closes_at(self) -> datetime | None:
        return self.tournament.get_close_time(self.extended_until)

    @property
    def is_frozen(self) -> bool:
        """Whether its version is final."""
        tournament = self.tournament
        may_change = tournament.is_before_start or (self.is_deferred and tournament.is_in_progress)
        return not (may_change and self.state == self.State.ENTERED)

    @property
    def is_open_for_uploads(self) -> bool:
        return not self.is_frozen and self.tournament.is_open_with(self.extended_until)

    @property
    def has_failed_upload(self) -> bool:
        """Whether the newest upload that counts has failed, here or before it got here."""
        return bool(self.failed_version_number) or self.check_state == Check.State.FAILED


class Extension(models.Model):
    """A user's own, later deadline. The entries that it applies to have a copy of `until`."""

    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="extensions")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    until = models.DateTimeField()
    has_ended = models.BooleanField(
        default=False, help_text="Whether a gauntlet has stopped waiting for it."
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["tournament", "user"], name="one_extension_a_user")
        ]

    def __str__(self) -> str:
        return f"extension of {self.user}"


class OpponentManager(models.Manager["Opponent"]):
    def get_queryset(self) -> models.QuerySet["Opponent"]:
        opponents = super().get_queryset().select_related("version__bot")
        return opponents.defer("version__build_log", "version__notes")


class Opponent(models.Model):
    """A version that every entrant of a gauntlet plays. It does not follow its bot's uploads."""

    tournament = models.ForeignKey(Tournament, models.CASCADE)
    position = models.PositiveSmallIntegerField(help_text="The round in which it is played.")
    version = models.ForeignKey(Version, models.PROTECT, related_name="+")
    latest_check = models.ForeignKey(
        Check, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    pass_mark = models.FloatField(
        null=True, blank=True, help_text="The win share, from 0 to 1, that passes against it."
    )

    objects = OpponentManager()

    class Meta:
        ordering = ["position"]

    def __str__(self) -> str:
        return str(self.version)

    @property
    def name(self) -> str:
        return self.version.bot.name

    @property
    def is_outdated(self) -> bool:
        return self.version.bot.live_version_id not in (None, self.version_id)


class PracticeMatch(models.Model):
    """A match of one of an entry's versions against an opponent, on the practice deals."""

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="practice", db_index=False)
    version = models.ForeignKey(Version, models.PROTECT, related_name="+")
    opponent = models.ForeignKey(Opponent, models.CASCADE, related_name="+")
    match = models.OneToOneField(Match, models.PROTECT, related_name="+")
    boards = models.JSONField(
        null=True, blank=True, help_text="Each board's score, once the match is over."
    )

    class Meta:
        verbose_name_plural = "practice matches"
        constraints = [
            models.UniqueConstraint(
                fields=["entry", "version", "opponent"], name="one_practice_match_a_version"
            )
        ]
        indexes = [
            models.Index(
                fields=["match"], condition=Q(boards__isnull=True), name="unscored_practice"
            )
        ]

    def __str__(self) -> str:
        return f"practice of {self.version} against {self.opponent}"


class Fixture(models.Model):
    """A meeting of entrants in a round, or a bye.

    Pages and the API read fixtures only through `SpectatorView`, which hides what is held back.
    """

    tournament = models.ForeignKey(
        Tournament, models.CASCADE, related_name="fixtures", db_index=False
    )
    key = models.CharField(max_length=30)
    round = models.PositiveSmallIntegerField()
    seeds = models.JSONField(help_text="Its entrants, in the order of its match's participants.")
    entries = models.ManyToManyField(
        Entry, related_name="fixtures", help_text="The same entrants as `seeds`, for queries."
    )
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


class AuditLogEntry(models.Model):
    """One action on a tournament. Everyone who may watch the tournament can read it."""

    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="audit_log")
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        help_text="The user who acted. Empty if the action was automatic.",
    )
    text = models.TextField(help_text="What was done. It is shown after the user's name.")
    reason = models.CharField(max_length=300, blank=True)
    round = models.PositiveSmallIntegerField(
        default=0, help_text="While this round is held back, so are the text and the reason."
    )
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "audit log entries"

    def __str__(self) -> str:
        return self.text
