from datetime import timedelta

from django.db import models
from django.utils import timezone

# The least frequent task runs every minute.
STALE_AFTER = timedelta(seconds=90)


class TaskId(models.TextChoices):
    """The scheduler's periodic tasks. Values are stored, so only the labels may be reworded."""

    WAKE_WORKERS = "wake_workers", "Waking idle workers"
    REQUEUE_JOBS = "requeue_jobs", "Requeueing lost jobs"
    LADDERS = "ladders", "Updating ladders"
    CHALLENGES = "challenges", "Updating challenges"
    TOURNAMENTS = "tournaments", "Updating tournaments"
    TABLES = "tables", "Updating live tables"
    RETENTION = "retention", "Deleting expired data"


class HeartbeatQuerySet(models.QuerySet["Heartbeat"]):
    def current(self) -> "HeartbeatQuerySet":
        """Leave out tasks that no longer exist, whose rows would look stale for ever."""
        return self.filter(task_id__in=TaskId.values)


class Heartbeat(models.Model):
    """When the scheduler last ran one of its periodic tasks, for the status page."""

    task_id = models.CharField(primary_key=True, max_length=60)
    ran_at = models.DateTimeField()
    error = models.TextField(blank=True, help_text="Why it failed, if it did.")

    objects = HeartbeatQuerySet.as_manager()

    def __str__(self) -> str:
        return self.task_id

    @property
    def task_name(self) -> str:
        return TaskId(self.task_id).label

    @property
    def is_stale(self) -> bool:
        return timezone.now() - self.ran_at > STALE_AFTER
