from django.db import models


class RateLimitCounter(models.Model):
    """How much of one rate limit someone has used. It is a row so that all processes share it."""

    key = models.CharField(max_length=64, primary_key=True, help_text="A hash of limit and user.")
    used = models.PositiveIntegerField(default=0)
    expires = models.DateTimeField(db_index=True, help_text="When the count returns to zero.")

    def __str__(self) -> str:
        return f"{self.used} until {self.expires}"


class FormSubmission(models.Model):
    """A form that was submitted lately. It is a row so that any process can recognise a repeat."""

    key = models.CharField(max_length=64, primary_key=True, help_text="A hash of the request.")
    response = models.TextField(blank=True, help_text="Encrypted, or empty while the view runs.")
    expires = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return f"{self.key} until {self.expires}"
