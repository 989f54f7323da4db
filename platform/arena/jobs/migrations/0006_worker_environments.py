from django.db import migrations, models

import arena.jobs.models


class Migration(migrations.Migration):
    dependencies = [("jobs", "0005_plain_names")]

    operations = [
        migrations.AddField(
            "worker",
            "system",
            models.TextField(blank=True, help_text="Empty if it cannot build for itself."),
        ),
        migrations.AddField(
            "worker",
            "cpu_features",
            models.TextField(blank=True, help_text="A checksum of its instruction sets."),
        ),
        migrations.AddField(
            "worker",
            "kinds",
            models.JSONField(
                default=arena.jobs.models.get_original_job_kinds,
                help_text="The jobs that it knows.",
            ),
        ),
        migrations.AlterField(
            "job", "needs", models.TextField(help_text="Which workers can run it. See `job_needs`.")
        ),
    ]
