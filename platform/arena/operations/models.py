from datetime import timedelta

from django.db import models
from django.utils import timezone

# The slowest duty comes round every minute.
SILENCE = timedelta(seconds=90)


class Pulse(models.Model):
    """When the scheduler last did one of its duties, for the status page."""

    duty = models.CharField(primary_key=True, max_length=60)
    at = models.DateTimeField()
    error = models.TextField(blank=True, help_text="Why it failed, if it did.")

    def __str__(self) -> str:
        return self.duty

    @property
    def is_stale(self) -> bool:
        return timezone.now() - self.at > SILENCE
