from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("common", "0002_rate_limit_counter")]

    operations = [
        migrations.CreateModel(
            name="FormSubmission",
            fields=[
                (
                    "key",
                    models.CharField(
                        help_text="A hash of the request.",
                        max_length=64,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "response",
                    models.TextField(
                        blank=True, help_text="Encrypted, or empty while the view runs."
                    ),
                ),
                ("expires", models.DateTimeField(db_index=True)),
            ],
        ),
    ]
