"""The job queue and the workers. The database holds the queue; the broker only wakes workers."""

from datetime import timedelta
from functools import cached_property

from django.db import models
from django.utils import timezone

from arena.jobs import job_needs
from matches.worker.protocol import ORIGINAL_JOB_KINDS, describe_environment

# Workers report every few seconds, so one that is silent for this long is disconnected.
WORKER_TIMEOUT = timedelta(seconds=60)


class WorkerToken(models.Model):
    """Lets workers use the job API, and nothing else. Several workers may share one."""

    name = models.CharField(max_length=100, unique=True)
    digest = models.CharField(max_length=64, unique=True, help_text="The hash of the secret.")
    created_at = models.DateTimeField(default=timezone.now)
    revoked_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.name


class WorkerQuerySet(models.QuerySet["Worker"]):
    def connected(self) -> "WorkerQuerySet":
        return self.filter(
            seen_at__gt=timezone.now() - WORKER_TIMEOUT, token__revoked_at=None, has_quit=False
        )


def get_original_job_kinds() -> list[str]:
    return list(ORIGINAL_JOB_KINDS)


class Worker(models.Model):
    """A machine that plays matches, as it last described itself."""

    token = models.ForeignKey(WorkerToken, models.CASCADE, related_name="workers")
    name = models.CharField(max_length=100)
    toolchains = models.JSONField(default=dict, help_text="The version of each of its languages.")
    machine = models.CharField(max_length=40, help_text="The processor that it compiles for.")
    system = models.TextField(blank=True, help_text="Empty if it cannot build for itself.")
    cpu_features = models.TextField(blank=True, help_text="A checksum of its instruction sets.")
    kinds = models.JSONField(default=get_original_job_kinds, help_text="The jobs that it knows.")
    features = models.JSONField(default=list, help_text="What it can do that older ones cannot.")
    sandbox = models.CharField(max_length=40, blank=True, help_text="Empty if none works.")
    guards = models.JSONField(default=dict, help_text="How its sandbox enforces each guard.")
    problem = models.TextField(blank=True, help_text="What is wrong with it, and how to fix that.")
    slots = models.PositiveSmallIntegerField(default=1, help_text="Matches played at once.")
    queue = models.CharField(max_length=40, blank=True, help_text="Its own queue at the broker.")
    seen_at = models.DateTimeField(default=timezone.now)
    has_quit = models.BooleanField(default=False, help_text="It reported that it was stopping.")

    objects = WorkerQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["token", "name"], name="one_worker_a_name")]

    def __str__(self) -> str:
        return self.name

    def can_run(self, needs: str, house_only: bool, kind: str) -> bool:
        """Return whether it can run a job with these fields. Uploaded code needs a sandbox."""
        return (
            kind in self.kinds
            and bool(self.sandbox or house_only)
            and all(map(self.meets, job_needs.get_requirements(needs)))
            and not any(
                excluded in self.environment_hashes
                for excluded in job_needs.get_excluded_hashes(needs)
            )
        )

    def meets(self, requirement: str) -> bool:
        if requirement.startswith(job_needs.FEATURE):
            return requirement.removeprefix(job_needs.FEATURE) in self.features
        if not requirement.startswith(job_needs.BUILT):
            return requirement in self.toolchains
        own = (self.machine, *self.toolchains.values())
        return bool(self.system) or requirement in map(job_needs.make_built_word, own)

    def get_environment(self, language: str, *, with_cpu_features: bool = False) -> str:
        return describe_environment(
            self.toolchains.get(language, ""),
            self.system or self.machine,
            self.cpu_features if with_cpu_features else None,
        )

    @cached_property
    def environment_hashes(self) -> set[str]:
        return {
            job_needs.hash_environment(key, self.get_environment(key, with_cpu_features=with_cpu))
            for key in self.toolchains
            for with_cpu in (False, True)
        }


class FairShareUsage(models.Model):
    """How much of the workers' time an account has had, in the virtual time of `fair_share`."""

    account = models.CharField(primary_key=True, max_length=120)
    start = models.FloatField(default=0, help_text="When its latest job started.")
    finish = models.FloatField(default=0, help_text="When that job ends, and its next may start.")
    used_at = models.DateTimeField(default=timezone.now, help_text="When it last began a job.")

    def __str__(self) -> str:
        return self.account


class Priority(models.IntegerChoices):
    """Uploads go first. The others share the workers' time by the weights in `fair_share`."""

    # Builds and checks. Every worker keeps a slot free for these.
    UPLOAD = 0
    CHALLENGE = 1
    # Ordinary ladder matches, which keep the ratings up to date.
    ROUTINE = 2
    TOURNAMENT = 3
    # A new version's first match on a ladder, which gives it a rating.
    PLACEMENT = 4
    # One round of a game's review.
    REVIEW = 6


# For the bots of a live table. They wait for no slot, and `arena.tables` hands their jobs out.
TABLE_PRIORITY = 5
# Jobs with these priorities are not charged to an account of `fair_share`.
UNCHARGED_PRIORITIES = (Priority.UPLOAD, TABLE_PRIORITY)


class Job(models.Model):
    """Work that is still to be done. The transaction that saves its result deletes it."""

    class State(models.TextChoices):
        WAITING = "waiting"
        # A worker holds the lease.
        RUNNING = "running"
        # It failed too often, and waits for someone to retry it. The value is a stored format.
        FAILED = "parked", "Failed"

    kind = models.CharField(max_length=20, help_text="The name of its job handler.")
    subject = models.BigIntegerField(help_text="The id of the version, check or match.")
    details = models.JSONField(default=dict, blank=True, help_text="Such as the range of boards.")
    needs = models.TextField(help_text="Which workers can run it. See `job_needs`.")
    house_only = models.BooleanField(default=False, help_text="It runs no uploaded code.")
    priority = models.PositiveSmallIntegerField(choices=Priority)
    account = models.CharField(max_length=120, default="", help_text="See `fair_share`.")
    sort_key = models.FloatField(default=0, help_text="Within its queue, the lowest goes first.")
    seconds = models.FloatField(help_text="How long it is expected to take.")

    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    paused = models.BooleanField(default=False, help_text="No worker may claim it for now.")
    not_before = models.DateTimeField(default=timezone.now, help_text="Delays a retry.")
    attempt = models.PositiveIntegerField(default=0, help_text="How often it has been claimed.")
    worker = models.ForeignKey(Worker, models.SET_NULL, null=True, blank=True, related_name="jobs")
    lease_until = models.DateTimeField(null=True, blank=True)
    failures = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True, help_text="Why the last attempt failed.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(fields=["kind", "subject"]),
            models.Index(fields=["state", "priority", "sort_key"]),
            models.Index(fields=["state", "account", "sort_key"]),
        ]

    def __str__(self) -> str:
        return f"job {self.pk} ({self.kind} {self.subject})"
