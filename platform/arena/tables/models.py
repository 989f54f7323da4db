"""Tables, their seats and moves, and the bots that people may not play against."""

import secrets
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from arena.bots.models import Bot, MatchSettingsModel, Version

if TYPE_CHECKING:
    from arena.tables.players import Player

MAX_GUEST_NAME_LENGTH = 24
# The kind of the job that runs a table's bots.
TABLE_JOB = "table"


def make_key() -> str:
    return secrets.token_hex(10)


class Table(MatchSettingsModel):
    """One game. It follows from the seed and the moves, so it survives any restart."""

    class State(models.TextChoices):
        # Some seats are open.
        WAITING = "waiting"
        PLAYING = "playing"
        FINISHED = "finished"
        # Everyone left, or nobody moved for a long time.
        ABANDONED = "abandoned"

    UNFINISHED_STATES = (State.WAITING, State.PLAYING)

    key = models.CharField(
        max_length=20,
        unique=True,
        default=make_key,
        help_text="Its id in URLs. Whoever knows it may watch, or take an open seat.",
    )
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    seed = models.CharField(max_length=64, help_text="It is secret until the game is finished.")
    board = models.PositiveIntegerField(default=1)
    host_seat = models.PositiveSmallIntegerField(help_text="The seat of the person who made it.")
    deal_round = models.PositiveSmallIntegerField(
        null=True, blank=True, help_text="The round of another game that is played again here."
    )
    deal_index = models.PositiveSmallIntegerField(
        null=True, blank=True, help_text="For a try, the actions of that round that were copied."
    )
    deal = models.JSONField(null=True, blank=True, help_text="That game, and how its round went.")
    next_table = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="+", help_text="The rematch."
    )

    version = models.PositiveIntegerField(default=0, help_text="Every change raises it.")
    position = models.PositiveIntegerField(default=0, help_text="The number of moves so far.")
    bot_due = models.BooleanField(default=False, help_text="It waits for a bot's move or hint.")
    deadline = models.DateTimeField(null=True, blank=True, help_text="When the turn timer ends.")
    hint_wanted = models.BooleanField(default=False)
    hint = models.JSONField(null=True, blank=True, help_text="The action suggested for this turn.")
    worker_problem = models.TextField(blank=True, help_text="Why its bots do not answer.")
    scores = models.JSONField(default=list, blank=True)
    ranks = models.JSONField(default=list, blank=True, help_text="Empty until it is finished.")
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["state", "updated_at"])]

    def __str__(self) -> str:
        return f"table {self.pk}"

    def get_absolute_url(self) -> str:
        return f"/tables/{self.key}/"

    @property
    def is_over(self) -> bool:
        return self.state not in self.UNFINISHED_STATES

    @property
    def is_private(self) -> bool:
        """Whether only its player may see it, since its cards come from another game."""
        return self.deal_round is not None

    @property
    def is_try(self) -> bool:
        """Whether it began at a position of another game, with "Try it yourself"."""
        return self.deal_index is not None

    def get_seat(self, player: "Player") -> "Seat | None":
        return next((seat for seat in self.seats.all() if player.sits_at(seat)), None)


class SeatManager(models.Manager["Seat"]):
    def get_queryset(self) -> models.QuerySet["Seat"]:
        # Every look at a table reads its seats, and none of those needs a log.
        return super().get_queryset().select_related("user").defer("log", "fault")


class Seat(models.Model):
    """A place at a table, for a user, a guest or a bot. It is open while it has none of those."""

    class StandIn(models.TextChoices):
        """Why a house bot plays for the seat."""

        # The person's time ran out. They get the seat back when they return.
        AWAY = "away"
        LEFT = "left"
        FAULT = "fault"
        # No worker can run the bot.
        UNAVAILABLE = "unavailable"

    table = models.ForeignKey(Table, models.CASCADE, related_name="seats", db_index=False)
    number = models.PositiveSmallIntegerField()
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    guest = models.CharField(max_length=32, blank=True, help_text="The id in a guest's session.")
    version = models.ForeignKey(Version, models.PROTECT, null=True, blank=True, related_name="+")
    version_number = models.PositiveIntegerField(null=True, blank=True)
    label = models.CharField(max_length=60, blank=True, help_text="The bot's or guest's name.")
    stand_in = models.CharField(max_length=12, choices=StandIn, blank=True)
    fault_summary = models.TextField(blank=True, help_text="Anyone may read it.")
    fault = models.TextField(blank=True, help_text="For the bot's owners, after the game.")
    log = models.TextField(blank=True, help_text="For the bot's owners, after the game.")

    objects = SeatManager()

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["table", "number"], name="one_seat_a_number")
        ]
        indexes = [models.Index(fields=["guest"], condition=~Q(guest=""), name="seats_of_a_guest")]

    def __str__(self) -> str:
        return f"seat {self.number} of table {self.table_id}"

    @property
    def kind(self) -> str:
        if self.version_id:
            return "bot"
        return "user" if self.user_id else "guest" if self.guest else "open"

    @property
    def name(self) -> str:
        return self.user.username if self.user else self.label or "Open seat"

    @property
    def is_person(self) -> bool:
        return bool(self.user_id or self.guest)

    @property
    def is_present(self) -> bool:
        """Whether a person sits here and plays their own cards."""
        return self.is_person and not self.stand_in


class Move(models.Model):
    """One action. Moves are only ever added, and a position is taken once."""

    class Origin(models.TextChoices):
        SEAT = "", "The seat's own"
        STAND_IN = "stand_in"
        # It is copied from the game whose deal or position is played again.
        COPIED = "copied"

    table = models.ForeignKey(Table, models.CASCADE, related_name="moves", db_index=False)
    position = models.PositiveIntegerField(help_text="The number of moves before it.")
    action = models.JSONField()
    ms = models.PositiveIntegerField(default=0, help_text="The time that a bot was charged.")
    note = models.TextField(blank=True, help_text="For the bot's owners, after the game.")
    origin = models.CharField(max_length=10, choices=Origin, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["table", "position"], name="one_move_a_position")
        ]

    def __str__(self) -> str:
        return f"move {self.position} of table {self.table_id}"


class OptOut(models.Model):
    """Marks a bot that only its owners may seat at a table."""

    bot = models.OneToOneField(Bot, models.CASCADE, related_name="table_opt_out")

    def __str__(self) -> str:
        return str(self.bot)
