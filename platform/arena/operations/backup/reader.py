"""Restores a backup. Nothing is changed until the whole file has been verified."""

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
from django.core.files.base import ContentFile
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Field, Model

from arena.accounts.models import User
from arena.common.storage import GZIP_MAGIC, delete_file, save_file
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
    get_models_after,
    update_checksum,
)
from arena.settings.environment import DATA_DIR

BATCH_SIZE = 2000


def restore(path: Path, *, replace: bool = False) -> Totals:
    """Load a backup into this arena. Without `replace`, an arena with accounts is left alone."""
    if _is_arena_running():
        raise BackupError(f"`spar up` is running on {DATA_DIR}. Stop it first.")
    manifest, totals = _verify(path)
    executor = MigrationExecutor(connection)
    if unknown := [name for name in manifest.migrations if name not in executor.loader.graph.nodes]:
        raise BackupError(
            f"{path} is from a newer Spar release, which has the migration "
            f"{'.'.join(unknown[0])}. Upgrade Spar first."
        )
    if not replace and _has_accounts():
        raise BackupError(
            "This arena is not empty. Restore into a new data folder or database, "
            "or add --replace to delete this arena's data."
        )
    _migrate_to(manifest.migrations)
    models = get_models_after(executor.loader, manifest.migrations)
    with transaction.atomic(), connection.cursor() as cursor:
        tables = [model._meta.db_table for model in models.values()]
        for statement in connection.ops.sql_flush(no_style(), tables):
            cursor.execute(statement)
        for name, content in _read_members(path):
            if name.startswith(TABLES):
                _load_table(models[name], content)
            elif name.startswith(FILES):
                _restore_file(name.removeprefix(FILES), content)
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)
    key = DATA_DIR / "secret-key"
    key.touch(mode=0o600)
    key.write_text(manifest.secret_key)
    call_command("migrate", interactive=False, verbosity=0)
    return totals


def _restore_file(name: str, content: IO[bytes]) -> None:
    file = File(content)
    if name.endswith(".gz"):
        # A backup from Azure has these files decompressed, and Azure could not serve them so.
        data = content.read()
        file = ContentFile(data if data.startswith(GZIP_MAGIC) else gzip.compress(data))
    delete_file(name)
    save_file(name, file)


def _read_members(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    with tarfile.open(path) as tar:
        while entry := tar.next():
            if content := tar.extractfile(entry):
                yield entry.name, content
            tar.members.clear()  # type: ignore[attr-defined]


def _verify(path: Path) -> tuple[Manifest, Totals]:
    manifest = totals = None
    checksum = 0
    try:
        for name, content in _read_members(path):
            if name == MANIFEST:
                manifest_json = content.read()
                if msgspec.json.decode(manifest_json, type=dict).get("version") != VERSION:
                    raise BackupError(f"{path} is from a newer Spar release. Upgrade Spar first.")
                manifest = msgspec.json.decode(manifest_json, type=Manifest)
            elif manifest is None:
                break
            elif name == END:
                totals = msgspec.json.decode(content.read(), type=Totals)
            elif name.startswith(FILES):
                checksum = update_checksum(content, checksum)
            elif name.startswith(TABLES):
                # Reading to the end makes gzip compare its checksum.
                with gzip.open(content) as table:
                    while table.read(1 << 20):
                        pass
    except (tarfile.TarError, msgspec.DecodeError, gzip.BadGzipFile, zlib.error, EOFError):
        totals = None
    if manifest is None:
        raise BackupError(f"{path} is not a Spar backup. `spar manage backup FILE` creates one.")
    if totals is None or totals.checksum != checksum:
        raise BackupError(
            f"{path} is incomplete or damaged. Copy it again, or use an older backup."
        )
    return manifest, totals


def _is_arena_running() -> bool:
    with (DATA_DIR / "up.lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def _has_accounts() -> bool:
    return User._meta.db_table in connection.introspection.table_names() and User.objects.exists()


def _migrate_to(wanted: list[Migration]) -> None:
    """Migrate backwards and then forwards, until exactly these migrations are applied."""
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


def _load_table(model: type[Model], content: IO[bytes]) -> None:
    """Insert a table's rows with plain SQL, because the ORM would overwrite automatic dates."""
    quote = connection.ops.quote_name
    with gzip.open(content) as table, connection.cursor() as cursor:
        lines = map(msgspec.json.decode, table)
        by_name = {field.attname: field for field in model._meta.local_concrete_fields}
        fields = [by_name[name] for name in next(lines)]
        columns = ", ".join(quote(str(field.column)) for field in fields)
        placeholders = ", ".join(["%s"] * len(fields))
        insert = f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES ({placeholders})"
        while batch := list(islice(lines, BATCH_SIZE)):
            cursor.executemany(insert, [list(map(_to_db_value, fields, row)) for row in batch])


def _to_db_value(field: "Field[Any, Any]", value: Any) -> Any:
    return None if value is None else field.get_db_prep_save(field.to_python(value), connection)
