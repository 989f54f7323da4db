"""Who gets what of a match."""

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


def test_notes_and_logs_go_to_their_bots_owners_and_not_even_to_an_operator(client):
    it = make_played_match()
    urls = [it.page, f"{it.page}story/", f"{it.api}replay/", it.api]
    urls += [f"{it.api}seats/{seat}/log/" for seat in range(4)]
    operator = make_user("root", is_superuser=True, is_staff=True)
    for reader, sees in (None, ""), (operator, ""), (it.ada, "ada"), (it.bob, "bob"):
        if reader:
            client.force_login(reader)
        served = "".join(client.get(url).text for url in urls)
        for owner in "ada", "bob":
            assert (f"note of {owner}" in served) == (owner == sees)
            assert (f"log of {owner}" in served) == (owner == sees)
    for purpose in "embed", "preview":
        story = client.get(f"{it.page}story/?for={purpose}")
        others = [client.get(url) for url in story.json()["elsewhere"].values()]
        assert not any("of bob" in each.text for each in [story, *others])


def test_what_a_failing_bot_wrote_goes_to_its_owner_and_the_kind_of_fault_to_all(client):
    owner = make_user()
    bots = make_bot("broken", owner), make_bot("sound")
    match = play_match(make_match(*bots), strategies=[crashing_strategy, sensible_strategy])
    game = f"/matches/{match.pk}/games/1/0/"
    for url in f"{game}story/", f"/api/v1{game}replay/":
        client.logout()
        assert "The bot crashed when asked to bid." in client.get(url).text
        assert "test's bot" not in client.get(url).text
        client.force_login(owner)
        assert "test's bot" in client.get(url).text


def test_an_owner_downloads_a_replay_that_holds_and_the_exact_requests_of_their_seat(client):
    it = make_played_match()
    assert client.get(f"{it.api}seats/0/requests/").status_code == 401
    client.force_login(it.ada)
    download = client.get(f"{it.api}replay/")
    name = f"match-{it.match.pk}-board-1-table-0.json"
    assert download["Content-Disposition"] == f'attachment; filename="{name}"'
    verify(decode(download.content))

    stored = it.match.games.get(table=0).read_replay()
    lines = client.get(f"{it.api}seats/2/requests/", headers={"Accept": "text/plain"})
    assert lines.content == b"".join(rebuild_requests(stored, 2))
    assert client.get(f"{it.api}seats/0/log/").text == "log of ada ø\n"
    statuses = [client.get(f"{it.api}seats/{seat}/requests/").status_code for seat in (1, 4)]
    assert statuses == [403, 404]


def test_no_seed_replay_or_log_is_served_before_the_match_is_over(client):
    it = make_played_match(finish=False)
    client.force_login(it.ada)
    closed = [f"{it.api}{end}/" for end in ("replay", "seats/0/log", "seats/0/requests")]
    closed += [f"{it.page}story/", f"{it.page}story/?for=preview"]
    assert {client.get(url).status_code for url in closed} == {409}
    match = it.match.get_absolute_url()
    shown = [match, f"/api/v1{match}", "/api/v1/matches/", it.page, f"{it.page}embed/", it.api]
    assert not any(it.match.seed in client.get(url).text for url in shown)
    assert it.match.seed_hash in client.get(match).text
    assert "open when it is over" in client.get(it.page).text

    lifecycle.finish_match(it.match)
    assert {client.get(url).status_code for url in closed} == {200}
    assert it.match.seed in client.get(match).text
    assert client.get(f"/api/v1{match}").json()["seed"] == it.match.seed


@pytest.mark.parametrize("hidden", ["private", "held back", "challenge"])
def test_a_hidden_match_is_nowhere_for_a_stranger(client, hidden):
    venue = Venue.objects.create(name="Secret cup", url="/", public=hidden == "held back")
    it = make_played_match(
        venue=None if hidden == "challenge" else venue, held_back=hidden == "held back"
    )
    venue.organisers.add(it.ada)
    match = it.match.get_absolute_url()
    own = [match, f"/api/v1{match}", f"/api/v1{match}games/", it.api, f"{it.api}replay/", it.page]
    own += [f"{it.page}embed/", f"{it.page}story/", f"{it.page}story/?for=preview"]
    lists = ["/matches/", "/api/v1/matches/?bot=wild", "/bots/wild/"]

    client.force_login(it.ada)
    assert {client.get(url).status_code for url in own} == {200}
    assert all(match in client.get(url).text for url in lists)
    client.force_login(make_user("stranger"))
    assert {client.get(url).status_code for url in own} == {404}
    assert not any(match in client.get(url).text for url in [*lists, "/"])


def test_an_expired_replay_says_so_and_the_result_stays(client):
    it = make_played_match()
    assert client.get(f"{it.page}story/?for=preview").status_code == 200
    Match.objects.update(replays_expired=True, logs_expired=True)
    client.force_login(it.ada)
    for url in f"{it.api}replay/", f"{it.api}seats/0/log/", f"{it.page}story/?for=preview":
        answer = client.get(url)
        assert answer.status_code == 410
        assert "has expired" in answer.json()["detail"]
    assert "This replay has expired" in client.get(it.page).text
    page = client.get(it.match.get_absolute_url()).text
    assert "steady won by 2 games to 0." in page
    assert it.page not in page


def test_a_lost_log_does_not_hide_the_game_and_a_damaged_replay_says_so(client):
    it = make_played_match()
    first, second = it.match.games.all()
    first.log_file.storage.delete(first.log_file.name)
    with second.replay_file.open("wb") as file:
        file.write(b"\x1f\x8b")
    client.force_login(it.ada)
    assert client.get(f"{it.page}story/").json()["logs"] == []
    answer = client.get(f"{second.get_absolute_url()}story/")
    assert answer.status_code == 410
    assert "missing or damaged" in answer.json()["detail"]
