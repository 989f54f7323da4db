"""Writes a consistent backup while the arena is running."""

import gzip
import io
import os
import tarfile
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import msgspec
from django.conf import settings
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.models import FileField, Model

from arena.common.storage import open_file
from arena.operations.backup.file_format import (
    END,
    FILES,
    MANIFEST,
    VERSION,
    BackupError,
    Manifest,
    Migration,
    Totals,
    get_models_after,
    update_checksum,
)
from arena.settings.environment import DATA_DIR

# Retention may delete these files after the snapshot. The backup then records them as expired.
EXPIRING_PREFIXES = ("replays/", "logs/")
MAX_ATTEMPTS = 3


def take(path: Path) -> Totals:
    """Write a backup that only its owner may read. The file appears when it is complete."""
    for _ in range(MAX_ATTEMPTS):
        totals = _write_file(path)
        # An owner may delete a version's files after the snapshot. The next snapshot has that too.
        if not totals.missing or _are_all_in_use(totals.missing):
            break
    return totals


def _are_all_in_use(file_names: list[str]) -> bool:
    loader = MigrationLoader(connection)
    unused = set(file_names)
    for model in get_models_after(loader, _get_applied_migrations(loader)).values():
        for field in model._meta.local_concrete_fields:
            if isinstance(field, FileField):
                names = model._base_manager.values_list(field.name, flat=True)
                unused.difference_update(names.iterator())
    return not unused


def _get_applied_migrations(loader: MigrationLoader) -> list[Migration]:
    return [name for name in loader.applied_migrations if name in loader.graph.nodes]


def _write_file(path: Path) -> Totals:
    # Renamed, not linked, because many backup drives and network shares have no hard links.
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}-")
    try:
        with os.fdopen(descriptor, "wb") as file:
            with tarfile.open(name, fileobj=file, mode="w") as tar:
                totals = _write_archive(tar, path.parent)
            file.flush()
            os.fsync(descriptor)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)
    return totals


def _write_archive(tar: tarfile.TarFile, temp_dir: Path) -> Totals:
    totals = Totals()
    with ExitStack() as stack:
        tables: dict[str, IO[bytes]] = {}
        with _open_snapshot():
            loader = MigrationLoader(connection)
            applied = _get_applied_migrations(loader)
            if not applied:
                raise BackupError(f"There is no arena in {DATA_DIR}. Give its folder with --data.")
            manifest = Manifest("spar-backup", VERSION, sorted(applied), settings.SECRET_KEY)
            _add_member(tar, MANIFEST, io.BytesIO(msgspec.json.encode(manifest)))
            for name, model in get_models_after(loader, applied).items():
                tables[name] = stack.enter_context(tempfile.TemporaryFile(dir=temp_dir))
                with gzip.open(tables[name], "wb", compresslevel=3) as table:
                    for line in _dump_table(model, tar, totals):
                        table.write(msgspec.json.encode(line) + b"\n")
        for name, rows in tables.items():
            _add_member(tar, name, rows)
    _add_member(tar, END, io.BytesIO(msgspec.json.encode(totals)))
    return totals


@contextmanager
def _open_snapshot() -> Iterator[None]:
    """Read from one snapshot of the database, without blocking writers."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
                yield
        else:
            # `atomic` is configured to take SQLite's write lock, so it cannot be used here.
            cursor.execute("BEGIN DEFERRED")
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")


def _dump_table(model: type[Model], tar: tarfile.TarFile, totals: Totals) -> Iterator[list[Any]]:
    """Yield a table's column names and then its rows, and add the rows' files to the archive."""
    fields = model._meta.local_concrete_fields
    columns = [field.attname for field in fields]
    file_columns = [index for index, field in enumerate(fields) if isinstance(field, FileField)]
    yield columns
    for values in model._base_manager.order_by("pk").values_list(*columns).iterator():
        row = list(values)
        for index in file_columns:
            if name := row[index]:
                try:
                    with open_file(name) as file:
                        totals.checksum = update_checksum(file, totals.checksum)
                        _add_member(tar, FILES + name, file)
                    totals.files += 1
                except FileNotFoundError:
                    if name.startswith(EXPIRING_PREFIXES):
                        row[index] = ""
                    else:
                        totals.missing.append(name)
        totals.rows += 1
        yield row


def _add_member(tar: tarfile.TarFile, name: str, content: IO[bytes]) -> None:
    entry = tarfile.TarInfo(name)
    entry.size, entry.mtime, entry.mode = content.seek(0, os.SEEK_END), int(time.time()), 0o600
    content.seek(0)
    tar.addfile(entry, content)
    # `tarfile` would otherwise keep every entry in memory, and there may be millions.
    tar.members.clear()  # type: ignore[attr-defined]
