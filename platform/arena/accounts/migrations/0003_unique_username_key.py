from django.db import migrations, models


class Migration(migrations.Migration):
    # PostgreSQL may refuse to alter a table in the transaction that has changed its rows.
    dependencies = [("accounts", "0002_username_key")]

    operations = [
        migrations.AddConstraint(
            "user",
            models.UniqueConstraint(
                fields=("username_key", "namesake_number"), name="unique_username_key"
            ),
        ),
    ]
