from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("tournaments", "0005_entry_latest_check")]

    operations = [
        migrations.RenameModel(old_name="Act", new_name="AuditLogEntry"),
        migrations.RenameField(model_name="entry", old_name="preference", new_name="manual_seed"),
        migrations.RenameField(
            model_name="tournament", old_name="complete", new_name="completed_rounds"
        ),
        # The rest changes only help texts, labels and Python names, and no table.
        migrations.AlterModelOptions(
            name="auditlogentry", options={"verbose_name_plural": "audit log entries"}
        ),
        migrations.AlterField(
            model_name="tournament",
            name="rounds",
            field=models.PositiveSmallIntegerField(
                null=True,
                blank=True,
                help_text="The number of Swiss rounds. If empty, there are enough to find a winner.",
            ),
        ),
        migrations.AlterField(
            model_name="tournament",
            name="top",
            field=models.PositiveSmallIntegerField(
                null=True,
                blank=True,
                help_text="How many bots go on from the league to a knockout. If empty, there is none.",
            ),
        ),
        migrations.AlterField(
            model_name="tournament",
            name="third_place",
            field=models.BooleanField(
                default=False,
                help_text="Whether the losers of the semi-finals play for third place.",
            ),
        ),
        migrations.AlterField(
            model_name="tournament",
            name="boards",
            field=models.PositiveSmallIntegerField(
                default=10, help_text="The number of boards in each match."
            ),
        ),
        migrations.AlterField(
            model_name="tournament",
            name="seeding",
            field=models.CharField(
                max_length=4,
                choices=[("elo", "By Elo rating"), ("lot", "Random"), ("hand", "Manual")],
                default="elo",
            ),
        ),
        migrations.AlterField(
            model_name="tournament",
            name="open_entry",
            field=models.BooleanField(
                default=True, help_text="Whether users can enter without an invitation."
            ),
        ),
        migrations.AlterField(
            model_name="tournament",
            name="invitation_number",
            field=models.PositiveIntegerField(
                default=1, help_text="Increases each time the invitation link is replaced."
            ),
        ),
        migrations.AlterField(
            model_name="tournament",
            name="deadline",
            field=models.DateTimeField(
                null=True,
                blank=True,
                help_text="When entries close. If empty, they close at the start.",
            ),
        ),
        migrations.AlterField(
            model_name="tournament",
            name="starts_at",
            field=models.DateTimeField(
                null=True,
                blank=True,
                help_text="When play starts. If empty, an organiser starts it.",
            ),
        ),
        migrations.AlterField(
            model_name="tournament",
            name="time_zone",
            field=models.CharField(
                max_length=64,
                default="UTC",
                help_text="The time zone in which organisers give times.",
            ),
        ),
        migrations.AlterField(
            model_name="tournament",
            name="hold_back",
            field=models.BooleanField(
                default=False,
                help_text="Whether results stay hidden until an organiser reveals them.",
            ),
        ),
        migrations.AlterField(
            model_name="tournament",
            name="state",
            field=models.CharField(
                max_length=10,
                choices=[
                    ("open", "Open for entries"),
                    ("closed", "Entries closed"),
                    ("running", "In progress"),
                    ("paused", "Paused"),
                    ("finished", "Finished"),
                    ("cancelled", "Cancelled"),
                ],
                default="open",
                db_index=True,
            ),
        ),
        migrations.AlterField(
            model_name="tournament",
            name="size",
            field=models.PositiveSmallIntegerField(
                default=0, help_text="The number of entrants at the start. It is 0 until then."
            ),
        ),
        migrations.AlterField(
            model_name="tournament",
            name="revealed",
            field=models.PositiveSmallIntegerField(
                default=0, help_text="The number of revealed rounds, if results are held back."
            ),
        ),
        migrations.AlterField(
            model_name="tournament",
            name="completed_rounds",
            field=models.PositiveSmallIntegerField(
                default=0,
                help_text="The number of rounds with all their results. For organisers only.",
            ),
        ),
        migrations.AlterField(
            model_name="tournament",
            name="revision",
            field=models.PositiveIntegerField(
                default=1, help_text="Increases whenever there is something new for spectators."
            ),
        ),
        migrations.AlterField(
            model_name="entry",
            name="user",
            field=models.ForeignKey(
                settings.AUTH_USER_MODEL,
                models.SET_NULL,
                null=True,
                blank=True,
                related_name="+",
                help_text="The user who entered the bot. Empty for a house bot.",
            ),
        ),
        migrations.AlterField(
            model_name="entry",
            name="manual_seed",
            field=models.PositiveSmallIntegerField(
                null=True, blank=True, help_text="Its position in the organiser's manual seeding."
            ),
        ),
        migrations.AlterField(
            model_name="fixture",
            name="entries",
            field=models.ManyToManyField(
                "tournaments.entry",
                related_name="fixtures",
                help_text="The same entrants as `seeds`, for queries.",
            ),
        ),
        migrations.AlterField(
            model_name="auditlogentry",
            name="tournament",
            field=models.ForeignKey(
                "tournaments.tournament", models.CASCADE, related_name="audit_log"
            ),
        ),
        migrations.AlterField(
            model_name="auditlogentry",
            name="user",
            field=models.ForeignKey(
                settings.AUTH_USER_MODEL,
                models.PROTECT,
                null=True,
                blank=True,
                related_name="+",
                help_text="The user who acted. Empty if the action was automatic.",
            ),
        ),
        migrations.AlterField(
            model_name="auditlogentry",
            name="text",
            field=models.TextField(help_text="What was done. It is shown after the user's name."),
        ),
    ]
