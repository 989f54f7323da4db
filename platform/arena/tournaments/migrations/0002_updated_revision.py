from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("tournaments", "0001_initial")]

    # With 0, every tournament under way is behind its revision, so the scheduler updates it.
    operations = [
        migrations.AddField(
            model_name="tournament",
            name="updated_revision",
            field=models.PositiveIntegerField(
                default=0,
                help_text="The revision that the draw and the snapshot have caught up with.",
            ),
        ),
    ]
