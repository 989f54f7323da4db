"""Held-back results and private tournaments appear on no page and in no API response."""

import re

import pytest
from django.test import Client

from arena.accounts.models import Notice
from arena.common.exceptions import UserError
from arena.games.models import Match
from arena.tournaments.services.invitations import get_invitation_path, renew_invitation
from arena.tournaments.services.play_again import play_match_again
from arena.tournaments.services.reveal import reveal_next_round
from arena.tournaments.services.settings import change_settings
from arena.tournaments.views.polling import page_cache
from tests.site.tournaments.helpers import (
    advance_and_reload,
    get_entry,
    get_playing_matches,
    get_user,
    open_tournament,
    play_round,
    play_to_end,
    start_tournament,
)

PAGES = ["", "bracket/", "standings/", "cross-table/", "entrants/", "entrants/bot1/", "record/"]
PAGES += ["matches/?round=2", "matches/?round=3", "screen/", "standings.csv"]
API = [
    "",
    "standings/",
    "fixtures/",
    "fixtures/?round=3",
    "fixtures/?bot=bot1",
    "entries/",
    "record/",
]
ALL_URLS = [
    *(f"/tournaments/cup/{page}" for page in PAGES),
    *(f"/api/v1/tournaments/cup/{part}" for part in API),
    *("/", "/tournaments/", "/bots/bot1/", "/matches/", "/api/v1/matches/", "/api/v1/bots/bot1/"),
]
# CSRF tokens and relative times differ from one request to the next.
VOLATILE = re.compile(r"[A-Za-z0-9]{64}|<time [^>]*title=[^>]*>[^<]*</time>")


def get_signed_in_client(name):
    client = Client()
    client.force_login(get_user(name))
    return client


def get_all_pages(client):
    page_cache.clear()
    responses = {url: client.get(url) for url in ALL_URLS}
    seen = {
        url: (a.status_code, VOLATILE.sub("", a.getvalue().decode()))
        for url, a in responses.items()
    }
    return seen | {"notices": Notice.objects.count()}


@pytest.mark.parametrize(
    "options",
    [
        pytest.param({"format": "double-elimination"}, marks=pytest.mark.slow),
        {"format": "swiss", "rounds": 3, "top": 2},
    ],
    ids=str,
)
def test_nothing_that_an_entrant_sees_changes_while_held_back_rounds_are_played(options):
    tournament = start_tournament(4, hold_back=True, **options)
    tournament = play_round(tournament)
    reveal_next_round(tournament, tournament.creator)
    client = get_signed_in_client("pupil1")
    before = get_all_pages(client)
    tournament = play_to_end(tournament, lambda seeds: seeds[-1])
    assert tournament.completed_rounds >= 4
    assert get_all_pages(client) == before
    for match in Match.objects.filter(fixture__round__gt=1):
        for url in (f"/matches/{match.pk}/", f"/api/v1/matches/{match.pk}/games/1/0/replay/"):
            assert client.get(url).status_code == 404
    assert client.get("/api/v1/tournaments/cup/fixtures/?everything=true").status_code == 403

    reveal_next_round(tournament, tournament.creator)
    after = get_all_pages(client)
    assert all(after[url] != before[url] for url in ["/tournaments/cup/", "/api/v1/matches/"])


def test_the_full_screen_hides_held_back_results_from_a_signed_in_organiser():
    tournament = play_to_end(start_tournament(hold_back=True))
    teacher = get_signed_in_client("teacher")
    assert "side won" not in teacher.get("/tournaments/cup/screen/").text
    assert "side won" not in teacher.get("/tournaments/cup/").text
    assert "side won" in teacher.get("/tournaments/cup/manage/matches/?round=2").text
    assert tournament.state == "running"


def test_rounds_are_revealed_one_by_one_and_the_last_ends_the_tournament(client):
    tournament = start_tournament(hold_back=True)
    with pytest.raises(UserError, match="until all its matches have ended"):
        reveal_next_round(tournament, tournament.creator)
    tournament = play_to_end(tournament)
    for _ in range(2):
        reveal_next_round(tournament, tournament.creator, round=1)
    assert tournament.revealed == 1
    assert tournament.progress.played_matches == 2
    assert get_entry(tournament, 1).rank is None
    assert len(client.get("/api/v1/matches/").json()["results"]) == 2
    reveal_next_round(tournament, tournament.creator)
    assert (tournament.state, get_entry(tournament, 1).rank) == ("finished", 1)


def test_holding_back_can_begin_and_end_during_play():
    tournament = play_round(start_tournament())
    change_settings(tournament, tournament.creator, {"hold_back": True})
    tournament = play_to_end(tournament)
    assert (tournament.state, tournament.progress.played_matches) == ("running", 2)
    change_settings(tournament, tournament.creator, {"hold_back": False})
    assert tournament.state == "finished"
    assert not Match.objects.filter(held_back=True).exists()


def test_the_audit_log_hides_details_of_a_held_back_match_until_it_is_revealed(client):
    tournament = play_to_end(start_tournament(hold_back=True))
    play_match_again(tournament, tournament.creator, "upper-2-1", "bot2 lost its network.")
    tournament = play_to_end(advance_and_reload(tournament))
    page = client.get("/tournaments/cup/record/").text
    assert "acted on a held-back match" in page
    assert "bot2" not in page
    change_settings(tournament, tournament.creator, {"hold_back": False})
    assert "bot2 lost its network." in client.get("/tournaments/cup/record/").text


def test_a_private_tournament_shows_nowhere_until_the_invitation_is_accepted():
    tournament = start_tournament(name="Secret Cup", public=False)
    match = get_playing_matches(tournament)[0]
    tournament = play_to_end(tournament)
    urls = [url.replace("/cup/", f"/{tournament.slug}/") for url in ALL_URLS]
    urls += [f"/matches/{match.pk}/", f"{urls[0]}?revision={tournament.revision}"]
    stranger = get_signed_in_client("stranger")
    for client in (Client(), stranger):
        for url in urls:
            response = client.get(url)
            assert "Secret Cup" not in response.getvalue().decode(), url
            assert response.status_code == 404 or tournament.slug not in url
    stranger.post(get_invitation_path(tournament))
    assert {stranger.get(url, follow=True).status_code for url in urls} == {200, 204}


def test_entry_by_invitation_needs_the_current_link():
    tournament = open_tournament(0, open_entry=False)
    old = get_invitation_path(tournament)
    renew_invitation(tournament, tournament.creator)
    guest = get_signed_in_client("guest")
    assert guest.post(old).status_code == 404
    assert "You need an invitation to enter" in guest.get("/tournaments/cup/enter/").text
    assert "Upload and enter" in guest.post(get_invitation_path(tournament), follow=True).text
