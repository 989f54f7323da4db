from collections import Counter

from django.apps.registry import Apps
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from arena.accounts.usernames import UsernameKeyField, fold_username


def fill_keys(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Number the accounts that share a name, so that none has to be renamed."""
    users = apps.get_model("accounts", "User").objects
    seen: Counter[str] = Counter()
    for pk, name in list(users.order_by("pk").values_list("pk", "username")):
        key = fold_username(name)
        users.filter(pk=pk).update(username_key=key, namesake_number=seen[key])
        seen[key] += 1


class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial")]

    operations = [
        migrations.AlterModelManagers("user", []),
        migrations.AlterField(
            "user",
            "username",
            models.CharField(
                error_messages={"unique": "That username is taken. Choose another."},
                help_text="Up to 150 letters, digits and the signs @ . + - _. Case is ignored.",
                max_length=150,
                unique=True,
                validators=[UnicodeUsernameValidator()],
            ),
        ),
        migrations.AddField("user", "username_key", UsernameKeyField(default="", editable=False)),
        migrations.AddField(
            "user",
            "namesake_number",
            models.PositiveIntegerField(
                default=0,
                editable=False,
                help_text="Above 0 if the account took a name in another case while that was allowed.",
            ),
        ),
        migrations.RunPython(fill_keys, migrations.RunPython.noop),
    ]
