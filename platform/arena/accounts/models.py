from datetime import datetime, timedelta
from typing import Any, ClassVar

from django.contrib.auth.models import AbstractUser, UserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone

from arena.accounts.usernames import (
    DELETED_USERNAME_PREFIX,
    USERNAME_TAKEN,
    UsernameKeyField,
    fold_username,
)


class AccountManager(UserManager["User"]):
    use_in_migrations = False

    def named(self, name: str) -> models.QuerySet["User"]:
        """Return the one user with this name in any case, or none. Use it for every typed name.

        Older accounts may share a name. Then the exact spelling decides, or else the spelling in
        which only the case of A to Z differs, as it did when they signed up.
        """
        spellings = list(self.filter(username_key=name).values_list("username", flat=True))
        name = self.model.normalize_username(name)
        exact = [each for each in spellings if each == name]
        close = [each for each in spellings if each.encode().lower() == name.encode().lower()]
        best = exact or close or spellings
        return self.filter(username=best[0]) if len(best) == 1 else self.none()

    def get_by_natural_key(self, username: str | None) -> "User":
        return self.named(username or "").get()

    def require_free_name(self, name: str, user: "User | None" = None) -> None:
        """Raise `ValidationError` unless a new account, or else this user, may take the name."""
        if fold_username(name).startswith(DELETED_USERNAME_PREFIX):
            raise ValidationError(
                f"Only deleted accounts have names that start with “{DELETED_USERNAME_PREFIX}”. "
                "Choose another."
            )
        if any(other != user for other in self.filter(username_key=name)):
            raise ValidationError(USERNAME_TAKEN)


class User(AbstractUser):
    """Someone who owns bots, organises tournaments or, as staff, operates the arena."""

    username = models.CharField(
        max_length=150,
        unique=True,
        # The API's schema promises this validator's pattern.
        validators=[UnicodeUsernameValidator()],
        help_text="Up to 150 letters, digits and the signs @ . + - _. Case is ignored.",
        error_messages={"unique": USERNAME_TAKEN},
    )
    username_key = UsernameKeyField(default="", editable=False)
    namesake_number = models.PositiveIntegerField(
        default=0,
        editable=False,
        help_text="Above 0 if the account took a name in another case while that was allowed.",
    )
    recovery_digest = models.CharField(
        max_length=64, blank=True, editable=False, help_text="The hash of the recovery code."
    )

    can_invite = models.BooleanField(
        "may invite",
        default=False,
        help_text="Whether the personal links of this user's rosters can create accounts while "
        "sign-up is not open, and can be sent by the arena's mail server.",
    )

    objects: ClassVar[AccountManager] = AccountManager()

    class Meta:
        verbose_name = "user"
        verbose_name_plural = "users"
        constraints = [
            models.UniqueConstraint(
                fields=["username_key", "namesake_number"], name="unique_username_key"
            )
        ]

    def save(self, **options: Any) -> None:
        if self.username_key != fold_username(self.username):
            self.namesake_number = 0
        if "username" in (fields := options.get("update_fields") or ()):
            options["update_fields"] = {*fields, "username_key", "namesake_number"}
        super().save(**options)

    @property
    def is_deleted(self) -> bool:
        return self.username == f"{DELETED_USERNAME_PREFIX}{self.pk}"

    @property
    def may_invite(self) -> bool:
        return self.is_active and (self.can_invite or self.is_superuser)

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
