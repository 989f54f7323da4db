"""Restoring a backup. Nothing is changed until the file is known to be whole."""

import fcntl
import gzip
import tarfile
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO, Any

import msgspec
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Field, Model

from arena.accounts.models import User
from arena.operations.backup.file_format import (
    END,
    FILES,
    MANIFEST,
    TABLES,
    VERSION,
    BackupError,
    Manifest,
    Migration,
    Totals,
    checksum,
    models_after,
)
from arena.settings.environment import DATA_DIR

BATCH = 2000


def restore(path: Path, *, replace: bool = False) -> Totals:
    if _is_running():
        raise BackupError(f"`spar up` is running on {DATA_DIR}. Stop it first.")
    manifest, totals = _inspect(path)
    executor = MigrationExecutor(connection)
    if unknown := [name for name in manifest.migrations if name not in executor.loader.graph.nodes]:
        raise BackupError(
            f"{path} is from a newer Spar, which has the migration {'.'.join(unknown[0])}. "
            "Upgrade this one first."
        )
    if not replace and _is_in_use():
        raise BackupError(
            "This arena is not empty. Restore into a new data folder or database, "
            "or give --replace to discard what is here."
        )
    _migrate_to(manifest.migrations)
    models = models_after(executor.loader, manifest.migrations)
    with transaction.atomic(), connection.cursor() as cursor:
        tables = [model._meta.db_table for model in models.values()]
        for statement in connection.ops.sql_flush(no_style(), tables):
            cursor.execute(statement)
        for name, content in _members(path):
            if name.startswith(TABLES):
                _load(models[name], content)
            elif name.startswith(FILES):
                default_storage.delete(name.removeprefix(FILES))
                default_storage.save(name.removeprefix(FILES), File(content))
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)
    key = DATA_DIR / "secret-key"
    key.touch(mode=0o600)
    key.write_text(manifest.secret_key)
    call_command("migrate", interactive=False, verbosity=0)
    return totals


def _members(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    with tarfile.open(path) as tar:
        while entry := tar.next():
            if content := tar.extractfile(entry):
                yield entry.name, content
            tar.members.clear()  # type: ignore[attr-defined]


def _inspect(path: Path) -> tuple[Manifest, Totals]:
    manifest = totals = None
    found = 0
    try:
        for name, content in _members(path):
            if name == MANIFEST:
                described = content.read()
                if msgspec.json.decode(described, type=dict).get("version") != VERSION:
                    raise BackupError(f"{path} is from a newer Spar. Upgrade this one first.")
                manifest = msgspec.json.decode(described, type=Manifest)
            elif manifest is None:
                break
            elif name == END:
                totals = msgspec.json.decode(content.read(), type=Totals)
            elif name.startswith(FILES):
                found = checksum(content, found)
            elif name.startswith(TABLES):
                # Reading to the end makes gzip compare its checksum.
                with gzip.open(content) as table:
                    while table.read(1 << 20):
                        pass
    except (tarfile.TarError, msgspec.DecodeError, gzip.BadGzipFile, zlib.error, EOFError):
        totals = None
    if manifest is None:
        raise BackupError(f"{path} is not a Spar backup. `spar manage backup FILE` makes one.")
    if totals is None or totals.checksum != found:
        raise BackupError(f"{path} is cut off or damaged. Copy it again, or use an older backup.")
    return manifest, totals


def _is_running() -> bool:
    with (DATA_DIR / "up.lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def _is_in_use() -> bool:
    return User._meta.db_table in connection.introspection.table_names() and User.objects.exists()


def _migrate_to(wanted: list[Migration]) -> None:
    """Leave exactly these migrations applied."""
    for backwards in (True, False):
        executor = MigrationExecutor(connection)
        graph, applied = executor.loader.graph, executor.loader.applied_migrations
        everything = executor.migration_plan(graph.leaf_nodes(), clean_start=True)
        plan = [
            (migration, backwards)
            for migration, _ in (everything[::-1] if backwards else everything)
            if ((key := (migration.app_label, migration.name)) in applied) == backwards
            and (key in wanted) != backwards
        ]
        executor.migrate([], plan=plan)


def _load(model: type[Model], content: IO[bytes]) -> None:
    """By plain INSERTs, since the ORM would stamp some rows with today's date."""
    quote = connection.ops.quote_name
    with gzip.open(content) as table, connection.cursor() as cursor:
        lines = map(msgspec.json.decode, table)
        by_name = {field.attname: field for field in model._meta.local_concrete_fields}
        fields = [by_name[name] for name in next(lines)]
        columns = ", ".join(quote(str(field.column)) for field in fields)
        holes = ", ".join(["%s"] * len(fields))
        insert = f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES ({holes})"
        while batch := list(islice(lines, BATCH)):
            cursor.executemany(insert, [list(map(_prepared, fields, row)) for row in batch])


def _prepared(field: "Field[Any, Any]", value: Any) -> Any:
    return None if value is None else field.get_db_prep_save(field.to_python(value), connection)
