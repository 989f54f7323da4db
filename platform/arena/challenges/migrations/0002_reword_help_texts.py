import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("bots", "0001_initial"),
        ("challenges", "0001_initial"),
        ("games", "0006_remove_match_payer"),
    ]

    operations = [
        migrations.AlterField(
            model_name="challenge",
            name="ending",
            field=models.TextField(
                blank=True, help_text="Why it ended, if it ended without a clear result."
            ),
        ),
        migrations.AlterField(
            model_name="challenge",
            name="evidence",
            field=models.JSONField(
                blank=True, default=dict, help_text="The results so far, which `duel` decodes."
            ),
        ),
        migrations.AlterField(
            model_name="challenge",
            name="match",
            field=models.OneToOneField(
                blank=True,
                help_text="It is created when both versions have passed their checks under these rules.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="challenge",
                to="games.match",
            ),
        ),
        migrations.AlterField(
            model_name="challenge",
            name="new",
            field=models.ForeignKey(
                help_text="The challenger's version, which is being tested.",
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="bots.version",
            ),
        ),
        migrations.AlterField(
            model_name="challenge",
            name="old",
            field=models.ForeignKey(
                help_text="The opponent, which plays all the other sides.",
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="bots.version",
            ),
        ),
    ]
