from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("jobs", "0003_assign_accounts")]

    operations = [
        migrations.RemoveField(model_name="job", name="share"),
        migrations.DeleteModel(name="Share"),
    ]
