import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="FairShareUsage",
            fields=[
                ("account", models.CharField(max_length=120, primary_key=True, serialize=False)),
                ("start", models.FloatField(default=0, help_text="When its latest job started.")),
                (
                    "finish",
                    models.FloatField(
                        default=0, help_text="When that job ends, and its next may start."
                    ),
                ),
                (
                    "used_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="When it last began a job."
                    ),
                ),
            ],
        ),
        # Optional for now, so that the migrations after this one can be run backwards.
        migrations.AlterField(
            model_name="job",
            name="share",
            field=models.ForeignKey(null=True, on_delete=models.PROTECT, to="jobs.share"),
        ),
        migrations.RemoveIndex(model_name="job", name="jobs_job_state_e4d02f_idx"),
        migrations.AddField(
            model_name="job",
            name="account",
            field=models.CharField(default="", help_text="See `fair_share`.", max_length=120),
        ),
        migrations.AddField(
            model_name="job",
            name="sort_key",
            field=models.FloatField(
                default=0, help_text="Within its queue, the lowest goes first."
            ),
        ),
        migrations.AddField(
            model_name="worker",
            name="queue",
            field=models.CharField(
                blank=True, help_text="Its own queue at the broker.", max_length=40
            ),
        ),
        migrations.AlterField(
            model_name="job",
            name="priority",
            field=models.PositiveSmallIntegerField(
                choices=[
                    (0, "Upload"),
                    (1, "Challenge"),
                    (2, "Routine"),
                    (3, "Tournament"),
                    (4, "Placement"),
                ]
            ),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(
                fields=["state", "priority", "sort_key"], name="jobs_job_state_b9a179_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(
                fields=["state", "account", "sort_key"], name="jobs_job_state_10dcde_idx"
            ),
        ),
    ]
