from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("games", "0009_resource_limits")]

    operations = [
        migrations.AddField(
            model_name="game",
            name="deal_records",
            field=models.TextField(blank=True, help_text="The stored form of `deals`.", null=True),
        ),
    ]
