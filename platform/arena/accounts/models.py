from datetime import datetime, timedelta

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone


class User(AbstractUser):
    """Someone who owns bots, organises tournaments or, as staff, operates the arena."""

    recovery_digest = models.CharField(
        max_length=64, blank=True, editable=False, help_text="The hash of the recovery code."
    )

    def unread_notices(self) -> int:
        return self.notices.filter(read=False).count()


class Token(models.Model):
    """An API token, which lets a program act as its user."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100, help_text="Where it is used, such as “laptop” or “CI”.")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    used_at = models.DateTimeField(null=True, editable=False, help_text="To within a minute.")

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name


class Notice(models.Model):
    """A message to a user, shown on the notices page."""

    user = models.ForeignKey(User, models.CASCADE, related_name="notices")
    text = models.TextField()
    url = models.CharField(max_length=500, blank=True, help_text="The page that tells more.")
    read = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["user", "read"])]

    def __str__(self) -> str:
        return self.text


def in_two_weeks() -> datetime:
    return timezone.now() + timedelta(weeks=2)


class Invitation(models.Model):
    """A link that lets people sign up while sign-up is by invitation."""

    note = models.CharField(max_length=200, blank=True, help_text="Whom it is for.")
    places = models.PositiveIntegerField(default=1, help_text="How many more may use it.")
    expires_at = models.DateTimeField(default=in_two_weeks)
    digest = models.CharField(max_length=64, unique=True, editable=False)

    def __str__(self) -> str:
        return self.note or f"invitation {self.pk}"
