from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("ladders", "0006_resource_limits")]

    operations = [
        migrations.AddField(
            model_name="lineup",
            name="points_tally",
            field=models.TextField(
                default="", help_text="The same for the fit of points per deal."
            ),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="ratedplayer",
            name="points",
            field=models.FloatField(
                blank=True,
                help_text="Points per deal relative to the anchor, once boards link it to the anchor.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="ratedplayer",
            name="points_margin",
            field=models.FloatField(
                blank=True, help_text="Half the 95% interval of `points`.", null=True
            ),
        ),
    ]
