"""Ladders and tournaments ask for many bots' checks in one transaction, each in its own order.

On PostgreSQL they would deadlock if that kept others from those bots. SQLite has one writer at a
time, so there the other party acts afterwards.
"""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction

from arena.bots.checks import ensure_check
from matches.clock import Clock
from spades import Rules
from tests.site import factories

pytestmark = pytest.mark.django_db(transaction=True)


def while_holding(hold, act):
    def impatiently():
        try:
            connection.cursor().execute("SET lock_timeout = '2s'")
            return act()
        finally:
            connection.close()

    with transaction.atomic(), ThreadPoolExecutor() as other:
        hold()
        if connection.vendor == "postgresql":
            return other.submit(impatiently).result()
    return act()


def test_ordering_a_check_does_not_keep_the_bot_out_of_new_matches():
    first, second = factories.make_bot("first"), factories.make_bot("second")
    match = while_holding(
        lambda: ensure_check(first.live_version, factories.ONE_ROUND, Clock()),
        lambda: factories.make_match(first, second),
    )
    assert match.participants.count() == 2


def test_asking_for_a_check_that_exists_keeps_nobody_waiting():
    version = factories.make_bot("first").live_version

    def ask():
        return ensure_check(version, Rules(), Clock())

    assert while_holding(ask, ask) == version.checks.get()
