"""Matches, their participants and games, and the venues that decide who may watch them."""

import zlib
from functools import cached_property
from typing import TYPE_CHECKING, Self, TypeVar

import msgspec
from django.conf import settings
from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.urls import reverse
from django.utils import timezone

from arena.bots.models import Bot, MatchSettingsModel, Version
from arena.common.storage import read_gzip_file
from arena.games.deal_records import decode_deals
from arena.jobs.models import Priority
from matches import replay
from matches.summary import GameSummary, Stats
from spades.game import RoundResult

if TYPE_CHECKING:
    from django.contrib.auth.models import AnonymousUser

    from arena.accounts.models import User

# What reading a stored replay or log raises if the file is missing or damaged.
FILE_READ_ERRORS = (OSError, EOFError, zlib.error, replay.ReplayError, msgspec.DecodeError)

ModelT = TypeVar("ModelT", bound=models.Model)


class Venue(models.Model):
    """The name, URL and audience of a ladder or tournament.

    Matches refer to this instead, so that this app does not depend on those two.
    """

    name = models.CharField(max_length=200)
    url = models.CharField(max_length=200, help_text="The path of its page.")
    public = models.BooleanField(default=True)
    watchers = models.ManyToManyField(
        settings.AUTH_USER_MODEL,
        related_name="+",
        blank=True,
        help_text="The users who may watch if it is not public.",
    )
    organisers = models.ManyToManyField(
        settings.AUTH_USER_MODEL,
        related_name="+",
        blank=True,
        help_text="They may also watch the matches that are held back.",
    )

    def __str__(self) -> str:
        return self.name


class VenueVisibilityQuerySet(models.QuerySet[ModelT]):
    """The rule for who may watch, for any model that has a `venue`."""

    def visible_to(self, user: "User | AnonymousUser") -> Self:
        """Return what the user may see. Every page and API list must read through this."""
        return self.all() if user.is_superuser else self.filter(self._visible_condition(user))

    def _visible_condition(self, user: "User | AnonymousUser") -> Q:
        """Anyone may watch a public venue. Only its watchers and organisers see a private one."""
        if not user.is_authenticated:
            return Q(venue__public=True)
        watched = Venue.watchers.through.objects.filter(user=user).values("venue")
        return Q(venue__public=True) | Q(venue__in=watched) | self._organiser_condition(user)

    def _organiser_condition(self, user: "User") -> Q:
        return Q(venue__in=Venue.organisers.through.objects.filter(user=user).values("venue"))


class MatchQuerySet(VenueVisibilityQuerySet["Match"]):
    def _visible_condition(self, user: "User | AnonymousUser") -> Q:
        """Only organisers see a held-back match.

        A match with no venue is a challenge's. Only the challenger and the bots' owners see it.
        """
        revealed = Q(held_back=False) & super()._visible_condition(user)
        if not user.is_authenticated:
            return revealed
        own = Participant.objects.filter(match=OuterRef("pk"), bot__owners=user)
        involved = Q(Exists(own)) | Q(account_user=user)
        return revealed | self._organiser_condition(user) | Q(involved, venue=None)


class Match(MatchSettingsModel):
    """A set of boards between the same versions, one for each side."""

    class Kind(models.TextChoices):
        LADDER = "ladder"
        TOURNAMENT = "tournament"
        CHALLENGE = "challenge"

    class State(models.TextChoices):
        # It is queued or running. Its seed, replays and logs are secret.
        PLAYING = "playing"
        FINISHED = "finished"
        # It was stopped before its end.
        CANCELLED = "cancelled"
        # It finished, but was voided and no longer counts.
        VOID = "void"

    kind = models.CharField(max_length=12, choices=Kind)
    venue = models.ForeignKey(
        Venue,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="matches",
        help_text="If it has no venue, only the owners of its bots may see it.",
    )
    label = models.CharField(max_length=100, blank=True, help_text="For example, Semi-final.")
    seed = models.CharField(max_length=64, help_text="It is secret until the match is over.")
    seed_hash = models.CharField(
        max_length=64, help_text="The hash of the seed. It is public from the start."
    )
    boards = models.PositiveIntegerField(help_text="The number of boards to play.")
    boards_done = models.PositiveIntegerField(
        default=0, help_text="The number of boards played so far, in any order."
    )
    open_ended = models.BooleanField(
        default=False, help_text="Whether it waits to be extended or finished after its last board."
    )
    account_user = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        db_index=False,
        help_text="The user whose share of the workers' time it uses. Empty for the house.",
    )
    priority = models.PositiveSmallIntegerField(choices=Priority)

    state = models.CharField(max_length=10, choices=State, default=State.PLAYING)
    reason = models.TextField(blank=True, help_text="Why it was cancelled, voided or awarded.")
    held_back = models.BooleanField(
        default=False, help_text="Whether only its venue's organisers may see it so far."
    )
    tallied = models.BooleanField(
        default=False, help_text="Whether its ladder or tournament has processed its current state."
    )
    seconds = models.FloatField(default=0, help_text="The time that workers spent on it.")
    replays_expired = models.BooleanField(default=False)
    logs_expired = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, blank=True)

    objects = MatchQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "matches"
        indexes = [
            models.Index(fields=["venue", "-id"], name="matches_of_a_venue"),
            models.Index(fields=["venue"], condition=Q(tallied=False), name="matches_to_tally"),
            models.Index(fields=["kind"], condition=Q(state="playing"), name="matches_in_play"),
            models.Index(
                fields=["finished_at"], condition=Q(logs_expired=False), name="matches_with_logs"
            ),
            models.Index(
                fields=["kind", "finished_at"],
                condition=Q(replays_expired=False),
                name="matches_with_replays",
            ),
        ]

    def __str__(self) -> str:
        return f"match {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("games:match", args=[self.pk])

    @property
    def is_over(self) -> bool:
        return self.state != self.State.PLAYING

    @property
    def public_seed(self) -> str | None:
        return self.seed if self.is_over else None


class Participant(models.Model):
    """A version that plays in a match. Its totals are updated as boards are played."""

    match = models.ForeignKey(Match, models.CASCADE, related_name="participants", db_index=False)
    position = models.PositiveSmallIntegerField(
        help_text="Its index, which replays and summaries call `bot`."
    )
    version = models.ForeignKey(Version, models.PROTECT, related_name="participations")
    bot = models.ForeignKey(
        Bot,
        models.PROTECT,
        related_name="participations",
        db_index=False,
        help_text="The version's bot. It is repeated here so that one index finds a bot's matches.",
    )
    rank = models.PositiveSmallIntegerField(
        null=True,
        blank=True,
        help_text="1 is the winner. Tied bots share a rank. It is null until the last board.",
    )
    wins = models.PositiveIntegerField(default=0)
    faults = models.PositiveIntegerField(default=0)
    points = models.IntegerField(default=0)
    totals = models.JSONField(default=dict, blank=True, help_text="The stored form of `stats`.")

    class Meta:
        ordering = ["position"]
        constraints = [
            models.UniqueConstraint(fields=["match", "position"], name="one_version_a_position")
        ]
        indexes = [
            models.Index(fields=["bot", "-match"], name="matches_of_a_bot"),
            models.Index(fields=["-match"], condition=Q(faults__gt=0), name="matches_with_faults"),
        ]

    def __str__(self) -> str:
        return f"{self.version} in match {self.match_id}"

    @property
    def stats(self) -> Stats:
        return msgspec.convert(self.totals, Stats)


class Game(models.Model):
    """One board played at one table."""

    match = models.ForeignKey(Match, models.CASCADE, related_name="games", db_index=False)
    board = models.PositiveIntegerField()
    table = models.PositiveSmallIntegerField()
    result = models.JSONField(help_text="The stored form of `summary`.")
    deal_records = models.TextField(  # noqa: DJ001 (a game with no finished deal has "")
        null=True, blank=True, help_text="The stored form of `deals`."
    )
    replay_file = models.FileField(
        max_length=200, blank=True, help_text="It is empty once the replay has expired."
    )
    log_file = models.FileField(
        max_length=200, blank=True, help_text="It is empty if no bot wrote a log."
    )

    class Meta:
        ordering = ["board", "table"]
        # The last defence against a result that is counted twice.
        constraints = [
            models.UniqueConstraint(fields=["match", "board", "table"], name="one_game_a_table")
        ]

    def __str__(self) -> str:
        return f"match {self.match_id}, board {self.board}, table {self.table}"

    def get_absolute_url(self) -> str:
        return reverse("games:game", args=[self.match_id, self.board, self.table])

    @cached_property
    def summary(self) -> GameSummary:
        """The game's result. Its `stats` are empty, since they are added to the participants."""
        return msgspec.convert(self.result, GameSummary)

    @property
    def deals(self) -> list[RoundResult] | None:
        """Each finished deal's bids and tricks. None for a game that release 0.1 stored."""
        return None if self.deal_records is None else decode_deals(self.deal_records)

    def read_replay(self) -> replay.Replay:
        """Return the whole replay, with every bot's notes. Redact it before serving it."""
        return replay.decode(read_gzip_file(str(self.replay_file)))

    def read_logs(self) -> list[str]:
        """Return each seat's log, or an empty list. Only a bot's owners may read its log."""
        if not self.log_file:
            return []
        return msgspec.json.decode(read_gzip_file(str(self.log_file)), type=list[str])
