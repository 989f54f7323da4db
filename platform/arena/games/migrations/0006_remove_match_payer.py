from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("games", "0005_fill_account_user")]

    operations = [migrations.RemoveField(model_name="match", name="payer")]
