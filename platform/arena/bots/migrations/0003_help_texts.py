"""Only the fields' help texts and messages change, so the database stays as it is."""

from django.conf import settings
from django.core.validators import RegexValidator
from django.db import migrations, models
from django.utils import timezone

CHANGES = [
    migrations.AlterField(
        "bot",
        "name",
        models.CharField(
            max_length=40,
            validators=[
                RegexValidator(
                    r"\A\w[\w.-]*\Z",
                    "Use only letters, digits, dots, hyphens and underscores. Begin with a letter or a digit.",
                )
            ],
        ),
    ),
    migrations.AlterField(
        "bot",
        "invited",
        models.ManyToManyField(
            settings.AUTH_USER_MODEL,
            related_name="bot_invitations",
            blank=True,
            help_text="The users who are invited to become owners.",
        ),
    ),
    migrations.AlterField(
        "bot",
        "house",
        models.BooleanField(default=False, help_text="Whether it comes with Spar, as house:NAME."),
    ),
    migrations.AlterField(
        "bot",
        "retired",
        models.BooleanField(
            default=False, help_text="A retired bot no longer plays. Its results are kept."
        ),
    ),
    migrations.AlterField(
        "bot",
        "published",
        models.BooleanField(default=False, help_text="Whether anyone may read its source code."),
    ),
    migrations.AlterField(
        "version",
        "number",
        models.PositiveIntegerField(help_text="A bot's first version has the number 1."),
    ),
    migrations.AlterField(
        "version",
        "digest",
        models.CharField(max_length=64, db_index=True, help_text="The hash of its source code."),
    ),
    migrations.AlterField(
        "version",
        "source",
        models.FileField(max_length=200, blank=True, help_text="The source code, as a zip file."),
    ),
    migrations.AlterField(
        "version",
        "size",
        models.BigIntegerField(
            default=0, help_text="The size of the stored source code, in bytes."
        ),
    ),
    migrations.AlterField(
        "version",
        "build_log",
        models.TextField(blank=True, help_text="Only the bot's owners may read it."),
    ),
    migrations.AlterField(
        "version",
        "package",
        models.FileField(max_length=200, blank=True, help_text="The built bot, as a zip file."),
    ),
    migrations.AlterField(
        "version",
        "package_digest",
        models.CharField(
            max_length=64,
            blank=True,
            help_text="The hash of the package, by which workers cache it.",
        ),
    ),
    migrations.AlterField(
        "version",
        "needs",
        models.CharField(
            max_length=100,
            help_text="What a worker needs to run it: a language, and a CPU type if compiled.",
        ),
    ),
    migrations.AlterField(
        "version",
        "requested_at",
        models.DateTimeField(
            default=timezone.now,
            help_text="When an owner last uploaded it or asked to make it live. The ready version that was requested last is live.",
        ),
    ),
    migrations.AlterField(
        "check",
        "is_initial",
        models.BooleanField(
            default=False, help_text="Whether it decides if the version goes live."
        ),
    ),
    migrations.AlterField(
        "check",
        "report",
        models.JSONField(null=True, blank=True, help_text="Only the bot's owners may read it."),
    ),
    migrations.AlterField(
        "check",
        "seconds_per_game",
        models.FloatField(
            default=0, help_text="It is used to split the version's matches into jobs."
        ),
    ),
]


class Migration(migrations.Migration):
    dependencies = [("bots", "0002_rename_fields")]

    operations = [migrations.SeparateDatabaseAndState(state_operations=CHANGES)]
