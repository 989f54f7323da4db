from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("common", "0001_initial")]

    operations = [
        migrations.RenameModel(old_name="Tally", new_name="RateLimitCounter"),
        migrations.AlterField(
            model_name="ratelimitcounter",
            name="expires",
            field=models.DateTimeField(db_index=True, help_text="When the count returns to zero."),
        ),
    ]
