"""Practice for a gauntlet: on other deals, in private, and within bounds."""

import pytest

from arena.games.models import Match
from arena.jobs.models import Job
from arena.tournaments.models import PracticeMatch
from arena.tournaments.services import practice
from arena.tournaments.services.cancellation import cancel_tournament
from arena.tournaments.services.deletion import delete_tournament
from arena.tournaments.services.settings import change_settings
from arena.tournaments.services.start import request_start
from arena.tournaments.services.withdrawals import withdraw_entry
from arena.tournaments.tasks import advance_tournaments
from tests.site import factories
from tests.site.tournaments.helpers import (
    advance_and_reload,
    finish_checks,
    get_entry,
    get_user,
    open_gauntlet,
    play_gauntlet,
)

PAGE = "/tournaments/cup/entrants/bot1/"
API = "/api/v1/tournaments/cup/entries/bot1/practice/"


def get_practising():
    playing = PracticeMatch.objects.filter(match__state="playing").order_by("pk")
    return [str(row.version) for row in playing]


def upload(tournament, number):
    factories.make_version(get_entry(tournament, number).bot)
    return finish_checks(tournament)


def test_each_version_practises_on_the_same_deals_which_are_not_the_marked_ones(client):
    tournament = play_gauntlet(open_gauntlet(1), bot1=factories.reckless_strategy)
    tournament = play_gauntlet(upload(tournament, 1))
    client.force_login(get_user("pupil1"))
    results = client.get(API).json()["results"]
    assert [(each["version"], each["score"]["win_share"]) for each in results] == [(2, 0.5), (1, 0)]
    assert "50.0%" in client.get(PAGE).text
    (seed,) = {client.get(f"/api/v1/matches/{r['matches'][0]}/").json()["seed"] for r in results}
    request_start(tournament, tournament.creator)
    advance_tournaments()
    assert Match.objects.get(kind="tournament").seed != seed != tournament.secret_seed


def test_only_owners_and_organisers_see_it(client):
    play_gauntlet(open_gauntlet())
    match = PracticeMatch.objects.get(entry__bot__name="bot1").match
    client.force_login(get_user("pupil2"))
    assert "50.0%" not in client.get(PAGE).text
    assert client.get(API).status_code == client.get(PAGE + "practice/").status_code == 403
    assert client.get(match.get_absolute_url()).status_code == 404
    client.force_login(get_user("teacher"))
    page = client.get(PAGE).text
    assert "50.0%" in page and match.get_absolute_url() not in page
    assert client.get("/tournaments/cup/manage/practice/").text.count("50.0%") == 2


def test_the_owner_is_shown_faults_and_led_to_the_games(client):
    play_gauntlet(open_gauntlet(1), bot1=factories.crashing_strategy)
    client.force_login(get_user("pupil1"))
    page = client.get(PAGE).text
    assert "2 faults" in page and Match.objects.get().get_absolute_url() in page


def test_the_page_polls_only_while_a_result_is_due(client):
    tournament = open_gauntlet(1)
    client.force_login(get_user("pupil1"))
    for _ in ("queued", "playing"):
        assert "hx-get" in client.get(PAGE + "practice/").text
        advance_tournaments()
    play_gauntlet(tournament)
    assert "hx-get" not in client.get(PAGE + "practice/").text


def test_it_uses_the_entrants_own_share_and_few_boards(settings):
    settings.SPAR_PRACTICE_BOARDS = 3
    advance_and_reload(open_gauntlet(1, boards=50))
    assert Job.objects.get(kind="play").account == f"other/challenges/user:{get_user('pupil1').pk}"
    assert Match.objects.get().boards == 3


def test_an_operator_can_turn_it_off(settings, teacher):
    settings.SPAR_PRACTICE_BOARDS = 0
    advance_and_reload(open_gauntlet(1))
    assert not Match.objects.exists() and 'id="practice"' not in teacher.get(PAGE).text


def test_a_new_upload_replaces_unfinished_practice_and_goes_to_the_back(monkeypatch):
    monkeypatch.setattr(practice, "ENTRIES_AT_ONCE", 2)
    tournament = advance_and_reload(open_gauntlet(3))
    assert get_practising() == ["bot1 v1", "bot2 v1"]
    tournament = advance_and_reload(upload(tournament, 1))
    assert get_practising() == ["bot2 v1", "bot3 v1"]
    play_gauntlet(tournament)
    assert PracticeMatch.objects.filter(boards__isnull=False).count() == 3


def test_it_is_played_again_when_the_opponents_change():
    tournament = play_gauntlet(open_gauntlet(1))
    factories.make_bot("house:wild")
    change_settings(tournament, tournament.creator, {"opponents": ["house:wild", "house:steady"]})
    advance_tournaments()
    assert get_practising() == ["bot1 v1"] * 2


@pytest.mark.parametrize("action", [request_start, cancel_tournament, delete_tournament, None])
def test_it_stops_when_it_is_no_longer_needed(action):
    tournament = advance_and_reload(open_gauntlet(1))
    match = Match.objects.get()
    if action:
        action(tournament, tournament.creator)
    else:
        withdraw_entry(get_entry(tournament, 1), tournament.creator)
    advance_tournaments()
    assert Match.objects.get(pk=match.pk).state == "cancelled" and not get_practising()
