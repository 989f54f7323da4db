"""The forms and pages around a live table."""

import pytest
from django.test import Client

from arena.tables.forms import RULE_SET_LABELS
from arena.tables.models import Table
from arena.tables.players import Player
from arena.tables.services import bot_turns, creation
from matches.tables.messages import SeatFault, TableReport
from spades import RULE_SETS, Rules
from tests.site.factories import ONE_ROUND, make_bot, make_user, make_version
from tests.site.tables.helpers import make_house_bots, play_to_the_end

pytestmark = pytest.mark.django_db
SEATS = {"west": "house:counter", "north": "house:search", "east": "house:counter"}


@pytest.fixture
def owner():
    make_house_bots()
    user = make_user("owner")
    make_version(make_bot("shark", user))
    return user


def sign_in(user):
    client = Client()
    client.force_login(user)
    return client


def get_seat_names():
    return [seat.name for seat in Table.objects.latest("pk").seats.all()]


def test_every_rule_set_has_a_label():
    assert RULE_SET_LABELS.keys() == RULE_SETS.keys()


def test_the_form_fills_the_seats_that_the_rules_have(owner):
    client = sign_in(owner)
    assert 'value="shark#1"' in client.get("/play/").text
    seats = {"west": "shark#1", "north": "open", "east": "house:search"}
    client.post("/play/", {"rules": "three", "rules_target": "150", **seats})
    table = Table.objects.get()
    assert (table.rules, table.state) == (Rules(table="three", target=150), "playing")
    assert get_seat_names() == ["owner", "shark", "house:search"]
    assert table.seats.all()[1].version_number == 1


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"rules_target": "0"}, "5000"),
        ({"rules": "two", "rules_blind_nil": "always", "north": "open"}, "neither can bid blind"),
        ({"west": "shark#1"}, "Only the owners of shark"),
        ({"name": "x" * 25}, "at most 24 characters"),
    ],
)
def test_a_refused_form_says_why_and_keeps_the_choices(client, owner, fields, message):
    page = client.post("/play/", {"rules": "solo", **SEATS, "east": "shark", **fields}).text
    assert message in page
    assert 'value="shark" selected' in page
    assert not Table.objects.exists()


def test_the_form_opens_without_house_bots(client):
    assert "no working house bot" in client.get("/play/").text


def test_a_visitor_is_sent_to_sign_in_where_guests_may_not_play(client, owner, settings):
    settings.SPAR_TABLE_GUESTS = False
    assert client.post("/play/now/").url == "/account/sign-in/?next=/play/"
    table = creation.create_table(Player(owner), Rules(table="two"), ["me", "open"])
    page = client.get(table.get_absolute_url()).text
    assert f"next={table.get_absolute_url()}" in page.replace("%2F", "/")
    assert "Sit North" not in page


def test_an_owner_can_keep_others_from_playing_against_a_bot(client, owner):
    assert "Play against it" in client.get("/bots/shark/").text
    client.post("/play/now/", {"opponent": "shark"})
    assert get_seat_names() == ["Guest", "shark", "house:search", "shark"]

    owners_client = sign_in(owner)
    page = owners_client.post("/bots/shark/tables/", {"allowed": "false"}, follow=True).text
    assert "Let everyone play against it" in page
    assert "Play against it" in owners_client.get("/bots/shark/").text
    assert "Play against it" not in client.get("/bots/shark/").text
    assert "do not let people play" in client.post("/play/now/", {"opponent": "shark"}).text


def test_a_bot_is_played_under_the_rules_that_it_was_written_for(client, owner):
    make_bot("duellist", owner, rule_set="two")
    client.post("/play/now/", {"opponent": "duellist"})
    assert get_seat_names() == ["Guest", "duellist"]


def test_a_friend_who_comes_too_late_for_a_seat_is_told(client, owner):
    seats = ["me", "open", "open", "shark"]
    url = creation.create_table(Player(owner), ONE_ROUND, seats).get_absolute_url()
    Client().post(url + "join/", {"seat": 1})
    page = client.post(url + "join/", {"seat": 1, "name": "Bo"}).text
    assert "That seat is not open" in page
    assert 'value="Bo"' in page
    Client().post(url + "join/", {"seat": 2})
    assert "You can still watch" in client.post(url + "join/", {"seat": 2}, follow=True).text


def test_a_table_that_its_host_left_before_the_deal_is_closed(client, owner):
    url = creation.create_table(
        Player(owner), Rules(table="two"), ["me", "open"]
    ).get_absolute_url()
    assert "Abandoned" in sign_in(owner).post(url + "leave/", follow=True).text
    assert client.get(url + "waiting/")["HX-Redirect"] == url
    assert "This table is closed" in client.get(url).text


def test_only_a_bots_owner_reads_its_fault_and_only_after_the_game(client, owner):
    seats = ["me", "shark", "house:search", "house:counter"]
    table = creation.create_table(Player(guest="guest"), ONE_ROUND, seats)
    fault = SeatFault(1, "crash", "bid", "the whole message")
    bot_turns.accept_report(table.pk, TableReport(0, faults=[fault], logs={1: "the traceback"}))
    url, owners_client = table.get_absolute_url(), sign_in(owner)
    assert "the whole message" not in owners_client.get(url).text
    play_to_the_end(table)
    for path in url, url + "replay/":
        for text in "the whole message", "the traceback":
            assert text in owners_client.get(path).text
            assert text not in client.get(path).text
