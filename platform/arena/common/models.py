from django.db import models


class RateLimitCounter(models.Model):
    """How much of one rate limit someone has used. It is a row so that all processes share it."""

    key = models.CharField(max_length=64, primary_key=True, help_text="A hash of limit and user.")
    used = models.PositiveIntegerField(default=0)
    expires = models.DateTimeField(db_index=True, help_text="When the count returns to zero.")

    def __str__(self) -> str:
        return f"{self.used} until {self.expires}"
