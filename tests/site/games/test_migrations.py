"""Matches and venues that the first release stored keep their meaning."""

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from arena.games.models import Match, Venue
from tests.site import factories

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_match_keeps_its_user_and_a_venue_keeps_its_organisers():
    user, bots = factories.make_user(), [factories.make_bot("first"), factories.make_bot("second")]
    *_, orphan = (factories.make_match(*bots, account_user_id=pk) for pk in (user.pk, None, None))
    orphan.venue.organisers.add(user)
    try:
        state = MigrationExecutor(connection).migrate([("games", "0003_match_reason")])
        old_matches = state.apps.get_model("games", "Match").objects.order_by("pk")
        assert [match.payer for match in old_matches] == [f"user:{user.pk}", "house", "house"]
        old_venue = state.apps.get_model("games", "Venue").objects.get(pk=orphan.venue_id)
        assert [host.pk for host in old_venue.hosts.all()] == [user.pk]
        # An operator may have deleted the user's row.
        old_matches.filter(pk=orphan.pk).update(payer=f"user:{user.pk + 1}")
    finally:
        executor = MigrationExecutor(connection)
        executor.migrate(executor.loader.graph.leaf_nodes())
    assert [match.account_user for match in Match.objects.order_by("pk")] == [user, None, None]
    assert list(Venue.objects.get(pk=orphan.venue_id).organisers.all()) == [user]
