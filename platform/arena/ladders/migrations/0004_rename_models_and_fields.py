from functools import partial

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.utils.text import camel_case_to_spaces

NEW_MODEL_NAMES = {
    "Act": "AuditLogEntry",
    "Counted": "CountedMatch",
    "Meeting": "HeadToHead",
    "Player": "RatedPlayer",
    "Snapshot": "RatingSnapshot",
}
OLD_MODEL_NAMES = {new: old for old, new in NEW_MODEL_NAMES.items()}


def rename_permissions(
    names: dict[str, str], apps: Apps, schema_editor: BaseDatabaseSchemaEditor
) -> None:
    """Rename the models' permissions, so that users and groups keep them. RenameModel does not."""
    permissions = apps.get_model("auth", "Permission").objects.using(schema_editor.connection.alias)
    for old, new in names.items():
        verbose_name = camel_case_to_spaces(new)
        for action in ("add", "change", "delete", "view"):
            permissions.filter(
                content_type__app_label="ladders", codename=f"{action}_{old.lower()}"
            ).update(codename=f"{action}_{new.lower()}", name=f"Can {action} {verbose_name}")


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("contenttypes", "0002_remove_content_type_name"),
        ("ladders", "0003_entry_latest_check"),
    ]

    operations = [
        *(migrations.RenameModel(old, new) for old, new in NEW_MODEL_NAMES.items()),
        migrations.RenameField("ladder", "rests_with", "idle_fingerprint"),
        migrations.RenameField("ratedplayer", "doubt", "standard_error"),
        migrations.RemoveIndex("entry", "debuts"),
        migrations.RenameField("entry", "awaits_debut", "needs_placement"),
        migrations.AddIndex(
            "entry",
            models.Index(
                condition=models.Q(needs_placement=True), fields=["ladder"], name="unplaced_entries"
            ),
        ),
        migrations.RunPython(
            partial(rename_permissions, NEW_MODEL_NAMES),
            partial(rename_permissions, OLD_MODEL_NAMES),
        ),
    ]
