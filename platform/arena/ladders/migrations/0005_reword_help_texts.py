import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ladders", "0004_rename_models_and_fields"),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="auditlogentry",
            options={"ordering": ["-id"], "verbose_name_plural": "audit log entries"},
        ),
        migrations.AlterField(
            model_name="auditlogentry",
            name="ladder",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="audit_log",
                to="ladders.ladder",
            ),
        ),
        migrations.AlterField(
            model_name="entry",
            name="charted_boards",
            field=models.PositiveIntegerField(
                default=0, help_text="The number of boards at its latest rating snapshot."
            ),
        ),
        migrations.AlterField(
            model_name="entry",
            name="needs_placement",
            field=models.BooleanField(
                default=False, help_text="Whether its placement match has still to be queued."
            ),
        ),
        migrations.AlterField(
            model_name="entry",
            name="rank",
            field=models.PositiveIntegerField(
                blank=True, help_text="Its place in the standings, which each fit sets.", null=True
            ),
        ),
        migrations.AlterField(
            model_name="entry",
            name="recent_games",
            field=models.PositiveIntegerField(
                default=0, help_text="The games played since its fault rate was last reviewed."
            ),
        ),
        migrations.AlterField(
            model_name="headtohead",
            name="half_wins",
            field=models.IntegerField(
                default=0,
                help_text="Two for each game finished above the opponent, and one for each tie.",
            ),
        ),
        migrations.AlterField(
            model_name="headtohead",
            name="player",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="head_to_heads",
                to="ladders.ratedplayer",
            ),
        ),
        migrations.AlterField(
            model_name="ladder",
            name="average",
            field=models.JSONField(
                blank=True,
                default=dict,
                help_text="The sum of the bots' statistics, for showing averages.",
            ),
        ),
        migrations.AlterField(
            model_name="ladder",
            name="changes",
            field=models.BigIntegerField(
                default=0,
                help_text="A counter that rises whenever the ratings need to be refitted.",
            ),
        ),
        migrations.AlterField(
            model_name="ladder",
            name="fit_seconds",
            field=models.FloatField(
                default=0,
                help_text="How long the last fit took. A slow fit is repeated less often.",
            ),
        ),
        migrations.AlterField(
            model_name="ladder",
            name="fitted_changes",
            field=models.BigIntegerField(
                default=0, help_text="The value of that counter when the last fit started."
            ),
        ),
        migrations.AlterField(
            model_name="ladder",
            name="games",
            field=models.BigIntegerField(
                default=0, help_text="The number of games that count towards the ratings."
            ),
        ),
        migrations.AlterField(
            model_name="ladder",
            name="idle_fingerprint",
            field=models.CharField(
                blank=True,
                default="",
                help_text="If the ladder needed no more matches: a hash of what the workers could run.",
                max_length=40,
            ),
        ),
        migrations.AlterField(
            model_name="ladder",
            name="rule_set",
            field=models.CharField(
                blank=True,
                help_text="New bots with this rule set join automatically. It is empty on a custom ladder.",
                max_length=40,
            ),
        ),
        migrations.AlterField(
            model_name="lineup",
            name="players",
            field=models.CharField(
                help_text="The players' ids in ascending order, separated by spaces.",
                max_length=100,
            ),
        ),
        migrations.AlterField(
            model_name="lineup",
            name="tally",
            field=models.TextField(help_text="The totals that the Elo fit needs, as JSON."),
        ),
        migrations.AlterField(
            model_name="ratedplayer",
            name="boards",
            field=models.PositiveIntegerField(
                default=0, help_text="The number of boards that the rating is based on."
            ),
        ),
        migrations.AlterField(
            model_name="ratedplayer",
            name="boards_played",
            field=models.PositiveIntegerField(
                default=0, help_text="All counted boards, including those that are not fitted yet."
            ),
        ),
        migrations.AlterField(
            model_name="ratedplayer",
            name="standard_error",
            field=models.FloatField(
                default=1000.0,
                help_text="The standard error against its own opponents, which matchmaking uses.",
            ),
        ),
        migrations.AlterField(
            model_name="ratedplayer",
            name="source",
            field=models.CharField(
                help_text="The digest of the source code, or `anchor`.", max_length=64
            ),
        ),
        migrations.AlterField(
            model_name="ratedplayer",
            name="totals",
            field=models.JSONField(
                blank=True, default=dict, help_text="Its playing statistics, which `stats` decodes."
            ),
        ),
    ]
