"""Ladders and tournaments ask for many bots' checks in one transaction, each in its own order.

On PostgreSQL they would deadlock if that locked other transactions out of those bots. SQLite has
one writer at a time, so there the second transaction simply runs afterwards.
"""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction

from arena.bots.checks import ensure_check
from matches.clock import Clock
from spades import Rules
from tests.site import factories

pytestmark = pytest.mark.django_db(transaction=True)


def run_concurrently(first, second):
    """Call `second` while the transaction that called `first` is open, and return its result."""

    def run_with_lock_timeout():
        try:
            connection.cursor().execute("SET lock_timeout = '2s'")
            return second()
        finally:
            connection.close()

    with transaction.atomic(), ThreadPoolExecutor() as pool:
        first()
        if connection.vendor == "postgresql":
            return pool.submit(run_with_lock_timeout).result()
    return second()


def test_queueing_a_check_does_not_block_new_matches_of_the_bot():
    first, second = factories.make_bot("first"), factories.make_bot("second")
    match = run_concurrently(
        lambda: ensure_check(first.live_version, factories.ONE_ROUND, Clock()),
        lambda: factories.make_match(first, second),
    )
    assert match.participants.count() == 2


def test_asking_for_an_existing_check_takes_no_lock():
    version = factories.make_bot("first").live_version

    def ask():
        return ensure_check(version, Rules(), Clock())

    assert run_concurrently(ask, ask) == version.checks.get()
