"""Queries that the scheduler repeats on every pass, compiled once."""

from collections.abc import Callable
from functools import cache
from typing import Any

from django.db import connection
from django.db.models import QuerySet


def prepared(build: Callable[[], QuerySet[Any, Any]]) -> Callable[[], set[int]]:
    """For a query of one column of ids that depends on nothing but the database.

    The ORM takes many times longer to build such a query than the database takes to answer it.
    """

    @cache
    def compiled() -> tuple[str, Any]:
        return build().query.sql_with_params()

    def run() -> set[int]:
        with connection.cursor() as cursor:
            cursor.execute(*compiled())
            return {pk for (pk,) in cursor.fetchall()}

    return run
