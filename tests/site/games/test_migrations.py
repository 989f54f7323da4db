"""Matches that the first release stored keep their meaning."""

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from arena.games.models import Match
from tests.site import factories

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_match_keeps_the_user_whose_share_it_uses():
    user, bots = factories.make_user(), [factories.make_bot("first"), factories.make_bot("second")]
    *_, orphan = (factories.make_match(*bots, account_user_id=pk) for pk in (user.pk, None, None))
    try:
        state = MigrationExecutor(connection).migrate([("games", "0003_match_reason")])
        old_matches = state.apps.get_model("games", "Match").objects.order_by("pk")
        assert [match.payer for match in old_matches] == [f"user:{user.pk}", "house", "house"]
        # An operator may have deleted the user's row.
        old_matches.filter(pk=orphan.pk).update(payer=f"user:{user.pk + 1}")
    finally:
        executor = MigrationExecutor(connection)
        executor.migrate(executor.loader.graph.leaf_nodes())
    assert [match.account_user for match in Match.objects.order_by("pk")] == [user, None, None]
