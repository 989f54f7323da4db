"""Withdrawing, disqualifying and retiring a bot."""

import pytest

from arena.accounts.models import Notice
from arena.common.exceptions import UserError
from arena.tournaments.services import rounds
from arena.tournaments.services.entries import enter_bot
from arena.tournaments.services.settings import change_settings
from arena.tournaments.services.withdrawals import disqualify_entry, withdraw_entry
from tests.site.tournaments.helpers import (
    advance_and_reload,
    get_entry,
    get_playing_matches,
    get_ranking,
    get_user,
    open_tournament,
    play_match,
    play_to_end,
    start_tournament,
)


def test_a_withdrawal_in_mid_match_gives_the_opponent_a_walkover():
    tournament = start_tournament(format="double-elimination")
    match = get_playing_matches(tournament)[0]
    withdraw_entry(get_entry(tournament, 1), get_user("pupil1"))
    match.refresh_from_db()
    assert match.state == "cancelled"
    assert get_ranking(play_to_end(advance_and_reload(tournament))) == [2, 3, 4, 1]


def test_retiring_a_bot_withdraws_it():
    tournament = start_tournament(2)
    get_user("pupil1").bots.update(retired=True)
    tournament = advance_and_reload(tournament)
    assert (tournament.state, get_ranking(tournament)) == ("finished", [2, 1])


def test_a_winner_who_is_disqualified_afterwards_loses_the_title():
    tournament = play_to_end(start_tournament(3, format="round-robin"))
    with pytest.raises(UserError, match="Give a reason"):
        disqualify_entry(get_entry(tournament, 1), tournament.creator, "")
    disqualify_entry(get_entry(tournament, 1), tournament.creator, "Copied.")
    assert [get_entry(tournament, number).rank for number in (1, 2, 3)] == [None, 1, 2]
    assert Notice.objects.filter(user=get_user("pupil1"), text__contains="Copied.").exists()


def test_holding_back_after_a_withdrawal_keeps_the_bots_published_win(monkeypatch):
    tournament = start_tournament(format="swiss")
    match = play_match(get_playing_matches(tournament)[0])
    withdraw_entry(get_entry(tournament, min(match.fixture.seeds)), tournament.creator)
    with monkeypatch.context() as crash:
        crash.setattr(rounds, "update_tournament", lambda tournament: None)
        change_settings(tournament, tournament.creator, {"hold_back": True})
    advance_and_reload(tournament)
    assert tournament.fixtures.filter(match=match, match__state="finished").exists()


def test_a_match_that_ended_just_before_a_withdrawal_counts():
    tournament = start_tournament(3, format="round-robin")
    match = next(match for match in get_playing_matches(tournament) if 1 in match.fixture.seeds)
    play_match(match)
    withdraw_entry(get_entry(tournament, 1), get_user("pupil1"))
    assert tournament.fixtures.get(match=match).result["ranks"] == [1, 2]


def test_a_disqualified_bot_cannot_come_back():
    tournament = open_tournament(1)
    with pytest.raises(UserError, match="Only an organiser"):
        disqualify_entry(get_entry(tournament, 1), get_user("pupil1"), "Why not")
    disqualify_entry(get_entry(tournament, 1), tournament.creator, "Rude name.")
    with pytest.raises(UserError, match="already been disqualified"):
        enter_bot(tournament, get_user("pupil1"), get_entry(tournament, 1).bot)
