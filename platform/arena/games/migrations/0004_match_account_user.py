from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("games", "0003_match_reason"),
        # That migration reads `payer`, so it must run while the column exists.
        ("jobs", "0003_assign_accounts"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="match",
            name="account_user",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                help_text="The user whose share of the workers' time it uses. Empty for the house.",
                null=True,
                on_delete=models.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        # The default lets the removal of this column be reversed.
        migrations.AlterField(
            model_name="match", name="payer", field=models.CharField(default="house", max_length=60)
        ),
    ]
