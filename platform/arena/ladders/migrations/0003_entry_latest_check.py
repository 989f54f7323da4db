from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("ladders", "0002_rest_until_something_changes")]

    operations = [
        migrations.RenameField(model_name="entry", old_name="trial", new_name="latest_check"),
        migrations.RenameField(model_name="entry", old_name="trial_state", new_name="check_state"),
        migrations.AlterField(
            model_name="entry",
            name="latest_check",
            field=models.ForeignKey(
                blank=True,
                help_text="The check of the version that should play next, or that plays now.",
                null=True,
                on_delete=models.SET_NULL,
                related_name="+",
                to="bots.check",
            ),
        ),
        migrations.AlterField(
            model_name="entry",
            name="version",
            field=models.ForeignKey(
                blank=True,
                help_text="The version that plays: the last one that passed its check here.",
                null=True,
                on_delete=models.PROTECT,
                related_name="+",
                to="bots.version",
            ),
        ),
        migrations.AlterField(
            model_name="entry",
            name="check_state",
            field=models.CharField(
                default="waiting", help_text="The state of that check, as last seen.", max_length=10
            ),
        ),
    ]
