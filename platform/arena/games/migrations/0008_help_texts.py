"""Only the fields' help texts change, so the database stays as it is."""

from django.conf import settings
from django.db import migrations, models

CHANGES = [
    migrations.AlterField(
        "venue",
        "watchers",
        models.ManyToManyField(
            settings.AUTH_USER_MODEL,
            related_name="+",
            blank=True,
            help_text="The users who may watch if it is not public.",
        ),
    ),
    migrations.AlterField(
        "venue",
        "organisers",
        models.ManyToManyField(
            settings.AUTH_USER_MODEL,
            related_name="+",
            blank=True,
            help_text="They may also watch the matches that are held back.",
        ),
    ),
    migrations.AlterField(
        "match",
        "venue",
        models.ForeignKey(
            "games.venue",
            models.PROTECT,
            null=True,
            blank=True,
            related_name="matches",
            help_text="If it has no venue, only the owners of its bots may see it.",
        ),
    ),
    migrations.AlterField(
        "match",
        "label",
        models.CharField(max_length=100, blank=True, help_text="For example, Semi-final."),
    ),
    migrations.AlterField(
        "match",
        "seed",
        models.CharField(max_length=64, help_text="It is secret until the match is over."),
    ),
    migrations.AlterField(
        "match",
        "seed_hash",
        models.CharField(
            max_length=64, help_text="The hash of the seed. It is public from the start."
        ),
    ),
    migrations.AlterField(
        "match",
        "boards",
        models.PositiveIntegerField(help_text="The number of boards to play."),
    ),
    migrations.AlterField(
        "match",
        "boards_done",
        models.PositiveIntegerField(
            default=0, help_text="The number of boards played so far, in any order."
        ),
    ),
    migrations.AlterField(
        "match",
        "open_ended",
        models.BooleanField(
            default=False,
            help_text="Whether it waits to be extended or finished after its last board.",
        ),
    ),
    migrations.AlterField(
        "match",
        "held_back",
        models.BooleanField(
            default=False, help_text="Whether only its venue's organisers may see it so far."
        ),
    ),
    migrations.AlterField(
        "match",
        "tallied",
        models.BooleanField(
            default=False,
            help_text="Whether its ladder or tournament has processed its current state.",
        ),
    ),
    migrations.AlterField(
        "match",
        "seconds",
        models.FloatField(default=0, help_text="The time that workers spent on it."),
    ),
    migrations.AlterField(
        "participant",
        "position",
        models.PositiveSmallIntegerField(
            help_text="Its index, which replays and summaries call `bot`."
        ),
    ),
    migrations.AlterField(
        "participant",
        "bot",
        models.ForeignKey(
            "bots.bot",
            models.PROTECT,
            related_name="participations",
            db_index=False,
            help_text="The version's bot. It is repeated here so that one index finds a bot's matches.",
        ),
    ),
    migrations.AlterField(
        "participant",
        "rank",
        models.PositiveSmallIntegerField(
            null=True,
            blank=True,
            help_text="1 is the winner. Tied bots share a rank. It is null until the last board.",
        ),
    ),
    migrations.AlterField(
        "participant",
        "totals",
        models.JSONField(default=dict, blank=True, help_text="The stored form of `stats`."),
    ),
    migrations.AlterField(
        "game", "result", models.JSONField(help_text="The stored form of `summary`.")
    ),
    migrations.AlterField(
        "game",
        "replay_file",
        models.FileField(
            max_length=200, blank=True, help_text="It is empty once the replay has expired."
        ),
    ),
    migrations.AlterField(
        "game",
        "log_file",
        models.FileField(
            max_length=200, blank=True, help_text="It is empty if no bot wrote a log."
        ),
    ),
]


class Migration(migrations.Migration):
    dependencies = [("games", "0007_venue_organisers")]

    operations = [migrations.SeparateDatabaseAndState(state_operations=CHANGES)]
