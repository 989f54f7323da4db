from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("bots", "0001_initial")]

    operations = [
        migrations.RenameField("check", "admits", "is_initial"),
        migrations.RenameField("version", "wanted_at", "requested_at"),
    ]
