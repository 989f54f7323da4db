"""Writing many rows with one statement. Django's `bulk_update` would hold the lock for seconds."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, cast

from django.db import connection
from django.db.models import Field, Model

# SQLite takes 32,766 values in one statement.
MAX_VALUES = 30_000


def update(model: type[Model], fields: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Each row is its id and then its values for the fields. A JSON field's value is its text."""
    # Both databases call the columns of VALUES column1, column2 and so on.
    types = {_column(model, name): _field(model, name).db_type(connection) for name in fields}
    assignments = ", ".join(
        f"{column} = CAST(new.column{number} AS {kind})"
        for number, (column, kind) in enumerate(types.items(), 2)
    )
    table = model._meta.db_table
    _execute(f"UPDATE {table} SET {assignments} FROM ({{}}) AS new WHERE id = new.column1", rows)


def add(
    model: type[Model], keys: Sequence[str], counters: Sequence[str], rows: Iterable[Sequence[int]]
) -> None:
    """Each row is its unique keys and then what to add to the counters. Missing rows are made."""
    table = model._meta.db_table
    unique, added = ([_column(model, name) for name in names] for names in (keys, counters))
    sums = ", ".join(f"{column} = {table}.{column} + excluded.{column}" for column in added)
    insert = f"INSERT INTO {table} ({', '.join(unique + added)}) {{}}"
    _execute(f"{insert} ON CONFLICT ({', '.join(unique)}) DO UPDATE SET {sums}", rows)


def _execute(statement: str, rows: Iterable[Sequence[Any]]) -> None:
    """The rows go where the statement has braces."""
    if not (rows := list(rows)):
        return
    size, placeholders = MAX_VALUES // len(rows[0]), f"({', '.join(['%s'] * len(rows[0]))})"
    with connection.cursor() as cursor:
        for start in range(0, len(rows), size):
            part = rows[start : start + size]
            values = f"VALUES {', '.join([placeholders] * len(part))}"
            cursor.execute(statement.format(values), list(chain.from_iterable(part)))


def _field(model: type[Model], name: str) -> "Field[Any, Any]":
    return cast("Field[Any, Any]", model._meta.get_field(name))


def _column(model: type[Model], name: str) -> str:
    return connection.ops.quote_name(str(_field(model, name).column))
