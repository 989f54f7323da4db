"""Writes many rows with one SQL statement.

Django's `bulk_update` is so slow that it would hold SQLite's write lock for seconds.
"""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, cast

from django.db import connection
from django.db.models import Field, Model

# SQLite allows at most 32,766 parameters in one statement.
MAX_PARAMETERS = 30_000


def update_rows(model: type[Model], fields: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Set the fields of many rows.

    Each row is an id followed by a value for each field. Give a JSON field's value as text.
    """
    types = {
        _quote_column(model, name): _get_field(model, name).db_type(connection) for name in fields
    }
    # SQLite and PostgreSQL both name the columns of VALUES column1, column2 and so on.
    assignments = ", ".join(
        f"{column} = CAST(new.column{number} AS {db_type})"
        for number, (column, db_type) in enumerate(types.items(), 2)
    )
    table = model._meta.db_table
    _execute(f"UPDATE {table} SET {assignments} FROM ({{}}) AS new WHERE id = new.column1", rows)


def increment_rows(
    model: type[Model], keys: Sequence[str], counters: Sequence[str], rows: Iterable[Sequence[int]]
) -> None:
    """Add to the counters of many rows, and insert the rows that do not exist yet.

    Each row is the values of the unique keys followed by the amount to add to each counter.
    """
    table = model._meta.db_table
    key_columns = [_quote_column(model, name) for name in keys]
    counter_columns = [_quote_column(model, name) for name in counters]
    sums = ", ".join(f"{name} = {table}.{name} + excluded.{name}" for name in counter_columns)
    insert = f"INSERT INTO {table} ({', '.join(key_columns + counter_columns)}) {{}}"
    _execute(f"{insert} ON CONFLICT ({', '.join(key_columns)}) DO UPDATE SET {sums}", rows)


def _execute(statement: str, rows: Iterable[Sequence[Any]]) -> None:
    """Run the statement with a VALUES list of the rows in place of its `{}`."""
    if not (rows := list(rows)):
        return
    batch_size = MAX_PARAMETERS // len(rows[0])
    placeholders = f"({', '.join(['%s'] * len(rows[0]))})"
    with connection.cursor() as cursor:
        for start in range(0, len(rows), batch_size):
            batch = rows[start : start + batch_size]
            values = f"VALUES {', '.join([placeholders] * len(batch))}"
            cursor.execute(statement.format(values), list(chain.from_iterable(batch)))


def _get_field(model: type[Model], name: str) -> "Field[Any, Any]":
    return cast("Field[Any, Any]", model._meta.get_field(name))


def _quote_column(model: type[Model], name: str) -> str:
    return connection.ops.quote_name(str(_get_field(model, name).column))
