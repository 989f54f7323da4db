from django.db import models


class Tally(models.Model):
    """How much of one rate limit someone has used. In the database, so all processes agree."""

    key = models.CharField(max_length=64, primary_key=True, help_text="A hash of limit and user.")
    used = models.PositiveIntegerField(default=0)
    expires = models.DateTimeField(db_index=True, help_text="When the count starts afresh.")

    def __str__(self) -> str:
        return f"{self.used} until {self.expires}"
