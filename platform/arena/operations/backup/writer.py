"""Taking a backup while matches run."""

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
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.models import FileField, Model

from arena.operations.backup.file_format import (
    END,
    FILES,
    MANIFEST,
    VERSION,
    BackupError,
    Manifest,
    Totals,
    checksum,
    models_after,
)
from arena.settings.environment import DATA_DIR

# Retention may remove these after the snapshot was taken. The backup then has them as expired.
EXPIRING = ("replays/", "logs/")


def take(path: Path) -> Totals:
    """Write a backup. The file appears only once it is whole, and only its owner may read it."""
    # Renamed and not linked, since many backup drives and network shares have no hard links.
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}-")
    try:
        with os.fdopen(descriptor, "wb") as draft:
            with tarfile.open(name, fileobj=draft, mode="w") as tar:
                totals = _write(tar, path.parent)
            draft.flush()
            os.fsync(descriptor)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)
    return totals


def _write(tar: tarfile.TarFile, scratch: Path) -> Totals:
    totals = Totals()
    with ExitStack() as stack:
        tables: dict[str, IO[bytes]] = {}
        with _snapshot():
            loader = MigrationLoader(connection)
            applied = [name for name in loader.applied_migrations if name in loader.graph.nodes]
            if not applied:
                raise BackupError(f"There is no arena in {DATA_DIR}. Name its folder with --data.")
            manifest = Manifest("spar-backup", VERSION, sorted(applied), settings.SECRET_KEY)
            _add(tar, MANIFEST, io.BytesIO(msgspec.json.encode(manifest)))
            for name, model in models_after(loader, applied).items():
                tables[name] = stack.enter_context(tempfile.TemporaryFile(dir=scratch))
                with gzip.open(tables[name], "wb", compresslevel=3) as table:
                    for line in _lines(model, tar, totals):
                        table.write(msgspec.json.encode(line) + b"\n")
        for name, rows in tables.items():
            _add(tar, name, rows)
    _add(tar, END, io.BytesIO(msgspec.json.encode(totals)))
    return totals


@contextmanager
def _snapshot() -> Iterator[None]:
    """One unchanging view of the database, which keeps no writer waiting."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
                yield
        else:
            # Not `atomic`, which is set to take SQLite's write lock.
            cursor.execute("BEGIN DEFERRED")
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")


def _lines(model: type[Model], tar: tarfile.TarFile, totals: Totals) -> Iterator[list[Any]]:
    """A table's lines. The files that its rows name are added to the archive on the way."""
    fields = model._meta.local_concrete_fields
    columns = [field.attname for field in fields]
    with_files = [place for place, field in enumerate(fields) if isinstance(field, FileField)]
    yield columns
    for values in model._base_manager.order_by("pk").values_list(*columns).iterator():
        row = list(values)
        for place in with_files:
            if name := row[place]:
                try:
                    with default_storage.open(name) as file:
                        totals.checksum = checksum(file, totals.checksum)
                        _add(tar, FILES + name, file)
                    totals.files += 1
                except FileNotFoundError:
                    if name.startswith(EXPIRING):
                        row[place] = ""
                    else:
                        totals.missing.append(name)
        totals.rows += 1
        yield row


def _add(tar: tarfile.TarFile, name: str, content: IO[bytes]) -> None:
    entry = tarfile.TarInfo(name)
    entry.size, entry.mtime, entry.mode = content.seek(0, os.SEEK_END), int(time.time()), 0o600
    content.seek(0)
    tar.addfile(entry, content)
    # It would otherwise remember a million entries.
    tar.members.clear()  # type: ignore[attr-defined]
