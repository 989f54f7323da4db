from functools import cached_property

import msgspec
from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from arena.accounts.models import User
from arena.bots.models import MatchSettingsModel, Version
from arena.games.models import Match
from ranking.sequential import Duel

MEASURE_CHOICES = [("wins", "Games won"), ("points", "Points per deal")]


class ChallengeQuerySet(models.QuerySet["Challenge"]):
    def visible_to(self, user: User) -> "ChallengeQuerySet":
        """Return the challenges that the user started, and those by or against the user's bots.

        A superuser sees all of them.
        """
        own_versions = Version.objects.filter(bot__owners=user)
        involves_user = Q(challenger=user) | Q(new__in=own_versions) | Q(old__in=own_versions)
        visible = self if user.is_superuser else self.filter(involves_user)
        return visible.select_related("new__bot", "old__bot", "challenger").defer(
            "new__build_log", "old__build_log"
        )


class Challenge(MatchSettingsModel):
    """A sequential test of whether one version is stronger than another. It changes no rating."""

    challenger = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    new = models.ForeignKey(
        Version,
        models.PROTECT,
        related_name="+",
        help_text="The challenger's version, which is being tested.",
    )
    old = models.ForeignKey(
        Version,
        models.PROTECT,
        related_name="+",
        help_text="The opponent, which plays all the other sides.",
    )
    match = models.OneToOneField(
        Match,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="challenge",
        help_text="It is created when both versions have passed their checks under these rules.",
    )
    evidence = models.JSONField(
        default=dict, blank=True, help_text="The results so far, which `duel` decodes."
    )
    created_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True, blank=True)
    ending = models.TextField(
        blank=True, help_text="Why it ended, if it ended without a clear result."
    )

    objects = ChallengeQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["id"], condition=Q(ended_at=None), name="open_challenges")]

    def __str__(self) -> str:
        return f"{self.new} against {self.old}"

    def get_absolute_url(self) -> str:
        return reverse("challenges:detail", args=[self.pk])

    @cached_property
    def duel(self) -> Duel:
        return msgspec.convert(self.evidence, Duel, str_keys=True)

    @property
    def sentences(self) -> list[str]:
        """The verdict, followed by the measure that decides it and the other one, if known."""
        return self.duel.describe(str(self.new), str(self.old))
