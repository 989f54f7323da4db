"""Tables for tests. `play_bots` stands in for a worker, and the site checks its moves as usual."""

from datetime import timedelta

from django.db.models import F
from django.test import Client

from arena.bots.models import Bot
from arena.tables.models import Table
from arena.tables.players import Player
from arena.tables.services import bot_turns, play, store
from matches.tables.messages import Move, TableReport
from tests.site.factories import make_bot, sensible_strategy

API = "/api/v1/tables/"


def make_house_bots():
    """Create the default partner and opponent. They have no files, so no real worker runs them."""
    for name in ("house:search", "house:counter"):
        if not Bot.objects.filter(name=name).exists():
            make_bot(name)


def reload(table):
    """Return the table as it is stored now. It is given as a `Table` or by its key."""
    return Table.objects.prefetch_related("seats").get(key=getattr(table, "key", table))


def play_bots(table, strategy=sensible_strategy, note=None, log=""):
    """Answer every request for a bot's move or a hint, until the table waits for a person."""
    table = reload(table)
    while table.bot_due:
        request = store.load_game(table).build_request()
        report = TableReport(table.position, logs={request["seat"]: log})
        if table.hint_wanted:
            report.hint = strategy(request)
        else:
            report.moves = [Move(strategy(request), note=note)]
        table = bot_turns.accept_report(table.pk, report)
    return table


def get_player_at(table, number):
    seat = reload(table).seats.all()[number]
    return Player(seat.user, seat.guest)


def play_turn(table, strategy=sensible_strategy):
    """Make the move of the person who is due."""
    request = store.load_game(reload(table)).build_request()
    player = get_player_at(table, request["seat"])
    return play.act(player, reload(table), request["id"], strategy(request))


def play_to_the_end(table, strategy=sensible_strategy, **options):
    while not (table := play_bots(table, strategy, **options)).is_over:
        play_turn(table, strategy)
    return table


def make_client(user=None):
    """Return a browser, which is signed in if a user is given."""
    client = Client()
    if user:
        client.force_login(user)
    return client


def post(client, url, **data):
    return client.post(url, data, content_type="application/json")


def sit_down(client, **data):
    """Create a table through the API, let its bots play, and return its URL there."""
    response = post(client, API, **data)
    assert response.status_code == 201, response.content
    play_bots(response.json()["id"])
    return f"{API}{response.json()['id']}/"


def get_key(url):
    return url.split("/")[-2]


def age(table, **duration):
    """Move the table's last change, and its turn timer, into the past."""
    delta = timedelta(**duration)
    Table.objects.filter(pk=reload(table).pk).update(
        updated_at=F("updated_at") - delta, deadline=F("deadline") - delta
    )
