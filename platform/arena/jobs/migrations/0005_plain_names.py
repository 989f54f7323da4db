"""Renames two fields of `Worker`. The other changes are to labels and help texts only."""

import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("jobs", "0004_remove_share")]

    operations = [
        migrations.RenameField(model_name="worker", old_name="trouble", new_name="problem"),
        migrations.RenameField(model_name="worker", old_name="left", new_name="has_quit"),
        migrations.AlterField(
            model_name="worker",
            name="problem",
            field=models.TextField(
                blank=True, help_text="What is wrong with it, and how to fix that."
            ),
        ),
        migrations.AlterField(
            model_name="worker",
            name="has_quit",
            field=models.BooleanField(default=False, help_text="It reported that it was stopping."),
        ),
        migrations.AlterField(
            model_name="job",
            name="kind",
            field=models.CharField(help_text="The name of its job handler.", max_length=20),
        ),
        migrations.AlterField(
            model_name="job",
            name="needs",
            field=models.CharField(
                help_text="The languages and processor it needs.", max_length=200
            ),
        ),
        migrations.AlterField(
            model_name="job",
            name="state",
            field=models.CharField(
                choices=[("waiting", "Waiting"), ("running", "Running"), ("parked", "Failed")],
                default="waiting",
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="job",
            name="not_before",
            field=models.DateTimeField(
                default=django.utils.timezone.now, help_text="Delays a retry."
            ),
        ),
        migrations.AlterField(
            model_name="job",
            name="attempt",
            field=models.PositiveIntegerField(
                default=0, help_text="How often it has been claimed."
            ),
        ),
    ]
