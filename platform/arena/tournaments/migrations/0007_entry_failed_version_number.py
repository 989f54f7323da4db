from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("tournaments", "0006_plain_names")]

    operations = [
        migrations.AddField(
            model_name="entry",
            name="failed_version_number",
            field=models.PositiveIntegerField(
                default=0,
                help_text="The newest upload that counts, if it failed its build or its initial "
                "check. Otherwise 0.",
            ),
        ),
    ]
