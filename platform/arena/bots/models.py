"""Bots, their versions, and the checks that a version passes before it plays."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import msgspec
from django.conf import settings
from django.db import models
from django.db.models import F, Q, Value
from django.db.models.functions import Lower
from django.urls import reverse
from django.utils import timezone

from arena.bots.names import MAX_NAME_LENGTH, NAME_TAKEN_MESSAGE, fold_name, validate_name
from matches.clock import Clock
from matches.packages import Checklist
from matches.resource_limits import DEFAULT_LIMITS, ResourceLimits
from spades import Rules

if TYPE_CHECKING:
    from django.contrib.auth.models import AnonymousUser

    from arena.accounts.models import User


class BotQuerySet(models.QuerySet["Bot"]):
    def find(self, name: str) -> "Bot | None":
        """Return the bot that has this name, or else the one whose name looks the same."""
        # Some older bots have look-alike names, which only the database's `lower` tells apart.
        same = self.alias(lower=Lower("name")).filter(lower=Lower(Value(name)))
        return same.first() or self.filter(name_key=fold_name(name)).first()

    def with_name_containing(self, text: str) -> "BotQuerySet":
        # SQLite's `icontains` ignores the case of ASCII letters only.
        return self.filter(Q(name__icontains=text) | Q(name_key__contains=fold_name(text)))


class Bot(models.Model):
    """A named series of versions. It is never deleted, since other bots' results refer to it."""

    name = models.CharField(max_length=MAX_NAME_LENGTH, validators=[validate_name])
    name_key = models.TextField(  # noqa: DJ001
        null=True,
        editable=False,
        help_text="The folded name. It is null if an older bot has a look-alike name.",
    )
    description = models.TextField(max_length=2000, blank=True)
    owners = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="bots", blank=True)
    invited = models.ManyToManyField(
        settings.AUTH_USER_MODEL,
        related_name="bot_invitations",
        blank=True,
        help_text="The users who are invited to become owners.",
    )
    house = models.BooleanField(
        default=False, help_text="Whether it comes with Spar, as house:NAME."
    )
    rule_set = models.CharField(
        max_length=40,
        default="classic",
        help_text="Its versions are checked under these rules, and it joins their ladder first.",
    )
    chosen_entry = models.TextField(
        blank=True, help_text="The entry file that an owner last chose. Later uploads reuse it."
    )
    rejected_entry = models.TextField(
        blank=True, help_text="The entry file that Spar had found in that upload, if it found one."
    )
    live_version = models.ForeignKey(
        "Version", models.SET_NULL, null=True, blank=True, related_name="+"
    )
    retired = models.BooleanField(
        default=False, help_text="A retired bot no longer plays. Its results are kept."
    )
    published = models.BooleanField(
        default=False, help_text="Whether anyone may read its source code."
    )
    created_at = models.DateTimeField(default=timezone.now)

    objects = BotQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                Lower("name"), name="one_bot_a_name", violation_error_message=NAME_TAKEN_MESSAGE
            ),
            models.UniqueConstraint(fields=["name_key"], name="one_bot_a_name_key"),
        ]
        indexes = [models.Index(fields=["name"])]

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        if self._state.adding:
            self.name_key = fold_name(self.name)
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return reverse("bots:detail", args=[self.name])

    @classmethod
    def lock(cls, pk: int) -> None:
        """Lock the bot's row until the transaction ends.

        Rows that only refer to the bot, such as participants in matches, can still be created.
        """
        cls.objects.select_for_update(no_key=True).get(pk=pk)

    def is_owned_by(self, user: "User | AnonymousUser") -> bool:
        return user.is_authenticated and self.owners.filter(pk=user.pk).exists()


class VersionQuerySet(models.QuerySet["Version"]):
    def with_files(self) -> "VersionQuerySet":
        """Leave out the versions whose files an owner has deleted, since they cannot play."""
        return self.filter(files_deleted_at=None)


class Version(models.Model):
    """One upload of a bot. Its source code never changes."""

    class State(models.TextChoices):
        BUILDING = "building"
        # It is built, and its initial check is queued or running.
        CHECKING = "checking"
        # It passed its initial check, so it can be live.
        READY = "ready"
        # Its build or its check failed.
        FAILED = "failed"

    bot = models.ForeignKey(Bot, models.PROTECT, related_name="versions")
    number = models.PositiveIntegerField(help_text="A bot's first version has the number 1.")
    digest = models.CharField(
        max_length=64, db_index=True, help_text="The hash of its source code."
    )
    fingerprint = models.CharField(
        max_length=64,
        blank=True,
        db_index=True,
        help_text="A hash that copies of its source code share. See `fingerprints`.",
    )
    language = models.CharField(max_length=40)
    entry = models.TextField(blank=True, help_text="The file that starts it, if known.")
    upload_notes = models.JSONField(
        default=list, blank=True, help_text="Sentences on the files that were left out or renamed."
    )
    pins = models.JSONField(
        default=list, blank=True, help_text="Its Python packages, such as numpy==2.2.1."
    )
    needs_new_builder = models.BooleanField(
        default=False, help_text="Whether a worker of release 0.1 would build it wrongly."
    )
    notes = models.TextField(max_length=2000, blank=True)
    uploader = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="uploads"
    )
    source = models.FileField(
        max_length=200, blank=True, help_text="The source code, as a zip file."
    )
    size = models.BigIntegerField(
        default=0, help_text="The size of the stored source code, in bytes."
    )
    upload_size = models.BigIntegerField(
        default=0, help_text="The size of the uploaded file, in bytes. It is 0 if unknown."
    )

    state = models.CharField(max_length=10, choices=State, default=State.BUILDING)
    build_log = models.TextField(blank=True, help_text="Only the bot's owners may read it.")
    package = models.FileField(
        max_length=200, blank=True, help_text="The built bot, as a zip file."
    )
    package_size = models.BigIntegerField(
        default=0, help_text="The size of the stored build, in bytes."
    )
    package_digest = models.CharField(
        max_length=64, blank=True, help_text="The hash of the package, by which workers cache it."
    )
    environment = models.TextField(
        blank=True, help_text="Where the package is known to run, if known."
    )
    needs = models.TextField(help_text="Which workers can run it. See `job_needs`.")

    created_at = models.DateTimeField(default=timezone.now)
    requested_at = models.DateTimeField(
        default=timezone.now,
        help_text="When an owner last uploaded it or asked to make it live. "
        "The ready version that was requested last is live.",
    )
    files_deleted_at = models.DateTimeField(
        null=True, blank=True, help_text="When an owner deleted its source code and build."
    )

    objects = VersionQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["bot", "number"], name="one_version_a_number"),
            models.UniqueConstraint(fields=["bot", "digest"], name="one_version_a_source"),
        ]

    def __str__(self) -> str:
        return f"{self.bot.name} v{self.number}"

    @property
    def is_pending(self) -> bool:
        """Whether its build or its initial check has yet to finish."""
        return self.state in (self.State.BUILDING, self.State.CHECKING)

    @property
    def stored_bytes(self) -> int:
        return 0 if self.files_deleted_at else self.size + self.package_size


class EnvironmentFailure(models.Model):
    """The latest failure of a built version to build or start in one worker environment."""

    version = models.ForeignKey(Version, models.CASCADE, related_name="environment_failures")
    environment = models.TextField()
    log = models.TextField(help_text="Only the bot's owners may read it.")
    failed_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.version} with {self.environment}"


class MatchSettingsModel(models.Model):
    """The rules, the clock and the limits of a check, match, ladder or tournament."""

    rule_options = models.JSONField(default=dict, help_text="As in the protocol's hello.")
    move_ms = models.PositiveIntegerField(default=50)
    bank_ms = models.PositiveIntegerField(default=5000)
    memory_mb = models.PositiveIntegerField(default=DEFAULT_LIMITS.memory_mb)
    start_seconds = models.PositiveIntegerField(default=DEFAULT_LIMITS.start_seconds)
    upload_mb = models.PositiveIntegerField(default=DEFAULT_LIMITS.upload_mb)

    class Meta:
        abstract = True

    @cached_property
    def rules(self) -> Rules:
        return Rules.from_dict(self.rule_options)

    @property
    def clock(self) -> Clock:
        return Clock(move_ms=self.move_ms, bank_ms=self.bank_ms)

    @property
    def limits(self) -> ResourceLimits:
        return ResourceLimits(self.memory_mb, self.start_seconds, self.upload_mb)

    @property
    def field_values(self) -> dict[str, Any]:
        """These settings, for creating or finding another row that has the same ones."""
        return self.to_field_values(self.rules, self.clock, self.limits)

    @staticmethod
    def to_field_values(
        rules: Rules, clock: Clock, limits: ResourceLimits = DEFAULT_LIMITS
    ) -> dict[str, Any]:
        return {"rule_options": rules.to_dict(), **clock.to_dict(), **limits.to_dict()}


class Check(MatchSettingsModel):
    """A version's self-test. It has one for each combination of rules, clock and limits."""

    class State(models.TextChoices):
        WAITING = "waiting"
        PASSED = "passed"
        FAILED = "failed"

    version = models.ForeignKey(Version, models.CASCADE, related_name="checks")
    is_initial = models.BooleanField(
        default=False, help_text="Whether it decides if the version goes live."
    )
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    report = models.JSONField(null=True, blank=True, help_text="Only the bot's owners may read it.")
    seconds_per_game = models.FloatField(
        default=0, help_text="It is used to split the version's matches into jobs."
    )
    seconds_to_start = models.FloatField(
        default=0, help_text="A version that is slow to start gets longer jobs."
    )
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"check of {self.version}"

    @cached_property
    def checklist(self) -> Checklist | None:
        """The check's result. It is None while the check waits, and if the build failed."""
        return None if self.report is None else msgspec.convert(self.report, Checklist)


class VersionFollower(models.Model):
    """A ladder or tournament entry, which follows its bot from one version to the next.

    Each new version is checked under the entry's own settings. The entry switches to it
    when that check passes. Until then, and if it fails, the previous version keeps playing.
    """

    # A filter for the entries whose check has changed state since `follow_check` last saw it.
    CHECK_CHANGED = Q(latest_check__isnull=False) & ~Q(latest_check__state=F("check_state"))

    version = models.ForeignKey(
        Version,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        help_text="The version that plays: the last one that passed its check here.",
    )
    latest_check = models.ForeignKey(
        Check,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        help_text="The check of the version that should play next, or that plays now.",
    )
    check_state = models.CharField(
        max_length=10,
        default=Check.State.WAITING,
        help_text="The state of that check, as last seen.",
    )

    class Meta:
        abstract = True

    def follow_check(self, check: Check) -> bool:
        """Record the check, and switch to its version if it has passed. The caller saves.

        Return False if the entry had already seen this check in this state.
        """
        if (self.latest_check_id, self.check_state) == (check.pk, check.state):
            return False
        self.latest_check, self.check_state = check, check.state
        if check.state == Check.State.PASSED:
            self.version_id = check.version_id
        return True
