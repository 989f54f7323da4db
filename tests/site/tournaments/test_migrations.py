"""Tournaments that the first release stored carry on."""

from contextlib import contextmanager

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from arena.games.models import Match
from arena.tournaments import directing, organising
from tests.site.tournaments.events import (
    disqualify,
    entry,
    moved_on,
    opened,
    play_out,
    play_round,
    playing,
    ranking,
    revealed,
    started,
)

pytestmark = pytest.mark.django_db(transaction=True)
RELEASED = ("tournaments", "0001_initial")


@contextmanager
def as_released():
    """Gives the release's model of a tournament, and migrates forwards again afterwards."""
    executor = MigrationExecutor(connection)
    try:
        state = executor.migrate([RELEASED])
        yield state.apps.get_model("tournaments", "Tournament")
    finally:
        executor = MigrationExecutor(connection)
        executor.migrate(executor.loader.graph.leaf_nodes())


def test_unfinished_tournaments_play_to_their_ends():
    ahead, running = opened(name="Ahead"), started(name="Running", format="swiss")
    paused = play_round(started(name="Paused"))
    directing.pause(paused, paused.creator)
    show = revealed(play_out(started(8, name="Show", hold_back=True)))
    with as_released() as Released:
        # The release left a disqualified bot in the rounds that were held back.
        Released.objects.get(name="Show").entries.filter(seed=1).update(state="disqualified")
    directing.start(ahead, ahead.creator)
    assert moved_on(paused).state == "paused"
    directing.resume(paused, paused.creator)
    assert [play_out(moved_on(each)).state for each in (ahead, running, paused)] == ["finished"] * 3
    assert [match.fixture.seeds for match in playing(show)] == [[4, 2]]
    assert ranking(revealed(play_out(show), 2))[0] == 2


def test_finished_tournaments_keep_their_ranks_and_their_matches_are_corrected():
    league = disqualify(play_out(started(3, name="League", format="round-robin")), 2)
    cup = play_out(started(2), lambda seeds: None)
    byes = play_out(started(3, name="Byes"))

    def matches():
        rows = Match.objects.order_by("pk", "participants__position")
        return list(rows.values_list("reason", "participants__rank"))

    corrected = matches()
    with as_released() as Released:
        assert {reason for reason, _ in matches()} == {""}
        assert [rank for _, rank in matches()] == [1, 2] * 3 + [1, 1] + [1, 2] * 2
        assert Released.objects.get(name="Byes").snapshot["standings"][0]["points"] == 2
        # The release let a withdrawn bot win.
        Released.objects.get(name="League").entries.filter(seed=1).update(state="withdrawn")
    assert matches() == corrected
    assert moved_on(byes).progress.standings[0].points == 1
    assert ranking(moved_on(cup)) == [1, 2]
    for change in ({"name": "Old"}, {"hold_back": True}, {"hold_back": False}):
        organising.change(league, league.creator, change)
        assert (ranking(moved_on(league)), entry(league, 1).rank) == ([1, 3, 2], 1)
