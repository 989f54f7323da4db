"""Pausing, cancelling, retrying failed jobs and playing a match again."""

import pytest

from arena.common.exceptions import UserError
from arena.jobs import queue
from arena.jobs.models import Job
from arena.tournaments.presentation.dashboard import build_dashboard
from arena.tournaments.services.cancellation import cancel_tournament
from arena.tournaments.services.organisers import add_organiser
from arena.tournaments.services.pause import pause_tournament, resume_tournament
from arena.tournaments.services.play_again import play_match_again
from tests.site.tournaments.helpers import (
    advance_and_reload,
    get_audit_log,
    get_entry,
    get_playing_matches,
    get_ranking,
    get_user,
    play_match,
    play_round,
    play_to_end,
    start_tournament,
)


def test_a_failed_job_makes_no_bot_lose_and_the_organiser_can_retry_it(client):
    tournament = start_tournament(2)
    Job.objects.update(state=Job.State.FAILED, failures=5)
    assert advance_and_reload(tournament).state == "running"
    client.force_login(tournament.creator)
    assert "1 job that failed several times" in client.get("/tournaments/cup/manage/").text
    client.post("/tournaments/cup/manage/retry/")
    assert queue.get_claimable_jobs().count() == 1
    assert build_dashboard(tournament).failed_job_count == 0


def test_a_pause_stops_the_jobs_and_the_draw():
    tournament = start_tournament()
    first, second = get_playing_matches(tournament)
    pause_tournament(tournament, tournament.creator)
    assert not queue.get_claimable_jobs().exists()
    play_match(first)
    play_match(second)
    tournament = advance_and_reload(tournament)
    assert (tournament.progress.played_matches, get_playing_matches(tournament)) == (2, [])
    resume_tournament(tournament, tournament.creator)
    assert play_to_end(advance_and_reload(tournament)).state == "finished"


def test_cancelling_empties_the_queue_and_names_no_winner():
    tournament = play_round(start_tournament())
    cancel_tournament(tournament, tournament.creator, "Fire drill.")
    tournament = advance_and_reload(tournament)
    assert (tournament.state, Job.objects.count()) == ("cancelled", 0)
    assert not tournament.entries.exclude(rank=None).exists()
    with pytest.raises(UserError, match="has been cancelled, so you cannot resume it"):
        resume_tournament(tournament, tournament.creator)


def test_a_match_is_played_again_on_new_deals_until_something_depends_on_it():
    tournament = start_tournament()
    first = play_match(get_playing_matches(tournament)[0], max)
    key = first.fixture.key
    play_match_again(advance_and_reload(tournament), tournament.creator, key, "Power cut.")
    tournament = advance_and_reload(tournament)
    again = tournament.fixtures.get(key=key).match
    first.refresh_from_db()
    assert (first.state, again.state, tournament.progress.played_matches) == ("void", "playing", 0)
    assert again.seed != first.seed
    assert (
        f"voided match {first.pk} (bot1 v bot4) and ordered it to be played again"
        in get_audit_log(tournament)
    )
    tournament = play_round(tournament)
    with pytest.raises(UserError, match="later matches were drawn"):
        play_match_again(tournament, tournament.creator, key, "Once more.")


def test_playing_the_final_again_opens_a_finished_tournament():
    tournament = play_to_end(start_tournament(2))
    play_match_again(tournament, tournament.creator, "upper-1-1", "Wrong clock.")
    assert (tournament.state, get_entry(tournament, 1).rank) == ("running", None)
    assert get_ranking(play_to_end(advance_and_reload(tournament), max)) == [2, 1]


def test_an_added_organiser_can_act_until_removed_and_is_named_in_the_audit_log(client):
    tournament = start_tournament()
    add_organiser(tournament, tournament.creator, get_user("deputy").username.upper())
    client.force_login(get_user("deputy"))
    client.post("/tournaments/cup/manage/pause/")
    client.post("/tournaments/cup/manage/remove-organiser/", {"username": "deputy"})
    assert client.post("/tournaments/cup/manage/resume/").status_code == 403
    client.logout()
    page = client.get("/tournaments/cup/record/").text
    assert "<strong>deputy</strong> paused the tournament." in page
