"""Sitting down, playing and leaving, through the API."""

import json

import pytest
from django.test import Client

from arena.accounts.deletion import delete_account
from arena.accounts.models import User
from arena.bots.models import Bot, Version
from arena.games.models import Match
from arena.jobs.models import Job
from arena.tables import tasks
from arena.tables.models import Move, Table
from arena.tables.services import bot_turns, store
from matches import replay
from matches.protocol import rebuild_requests
from matches.tables.messages import SeatFault, TableReport
from spades import Rules
from tests.site.factories import PASSWORD, make_bot, make_user, make_version
from tests.site.tables.helpers import (
    API,
    age,
    get_key,
    make_client,
    play_bots,
    play_to_the_end,
    play_turn,
    post,
    reload,
    sit_down,
)

pytestmark = pytest.mark.usefixtures("house_bots")
SHORT = {"max_rounds": 1}
WITH_FRIEND = ["me", "house:counter", "open", "house:counter"]


def test_a_visitor_is_dealt_in_with_a_house_partner_against_house_bots(client):
    table = client.get(sit_down(client)).json()
    assert (table["state"], table["seat"], table["timer"]) == ("playing", 0, None)
    names = [seat["name"] for seat in table["seats"]]
    assert names == ["Guest", "house:counter", "house:search", "house:counter"]
    assert table["rules"] == Rules().to_dict()
    assert (table["request"]["type"], len(table["request"]["hand"])) == ("bid", 13)


def test_a_game_ends_as_a_valid_replay_with_the_requests_that_were_sent(client):
    url, sent = sit_down(client, rules={"max_rounds": 2}, target=4000), []
    assert client.get(url + "replay/").status_code == 409
    while request := client.get(url).json()["request"]:
        sent.append(request)
        action = 4.0 if request["type"] == "bid" else request["legal"][0]
        assert post(client, url + "actions/", id=request["id"], action=action).status_code == 200
        play_bots(get_key(url))
    table, game = client.get(url).json(), replay.decode(client.get(url + "replay/").content)
    assert (table["state"], table["poll_ms"], game.rules.target) == ("finished", None, 4000)
    assert list(replay.verify(game).scores) == table["result"]["scores"]
    assert [side["score"] for side in table["sheet"][1]["sides"]] == game.result.scores
    assert table["sheet"][0]["sides"][0]["arithmetic"].startswith("bid 7, took ")
    rebuilt = [json.loads(line) for line in rebuild_requests(game, 0)[1:]]
    assert [message for message in rebuilt if "legal" in message] == sent
    assert not Match.objects.exists()


def test_a_stale_or_illegal_action_changes_nothing(client):
    url = sit_down(client)
    before = client.get(url).json()
    request_id = before["request"]["id"]
    for action in (14, "3", True, [3], {}, None):
        assert post(client, url + "actions/", id=request_id, action=action).status_code == 400
    assert post(client, url + "actions/", id=request_id - 1, action=3).status_code == 409
    assert post(make_client(), url + "actions/", id=request_id, action=3).status_code == 403
    assert client.get(url).json() == before

    assert post(client, url + "actions/", id=request_id, action=3).status_code == 200
    assert post(client, url + "actions/", id=request_id, action=3).status_code == 409
    position = play_bots(get_key(url)).position
    assert post(client, url + "actions/", id=request_id, action=3).status_code == 409
    assert Move.objects.count() == position


def test_each_illegal_card_names_the_rule_that_forbids_it(client, monkeypatch):
    monkeypatch.setattr("matches.deals.new_seed", lambda: "a fixed seed")
    url, reasons = sit_down(client, rules={"max_rounds": 3}), set()
    while len(reasons) < 2 and (request := (table := client.get(url).json())["request"]):
        if request["type"] == "play":
            assert table["illegal"].keys() == set(request["hand"]) - set(request["legal"])
        for card, reason in list(table["illegal"].items())[:1]:
            refused = post(client, url + "actions/", id=request["id"], action=card)
            assert (refused.status_code, refused.json()) == (400, {"detail": reason})
            reasons.add(reason.split(":")[0].split(",")[0])
        play_bots(play_turn(get_key(url)))
    assert "A seat must follow suit if it can" in reasons
    assert any("spade" in reason.lower() for reason in reasons)


def test_a_poll_that_finds_nothing_new_is_one_query(client, django_assert_num_queries):
    url = sit_down(client)
    version = client.get(url).json()["version"]
    with django_assert_num_queries(1):
        response = client.get(url, {"version": version})
    assert (response.status_code, response.content) == (204, b"")
    assert "no-store" in response["Cache-Control"]
    assert client.get(url, {"version": version - 1}).status_code == 200
    assert client.get(url, {"since": "x"}).status_code == 400


def test_a_restarted_site_shows_the_same_table_and_it_waits_until_tomorrow(client):
    url = sit_down(client)
    for _ in range(20):
        play_bots(play_turn(get_key(url)))
    before = client.get(url).json()
    store._get_cached_game.cache_clear()
    age(get_key(url), days=1)
    tasks.advance_tables()
    tasks.delete_expired_tables()
    assert client.get(url).json() == before
    assert not Job.objects.filter(kind="table").exists()
    while not play_turn(get_key(url)).bot_due:
        pass
    assert Job.objects.filter(kind="table").count() == 1


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"seats": ["me", "house:counter"]}, "need 4 seats, not 2"),
        ({"seats": ["me", "me", "open", "open"]}, "exactly one seat"),
        ({"seats": ["open"] * 4}, "exactly one seat"),
        ({"seats": ["me", "nobody", "open", "open"]}, "no bot called"),
        ({"seats": ["me", "house:counter#x", "open", "open"]}, "like house:counter#3"),
        ({"rules": "bridge"}, "no rule set"),
        ({"target": 0}, "1 to 5000"),
        ({"name": "a\u202eb"}, "all of them visible"),
        ({"deal": {}}, "either"),
        ({"deal": {"match": 1}, "target": 100}, "Leave out"),
    ],
)
def test_a_wrong_table_is_refused_with_the_reason(client, body, message):
    response = post(client, API, **body)
    assert response.status_code == 400
    assert message in response.text
    assert not Table.objects.exists()
    assert not response.cookies


def test_others_may_seat_only_the_live_version_of_a_bot_that_has_not_opted_out(client):
    owner = make_user()
    shark, owners_client = make_bot("shark", owner), make_client(owner)
    make_version(shark)

    def seat(who, choice):
        response = post(who, API, rules="two", seats=["me", choice])
        return response.json()["seats"][1]["version"] if response.status_code == 201 else None

    assert [seat(client, each) for each in ("shark", "SHARK#2", "shark#1")] == [2, 2, None]
    assert [seat(owners_client, each) for each in ("shark#1", "shark#9")] == [1, None]
    setting = "/api/v1/bots/shark/tables/"
    owners_client.put(setting, {"allowed": False}, content_type="application/json")
    assert client.get(setting).json() == {"allowed": False}
    assert (seat(client, "shark"), seat(owners_client, "shark")) == (None, 2)
    make_bot("open")
    assert seat(client, "open#live") == 1


def test_a_table_in_a_new_arena_waits_for_the_house_bots_to_be_built(client):
    Version.objects.update(state="building", package="")
    Bot.objects.update(live_version=None)
    key = post(client, API, rules="two").json()["id"]
    while not reload(key).bot_due:
        play_turn(key)
    age(key, seconds=5)
    tasks.advance_tables()
    assert reload(key).worker_problem == tasks.BUILDING_MESSAGE
    assert not Job.objects.exists()
    Version.objects.update(state="checking", package="built.zip")
    tasks.advance_tables()
    assert (Job.objects.count(), reload(key).worker_problem) == (1, "")


def test_the_operator_can_require_an_account(client, settings):
    url = sit_down(make_client(make_user()), seats=WITH_FRIEND)
    settings.SPAR_TABLE_GUESTS = False
    assert post(client, API).status_code == post(client, url + "join/").status_code == 401
    assert client.get(url).status_code == 200
    assert post(make_client(make_user("friend")), url + "join/").json()["seat"] == 2


def test_a_form_on_another_site_cannot_start_a_guests_session(client):
    response = client.post(API, "", content_type="application/x-www-form-urlencoded")
    assert (response.status_code, list(response.cookies)) == (415, [])


def test_a_guests_games_follow_them_when_they_sign_up(client):
    url = sit_down(client, name="Ann")
    before = client.get(url).json()
    form = {"username": "ann", "password1": PASSWORD, "password2": PASSWORD}
    assert client.post("/account/sign-up/", form).status_code == 302
    elsewhere = make_client(User.objects.get(username="ann"))
    after = elsewhere.get(url).json()
    assert (before["seats"][0]["name"], after["seats"][0]["name"]) == ("Ann (guest)", "ann")
    assert after["request"] == before["request"]
    assert [table["id"] for table in elsewhere.get(API).json()["results"]] == [get_key(url)]
    assert make_client().get(API).json()["results"] == []


def test_signing_in_never_gives_one_person_two_seats(client):
    user = make_user()
    url = sit_down(make_client(user), seats=WITH_FRIEND)
    post(client, url + "join/")
    client.post("/account/sign-in/", {"login": user.username, "password": PASSWORD})
    assert [seat.user for seat in reload(get_key(url)).seats.all()] == [user, None, None, None]


def test_a_hint_comes_from_a_house_bot_and_lasts_for_one_turn(client):
    url = sit_down(client)
    assert post(client, url + "hint/").json()["hint"]["pending"]
    position = reload(get_key(url)).position
    assert play_bots(get_key(url)).position == position
    assert client.get(url).json()["hint"] == {"pending": False, "action": 3, "bot": "house:search"}
    assert make_client().get(url).json()["hint"] is None
    play_bots(play_turn(get_key(url)))
    assert client.get(url).json()["hint"] is None


def test_a_person_may_have_only_so_many_unfinished_games(client, settings):
    settings.SPAR_TABLES_PER_PERSON = 2
    urls = [sit_down(client) for _ in range(2)]
    refused = post(client, API)
    assert (refused.status_code, "the limit is 2" in refused.text) == (429, True)
    assert post(client, sit_down(make_client(), seats=WITH_FRIEND) + "join/").status_code == 429
    assert post(client, urls[0] + "leave/").json()["state"] == "abandoned"
    assert post(client, API).status_code == 201


def test_guests_at_one_address_share_a_limit_and_users_do_not(settings):
    assert settings.SPAR_GUEST_TABLES_PER_HOUR >= 3 * 200
    settings.SPAR_GUEST_TABLES_PER_HOUR, settings.SPAR_TABLES_PER_HOUR = 3, 2
    guest = make_client()
    assert [post(guest, API).status_code for _ in range(3)] == [201, 201, 429]
    assert post(make_client(), API).status_code == 201
    assert "sign in" in post(make_client(), API).json()["detail"]
    assert post(make_client(make_user()), API).status_code == 201
    assert post(Client(REMOTE_ADDR="192.0.2.7"), API).status_code == 201


def test_old_games_are_abandoned_and_then_deleted(client, settings):
    unfinished = get_key(sit_down(client))
    finished = play_to_the_end(get_key(sit_down(client, rules=SHORT)), log="text")
    for table in (unfinished, finished):
        age(table, days=settings.SPAR_KEEP_LOGS_DAYS + 1)
    tasks.delete_expired_tables()
    assert (reload(unfinished).state, reload(finished).state) == ("abandoned", "finished")
    assert not finished.seats.exclude(log="").exists()
    age(finished, days=settings.SPAR_KEEP_REPLAYS_DAYS)
    tasks.delete_expired_tables()
    assert [table.key for table in Table.objects.all()] == [unfinished]
    assert not Job.objects.exists()


def test_an_abandoned_game_is_deleted_early_unless_a_bot_had_a_fault(client, settings):
    settings.SPAR_KEEP_REPLAYS_DAYS = 0
    finished = play_to_the_end(get_key(sit_down(client, rules=SHORT))).key
    recent, old, faulted = urls = [sit_down(client) for _ in range(3)]
    report = TableReport(0, faults=[SeatFault(1, "crash", "bid", "")])
    bot_turns.accept_report(reload(get_key(faulted)).pk, report)
    for url in urls:
        post(client, url + "leave/")
    for key in finished, get_key(old), get_key(faulted):
        age(key, days=settings.SPAR_TABLE_IDLE_DAYS + 1)
    tasks.delete_expired_tables()
    assert {table.key for table in Table.objects.all()} == {
        finished,
        get_key(recent),
        get_key(faulted),
    }
    assert client.session.get_expiry_age() == 400 * 24 * 3600


def test_deleting_an_account_deletes_its_own_games_and_lets_friends_play_on(client):
    user = make_user("leaver")
    own_client = make_client(user)
    alone, shared = sit_down(own_client), sit_down(own_client, seats=WITH_FRIEND)
    post(client, shared + "join/")
    delete_account(user)
    assert client.get(alone).status_code == 404
    assert "leaver" not in client.get(shared).text
    assert client.get(shared).json()["seats"][0]["stand_in"]["reason"] == "left"
    play_bots(get_key(shared))
    assert client.get(shared).json()["request"]


def test_the_operator_can_end_a_game_but_sees_no_seed(client):
    table = reload(get_key(sit_down(client)))
    admin = make_client(make_user("admin", is_staff=True, is_superuser=True))
    page = admin.get(f"/admin/tables/table/{table.pk}/change/").text
    assert ("house:search" in page, table.seed in page, table.key in page) == (True, False, False)
    admin.post("/admin/tables/table/", {"action": "abandon", "_selected_action": table.pk})
    assert reload(table).state == "abandoned"
