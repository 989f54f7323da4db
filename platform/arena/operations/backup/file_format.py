"""The backup's file format, which the writer and the reader share."""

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
    # Existing sessions and reset links are signed with this key.
    secret_key: str


class Totals(msgspec.Struct):
    rows: int = 0
    files: int = 0
    missing: list[str] = []
    # The CRC-32 of all stored files in order. Tables are covered by gzip's own checksum.
    checksum: int = 0


def update_checksum(content: IO[bytes], checksum: int) -> int:
    while chunk := content.read(1 << 20):
        checksum = zlib.crc32(chunk, checksum)
    return checksum


def get_models_after(
    loader: MigrationLoader, migrations: Iterable[Migration]
) -> dict[str, type[Model]]:
    """Return every model as it is after these migrations, by its file name in a backup."""
    apps = loader.project_state(list(migrations)).apps
    return {
        f"{TABLES}{model._meta.label_lower}{TABLE_SUFFIX}": model
        for model in apps.get_models(include_auto_created=True)
        if model._meta.managed and not model._meta.proxy
    }
