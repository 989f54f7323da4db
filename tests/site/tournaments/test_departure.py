"""No tournament waits for an organiser whose account is gone."""

from datetime import timedelta

import pytest
from django.utils import timezone

from arena.accounts.departure import delete_account
from arena.accounts.signals import delete_account_data
from arena.tournaments import directing, organising
from tests.site.tournaments.events import moved_on, opened, person, play_out, record, started


def test_one_that_is_paused_and_held_back_plays_on_to_its_podium():
    tournament = started(hold_back=True)
    directing.pause(tournament, tournament.creator)
    delete_account(tournament.creator)
    assert play_out(moved_on(tournament)).state == "finished"
    assert "resumed the tournament" in record(tournament)


def test_one_that_nobody_can_start_is_cancelled_and_its_entrants_are_told():
    tournament = opened()
    delete_account(tournament.creator)
    assert moved_on(tournament).state == "cancelled"
    assert "last organiser has left" in person("pupil1").notices.latest("pk").text


def test_one_with_a_time_to_start_goes_ahead():
    tournament = opened(starts_at=timezone.now() + timedelta(hours=1), hold_back=True)
    delete_account(tournament.creator)
    tournament = moved_on(tournament)
    assert (tournament.state, tournament.hold_back) == ("open", False)


def test_nothing_changes_until_the_last_organiser_goes():
    tournament, deputy = opened(), person("deputy")
    organising.add_organiser(tournament, tournament.creator, "deputy")
    delete_account(tournament.creator)
    assert moved_on(tournament).state == "open"
    delete_account(deputy)
    assert moved_on(tournament).state == "cancelled"


def test_tournaments_are_handled_before_private_data_and_in_the_same_transaction():
    tournament, states = opened(), []

    def fail(**kwargs):
        tournament.refresh_from_db()
        states.append(tournament.state)
        raise RuntimeError

    delete_account_data.connect(fail)
    try:
        with pytest.raises(RuntimeError):
            delete_account(tournament.creator)
    finally:
        delete_account_data.disconnect(fail)
    assert (states, moved_on(tournament).state) == (["cancelled"], "open")
