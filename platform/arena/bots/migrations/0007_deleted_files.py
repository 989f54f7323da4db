from contextlib import suppress

from django.apps.registry import Apps
from django.core.files.storage import default_storage
from django.db import migrations, models


def measure_packages(apps: Apps, schema_editor: object) -> None:
    versions = apps.get_model("bots", "Version").objects
    for pk, name in list(versions.exclude(package="").values_list("pk", "package")):
        # A file that is missing takes no space.
        with suppress(OSError):
            versions.filter(pk=pk).update(package_size=default_storage.size(name))


class Migration(migrations.Migration):
    dependencies = [("bots", "0006_name_key")]

    operations = [
        migrations.AddField(
            "version",
            "package_size",
            models.BigIntegerField(default=0, help_text="The size of the stored build, in bytes."),
        ),
        migrations.AddField(
            "version",
            "files_deleted_at",
            models.DateTimeField(
                blank=True, help_text="When an owner deleted its source code and build.", null=True
            ),
        ),
        migrations.RunPython(measure_packages, migrations.RunPython.noop),
    ]
