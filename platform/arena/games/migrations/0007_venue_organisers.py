from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("games", "0006_remove_match_payer")]

    operations = [migrations.RenameField("venue", "hosts", "organisers")]
