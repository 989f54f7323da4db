import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("bots", "0003_help_texts")]

    operations = [
        migrations.AlterField(
            "version",
            "needs",
            models.TextField(help_text="Which workers can run it. See `job_needs`."),
        ),
        migrations.AddField(
            "version",
            "environment",
            models.TextField(blank=True, help_text="Where the package is known to run, if known."),
        ),
        migrations.CreateModel(
            "EnvironmentFailure",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("environment", models.TextField()),
                ("log", models.TextField(help_text="Only the bot's owners may read it.")),
                ("failed_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="environment_failures",
                        to="bots.version",
                    ),
                ),
            ],
        ),
    ]
