"""What taking and restoring a backup agree on."""

import zlib
from collections.abc import Iterable
from typing import IO

import msgspec
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

VERSION = 1
MANIFEST = "manifest.json"
END = "end.json"
FILES = "files/"
TABLES = "tables/"
TABLE_SUFFIX = ".jsonl.gz"

Migration = tuple[str, str]


class BackupError(Exception):
    pass


class Manifest(msgspec.Struct):
    format: str
    version: int
    migrations: list[Migration]
    # Sessions and links that were sent out are signed with it.
    secret_key: str


class Totals(msgspec.Struct):
    rows: int = 0
    files: int = 0
    missing: list[str] = []
    # Of the stored files, one after another. Each table has gzip's own.
    checksum: int = 0


def checksum(content: IO[bytes], so_far: int) -> int:
    while piece := content.read(1 << 20):
        so_far = zlib.crc32(piece, so_far)
    return so_far


def models_after(
    loader: MigrationLoader, migrations: Iterable[Migration]
) -> dict[str, type[Model]]:
    """Every table, by its name in a backup, as those migrations leave it."""
    apps = loader.project_state(list(migrations)).apps
    return {
        f"{TABLES}{model._meta.label_lower}{TABLE_SUFFIX}": model
        for model in apps.get_models(include_auto_created=True)
        if model._meta.managed and not model._meta.proxy
    }
