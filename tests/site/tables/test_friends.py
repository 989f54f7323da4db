"""Tables with several people: joining, the turn timer, the stand-in and the rematch."""

import pytest

from arena.tables import access, tasks
from arena.tables.services import bot_turns, creation, store
from matches import replay
from matches.tables.messages import Move, TableReport
from tests.site.tables.helpers import (
    age,
    get_key,
    get_player_at,
    make_client,
    play_bots,
    play_to_the_end,
    post,
    reload,
    sit_down,
)

pytestmark = pytest.mark.usefixtures("house_bots")


@pytest.fixture
def pair():
    """Two guests at a table for two: its URL, and their browsers with the one who is due first."""
    clients = [make_client(), make_client()]
    url = sit_down(clients[0], rules={"table": "two", "max_rounds": 1}, seats=["me", "open"])
    post(clients[1], url + "join/")
    return url, *sorted(clients, key=lambda client: not client.get(url).json()["request"])


def poll(client, url):
    return client.get(url, {"version": 0}).json()


def run_out_of_time(url):
    age(get_key(url), seconds=71)
    tasks.advance_tables()


def test_friends_join_by_link_and_the_host_can_fill_the_rest_with_bots():
    host, friend, late = make_client(), make_client(), make_client()
    url = sit_down(host, seats=["open", "me", "open", "open"])
    waiting = friend.get(url).json()
    assert (waiting["state"], waiting["can_join"]) == ("waiting", True)
    assert host.get(url).json()["view"] is None
    assert post(friend, url + "join/", seat=1).status_code == 409
    assert [post(friend, url + "join/").json()["seat"] for _ in range(2)] == [0, 0]
    assert post(friend, url + "leave/").json()["seats"][0]["kind"] == "open"
    assert post(friend, url + "join/", seat=3).json()["seat"] == 3
    assert post(friend, url + "start/").status_code == 403
    started = post(host, url + "start/").json()
    names = [seat["name"] for seat in started["seats"]]
    assert names == ["house:counter", "Guest", "house:counter", "Guest 2"]
    assert (started["state"], started["can_hint"]) == ("playing", False)
    assert post(late, url + "join/").status_code == 409


def test_a_bot_stands_in_when_the_time_is_up_and_gives_the_seat_back(pair):
    url, slow, waiting = pair
    seat = poll(slow, url)["seat"]
    assert poll(waiting, url)["timer"]["seat"] == seat
    assert post(slow, url + "hint/").status_code == 409
    age(get_key(url), seconds=60)
    tasks.advance_tables()
    assert not reload(get_key(url)).bot_due

    age(get_key(url), seconds=11)
    tasks.advance_tables()
    assert play_bots(get_key(url)).position == 1
    # An open tab that only polls is not a person who has returned.
    assert poll(slow, url)["seats"][seat]["stand_in"]["reason"] == "away"
    assert poll(waiting, url)["timer"] is None
    returned = slow.get(url).json()
    assert returned["seats"][seat]["stand_in"] is None
    assert returned["timer"]["seconds_left"] > 60

    table = play_to_the_end(get_key(url))
    game = access.read_replay(table, get_player_at(table, seat))
    replay.verify(game)
    assert [bool(action.note) for action in game.rounds[0].actions[:3]] == [True, False, False]


def test_time_that_ran_out_while_the_arena_was_down_is_given_again(pair):
    url, slow, _ = pair
    age(get_key(url), minutes=5)
    tasks.advance_tables()
    state = poll(slow, url)
    assert state["timer"]["seconds_left"] > 60
    assert not any(seat["stand_in"] for seat in state["seats"])


def test_a_stand_ins_move_is_dropped_if_the_person_is_back_first(pair):
    url, slow, _ = pair
    run_out_of_time(url)
    post(slow, url + "return/")
    table = bot_turns.accept_report(reload(get_key(url)).pk, TableReport(0, [Move("keep")]))
    assert (table.position, bot_turns.build_update(table, 0).stand_in_seats) == (0, [])


def test_bots_do_not_play_a_game_out_while_nobody_is_there(pair):
    url, slow, waiting = pair
    run_out_of_time(url)
    assert post(waiting, url + "leave/").json()["state"] == "playing"
    table = reload(get_key(url))
    assert (table.bot_due, table.deadline, store.get_stand_in_seats(table)) == (False, None, [])
    assert slow.get(url).json()["can_hint"]
    assert post(slow, url + "leave/").json()["state"] == "abandoned"


def test_friends_who_play_again_meet_at_one_new_table_in_the_same_seats(pair):
    url, first, _ = pair
    table = play_to_the_end(get_key(url))
    players = [get_player_at(table, seat) for seat in (1, 1, 0)]
    (key,) = {creation.play_again(player, table).key for player in players}
    rematch = reload(key)
    assert poll(first, url)["next_table"] == key
    assert make_client().get(url).json()["next_table"] is None
    assert [rematch.get_seat(player).number for player in players] == [1, 1, 0]
    assert (rematch.state, rematch.seed != table.seed) == ("playing", True)
