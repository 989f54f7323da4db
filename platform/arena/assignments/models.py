"""A tournament's roster: the people whom its organisers expect. Only organisers may read it."""

import secrets
from dataclasses import dataclass, field

from django.conf import settings
from django.db import models

from arena.accounts.models import User
from arena.tournaments.models import Tournament

MAX_MEMBERS = 1000
MAX_COLUMNS = 40
MAX_TEXT_LENGTH = 254
MAX_NUMBER_LENGTH = 64


@dataclass(frozen=True)
class Details:
    """What a class list says about a person. `columns` has its other columns, by heading."""

    name: str = ""
    email: str = ""
    student_number: str = ""
    columns: dict[str, str] = field(default_factory=dict)


def make_link_salt() -> str:
    return secrets.token_hex(8)


class RosterMember(models.Model):
    """A person on a roster. Using their personal link joins an account to them."""

    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="roster")
    name = models.CharField(max_length=MAX_TEXT_LENGTH, blank=True)
    email = models.EmailField("e-mail address", max_length=MAX_TEXT_LENGTH, blank=True)
    student_number = models.CharField(max_length=MAX_NUMBER_LENGTH, blank=True)
    # PostgreSQL would not keep the order of an object's keys.
    columns = models.JSONField(
        default=list, blank=True, help_text="The list's other columns, as [heading, value] pairs."
    )

    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    invited_by = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.PROTECT,
        related_name="+",
        help_text="Where sign-up is not open, the link works only if this organiser may invite.",
    )
    link_salt = models.CharField(
        max_length=16, default=make_link_salt, help_text="Changing it replaces the personal link."
    )
    sign_up_started_at = models.DateTimeField(
        null=True, blank=True, help_text="Stops one link from creating two accounts at once."
    )
    emailed_at = models.DateTimeField(
        null=True, blank=True, help_text="When the arena sent this link to this address."
    )

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["tournament", "user"], name="one_roster_member_a_user")
        ]

    def __str__(self) -> str:
        return self.name or self.email or self.student_number

    @property
    def details(self) -> Details:
        return Details(self.name, self.email, self.student_number, dict(self.columns))

    def set_details(self, details: Details) -> None:
        if details.email != self.email:
            self.emailed_at = None
        self.name, self.email = details.name, details.email
        self.student_number = details.student_number
        self.columns = [list(pair) for pair in details.columns.items()]

    def replace_link(self, organiser: User) -> None:
        """The new link is this organiser's, so it creates an account only if they may invite."""
        self.link_salt, self.invited_by = make_link_salt(), organiser
        self.sign_up_started_at = self.emailed_at = None
