"""The stored review of a game, and its rounds. Nothing here names a person."""

import gzip

import msgspec
from django.db import models
from django.db.models import Q
from django.utils import timezone

from arena.games.models import Game
from arena.tables.models import Table
from matches.review import RoundReview


class GameReview(models.Model):
    """The review of a match's game, or of a table's. It exists from the first request on."""

    game = models.OneToOneField(Game, models.CASCADE, null=True, blank=True, related_name="+")
    table = models.OneToOneField(Table, models.CASCADE, null=True, blank=True, related_name="+")
    # With this copy, handing out a job cannot fail on the file storage, or have to play a table.
    replay = models.BinaryField(help_text="What workers are sent, as gzipped JSON.")
    first_round = models.PositiveSmallIntegerField(help_text="Earlier rounds are not reviewed.")
    round_count = models.PositiveSmallIntegerField(help_text="The number of rounds to review.")
    rounds_done = models.PositiveSmallIntegerField(default=0, help_text="In any order.")
    seconds = models.FloatField(default=0, help_text="The time that workers spent on it.")
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(game__isnull=True, table__isnull=False)
                | Q(game__isnull=False, table__isnull=True),
                name="review_of_one_game",
            )
        ]

    def __str__(self) -> str:
        return f"review {self.pk}"

    @property
    def round_numbers(self) -> range:
        return range(self.first_round, self.first_round + self.round_count)

    @property
    def is_done(self) -> bool:
        return self.rounds_done == self.round_count

    def read_replay_json(self) -> bytes:
        return gzip.decompress(self.replay)


class ReviewedRound(models.Model):
    review = models.ForeignKey(GameReview, models.CASCADE, related_name="rounds", db_index=False)
    number = models.PositiveSmallIntegerField()
    content = models.BinaryField(help_text="Its `RoundReview`, as gzipped JSON.")

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["review", "number"], name="one_review_a_round")
        ]

    def __str__(self) -> str:
        return f"round {self.number} of review {self.review_id}"

    def read(self) -> RoundReview:
        return msgspec.json.decode(gzip.decompress(self.content), type=RoundReview)
