"""No tournament waits for an organiser whose account has been deleted."""

from datetime import timedelta

import pytest
from django.utils import timezone

from arena.accounts.deletion import delete_account
from arena.accounts.signals import delete_account_data
from arena.tournaments.services.organisers import add_organiser
from arena.tournaments.services.pause import pause_tournament
from tests.site.tournaments.helpers import (
    advance_and_reload,
    get_audit_log,
    get_user,
    open_tournament,
    play_to_end,
    start_tournament,
)


def test_a_paused_tournament_with_held_back_results_plays_to_its_end():
    tournament = start_tournament(hold_back=True)
    pause_tournament(tournament, tournament.creator)
    delete_account(tournament.creator)
    assert play_to_end(advance_and_reload(tournament)).state == "finished"
    assert "resumed the tournament" in get_audit_log(tournament)


def test_a_tournament_that_nobody_can_start_is_cancelled_and_its_entrants_are_notified():
    tournament = open_tournament()
    delete_account(tournament.creator)
    assert advance_and_reload(tournament).state == "cancelled"
    assert "last organiser was deleted" in get_user("pupil1").notices.latest("pk").text


def test_a_tournament_with_a_start_time_stays_open_and_stops_holding_back():
    tournament = open_tournament(starts_at=timezone.now() + timedelta(hours=1), hold_back=True)
    delete_account(tournament.creator)
    tournament = advance_and_reload(tournament)
    assert (tournament.state, tournament.hold_back) == ("open", False)


def test_nothing_changes_until_the_last_organiser_is_deleted():
    tournament, deputy = open_tournament(), get_user("deputy")
    add_organiser(tournament, tournament.creator, "deputy")
    delete_account(tournament.creator)
    assert advance_and_reload(tournament).state == "open"
    delete_account(deputy)
    assert advance_and_reload(tournament).state == "cancelled"


def test_tournaments_are_handled_before_private_data_and_in_the_same_transaction():
    tournament, states = open_tournament(), []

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
    assert (states, advance_and_reload(tournament).state) == (["cancelled"], "open")
