from django.apps.registry import Apps
from django.db import migrations, models

from arena.bots.names import fold_name, validate_name


def fill_name_keys(apps: Apps, schema_editor: object) -> None:
    """Give each key to the oldest bot that has it. Later ones are found by their exact names."""
    bots = apps.get_model("bots", "Bot").objects
    oldest = {fold_name(bot.name): bot for bot in bots.only("name").order_by("-pk")}
    for key, bot in oldest.items():
        bot.name_key = key
    bots.bulk_update(oldest.values(), ["name_key"], batch_size=500)


class Migration(migrations.Migration):
    dependencies = [("bots", "0005_mark_processors")]

    operations = [
        migrations.AlterField(
            "bot", "name", models.CharField(max_length=40, validators=[validate_name])
        ),
        migrations.AddField(
            "bot",
            "name_key",
            models.TextField(
                editable=False,
                help_text="The folded name. It is null if an older bot has a look-alike name.",
                null=True,
            ),
        ),
        migrations.AddConstraint(
            "bot", models.UniqueConstraint(fields=["name_key"], name="one_bot_a_name_key")
        ),
        migrations.RunPython(fill_name_keys, migrations.RunPython.noop),
    ]
