from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("tournaments", "0003_counted_results")]

    operations = [
        migrations.RemoveField(model_name="tournament", name="rests_until"),
        migrations.RemoveField(model_name="tournament", name="stale"),
    ]
