"""Renames `Pulse` to `Heartbeat`, and keys its rows by a task's id instead of its display name."""

from django.apps.registry import Apps
from django.db import migrations

IDS_BY_NAME = {
    "Waking workers": "wake_workers",
    "Freeing lost jobs": "requeue_jobs",
    "Ladders": "ladders",
    "Challenges": "challenges",
    "Tournaments": "tournaments",
    "Retention": "retention",
}


def change_keys(apps: Apps, new_keys: dict[str, str]) -> None:
    heartbeats = apps.get_model("operations.Heartbeat").objects
    heartbeats.exclude(task_id__in=new_keys).delete()
    for old, new in new_keys.items():
        heartbeats.filter(task_id=old).update(task_id=new)


def key_by_id(apps: Apps, _editor: object) -> None:
    change_keys(apps, IDS_BY_NAME)


def key_by_name(apps: Apps, _editor: object) -> None:
    change_keys(apps, {task_id: name for name, task_id in IDS_BY_NAME.items()})


class Migration(migrations.Migration):
    dependencies = [("operations", "0001_initial")]

    operations = [
        migrations.RenameModel(old_name="Pulse", new_name="Heartbeat"),
        migrations.RenameField(model_name="heartbeat", old_name="duty", new_name="task_id"),
        migrations.RenameField(model_name="heartbeat", old_name="at", new_name="ran_at"),
        migrations.RunPython(key_by_id, key_by_name),
    ]
