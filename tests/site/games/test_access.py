"""Who may see a match, and its seed, replays, notes and logs."""

import pytest

from arena.games import lifecycle
from arena.games.models import Match, Venue
from matches.protocol import rebuild_requests
from matches.replay import decode, verify
from tests.site.factories import (
    crashing_strategy,
    make_bot,
    make_match,
    make_user,
    play_match,
    sensible_strategy,
)
from tests.site.games.helpers import make_played_match

pytestmark = pytest.mark.django_db


def test_only_a_bots_owners_get_its_notes_and_logs_not_even_an_operator(client):
    played = make_played_match()
    urls = [
        played.game_url,
        f"{played.game_url}story/",
        f"{played.game_api_url}replay/",
        played.game_api_url,
    ]
    urls += [f"{played.game_api_url}seats/{seat}/log/" for seat in range(4)]
    operator = make_user("root", is_superuser=True, is_staff=True)
    for user, own_name in (None, ""), (operator, ""), (played.ada, "ada"), (played.bob, "bob"):
        if user:
            client.force_login(user)
        served = "".join(client.get(url).text for url in urls)
        for owner in "ada", "bob":
            assert (f"note of {owner}" in served) == (owner == own_name)
            assert (f"log of {owner}" in served) == (owner == own_name)
    for purpose in "embed", "preview":
        payload = client.get(f"{played.game_url}story/?for={purpose}")
        others = [client.get(url) for url in payload.json()["elsewhere"].values()]
        assert not any("of bob" in each.text for each in [payload, *others])


def test_everyone_sees_the_kind_of_a_fault_but_only_the_owner_sees_its_details(client):
    owner = make_user()
    bots = make_bot("broken", owner), make_bot("working")
    match = play_match(make_match(*bots), strategies=[crashing_strategy, sensible_strategy])
    game = f"/matches/{match.pk}/games/1/0/"
    for url in f"{game}story/", f"/api/v1{game}replay/":
        client.logout()
        assert "The bot crashed when asked to bid." in client.get(url).text
        assert "test's bot" not in client.get(url).text
        client.force_login(owner)
        assert "test's bot" in client.get(url).text


def test_an_owner_downloads_a_valid_replay_and_the_exact_requests_of_their_seat(client):
    played = make_played_match()
    assert client.get(f"{played.game_api_url}seats/0/requests/").status_code == 401
    client.force_login(played.ada)
    download = client.get(f"{played.game_api_url}replay/")
    name = f"match-{played.match.pk}-board-1-table-0.json"
    assert download["Content-Disposition"] == f'attachment; filename="{name}"'
    verify(decode(download.content))

    stored = played.match.games.get(table=0).read_replay()
    lines = client.get(f"{played.game_api_url}seats/2/requests/", headers={"Accept": "text/plain"})
    assert lines.content == b"".join(rebuild_requests(stored, 2))
    assert client.get(f"{played.game_api_url}seats/0/log/").text == "log of ada ø\n"
    statuses = [
        client.get(f"{played.game_api_url}seats/{seat}/requests/").status_code for seat in (1, 4)
    ]
    assert statuses == [403, 404]


def test_no_seed_replay_or_log_is_served_before_the_match_is_over(client):
    played = make_played_match(finish=False)
    client.force_login(played.ada)
    closed = [
        f"{played.game_api_url}{end}/" for end in ("replay", "seats/0/log", "seats/0/requests")
    ]
    closed += [f"{played.game_url}story/", f"{played.game_url}story/?for=preview"]
    assert {client.get(url).status_code for url in closed} == {409}
    match = played.match.get_absolute_url()
    shown = [
        match,
        f"/api/v1{match}",
        "/api/v1/matches/",
        played.game_url,
        f"{played.game_url}embed/",
        played.game_api_url,
    ]
    assert not any(played.match.seed in client.get(url).text for url in shown)
    assert played.match.seed_hash in client.get(match).text
    assert "available when it is over" in client.get(played.game_url).text

    lifecycle.finish_match(played.match)
    assert {client.get(url).status_code for url in closed} == {200}
    assert played.match.seed in client.get(match).text
    assert client.get(f"/api/v1{match}").json()["seed"] == played.match.seed


@pytest.mark.parametrize("hidden", ["private", "held back", "challenge"])
def test_a_stranger_finds_a_hidden_match_on_no_page(client, hidden):
    venue = Venue.objects.create(name="Secret cup", url="/", public=hidden == "held back")
    played = make_played_match(
        venue=None if hidden == "challenge" else venue, held_back=hidden == "held back"
    )
    venue.organisers.add(played.ada)
    match = played.match.get_absolute_url()
    details = [
        match,
        f"/api/v1{match}",
        f"/api/v1{match}games/",
        played.game_api_url,
        f"{played.game_api_url}replay/",
        played.game_url,
    ]
    details += [
        f"{played.game_url}embed/",
        f"{played.game_url}story/",
        f"{played.game_url}story/?for=preview",
    ]
    lists = ["/matches/", "/api/v1/matches/?bot=wild", "/bots/wild/"]

    client.force_login(played.ada)
    assert {client.get(url).status_code for url in details} == {200}
    assert all(match in client.get(url).text for url in lists)
    client.force_login(make_user("stranger"))
    assert {client.get(url).status_code for url in details} == {404}
    assert not any(match in client.get(url).text for url in [*lists, "/"])


def test_an_expired_replay_says_so_and_the_result_stays(client):
    played = make_played_match()
    assert client.get(f"{played.game_url}story/?for=preview").status_code == 200
    Match.objects.update(replays_expired=True, logs_expired=True)
    client.force_login(played.ada)
    for url in (
        f"{played.game_api_url}replay/",
        f"{played.game_api_url}seats/0/log/",
        f"{played.game_url}story/?for=preview",
    ):
        response = client.get(url)
        assert response.status_code == 410
        assert "has expired" in response.json()["detail"]
    assert "This replay has expired" in client.get(played.game_url).text
    page = client.get(played.match.get_absolute_url()).text
    assert "steady won by 2 games to 0." in page
    assert played.game_url not in page


def test_a_lost_log_does_not_hide_the_game_and_a_damaged_replay_says_so(client):
    played = make_played_match()
    first, second = played.match.games.all()
    first.log_file.storage.delete(first.log_file.name)
    with second.replay_file.open("wb") as file:
        file.write(b"\x1f\x8b")
    client.force_login(played.ada)
    assert client.get(f"{played.game_url}story/").json()["logs"] == []
    response = client.get(f"{second.get_absolute_url()}story/")
    assert response.status_code == 410
    assert "missing or damaged" in response.json()["detail"]
