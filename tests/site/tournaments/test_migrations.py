"""Tournaments stored by the first release still work after the migrations."""

from contextlib import contextmanager

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from arena.games.models import Match
from arena.tournaments.services.pause import pause_tournament, resume_tournament
from arena.tournaments.services.settings import change_settings
from arena.tournaments.services.start import request_start
from tests.site.tournaments.helpers import (
    advance_and_reload,
    disqualify,
    get_entry,
    get_playing_matches,
    get_ranking,
    open_tournament,
    play_round,
    play_to_end,
    reveal_rounds,
    start_tournament,
)

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]
RELEASED_MIGRATION = ("tournaments", "0001_initial")


@contextmanager
def migrate_back_to_release():
    """Yield the release's `Tournament` model, and migrate forwards again afterwards."""
    executor = MigrationExecutor(connection)
    try:
        state = executor.migrate([RELEASED_MIGRATION])
        yield state.apps.get_model("tournaments", "Tournament")
    finally:
        executor = MigrationExecutor(connection)
        executor.migrate(executor.loader.graph.leaf_nodes())


def test_unfinished_tournaments_play_to_their_ends():
    upcoming, running = (
        open_tournament(name="Upcoming"),
        start_tournament(name="Running", format="swiss"),
    )
    paused = play_round(start_tournament(name="Paused"))
    pause_tournament(paused, paused.creator)
    show = reveal_rounds(play_to_end(start_tournament(8, name="Show", hold_back=True)))
    with migrate_back_to_release() as Released:
        # The release left a disqualified bot in the rounds that were held back.
        Released.objects.get(name="Show").entries.filter(seed=1).update(state="disqualified")
    request_start(upcoming, upcoming.creator)
    assert advance_and_reload(paused).state == "paused"
    resume_tournament(paused, paused.creator)
    assert [
        play_to_end(advance_and_reload(each)).state for each in (upcoming, running, paused)
    ] == ["finished"] * 3
    assert [match.fixture.seeds for match in get_playing_matches(show)] == [[4, 2]]
    assert get_ranking(reveal_rounds(play_to_end(show), 2))[0] == 2


def test_finished_tournaments_keep_their_ranks_and_their_matches_are_corrected():
    league = disqualify(play_to_end(start_tournament(3, name="League", format="round-robin")), 2)
    cup = play_to_end(start_tournament(2), lambda seeds: None)
    byes = play_to_end(start_tournament(3, name="Byes"))

    def matches():
        rows = Match.objects.order_by("pk", "participants__position")
        return list(rows.values_list("reason", "participants__rank"))

    corrected = matches()
    with migrate_back_to_release() as Released:
        assert {reason for reason, _ in matches()} == {""}
        assert [rank for _, rank in matches()] == [1, 2] * 3 + [1, 1] + [1, 2] * 2
        assert Released.objects.get(name="Byes").snapshot["standings"][0]["points"] == 2
        # The release let a withdrawn bot win.
        Released.objects.get(name="League").entries.filter(seed=1).update(state="withdrawn")
    assert matches() == corrected
    assert advance_and_reload(byes).progress.standings[0].points == 1
    assert get_ranking(advance_and_reload(cup)) == [1, 2]
    for change in ({"name": "Old"}, {"hold_back": True}, {"hold_back": False}):
        change_settings(league, league.creator, change)
        assert get_ranking(advance_and_reload(league)) == [1, 3, 2]
        assert get_entry(league, 1).rank == 1
