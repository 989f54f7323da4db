"""house:expert at tables: it is used where it can run, and never keeps a table waiting."""

import sys
from contextlib import closing
from types import SimpleNamespace

import pytest

from arena.bots.models import Bot, Version
from arena.jobs.models import Job, Worker
from arena.tables import tasks
from arena.tables.players import Player
from arena.tables.services import creation
from matches.clock import Clock
from matches.resource_limits import DEFAULT_LIMITS
from matches.settings import RunnableBot
from matches.tables.bots import EXPERT_MOVE_MS, TableBots
from matches.worker.protocol import PackagedBot, TableJobSpec
from sandbox import Program, open_sandbox
from spades import Rules
from tests.site.factories import make_bot
from tests.site.tables.helpers import API, age, play_turn, post, reload, sit_down
from tests.site.tables.test_deals import play_source
from tests.site.tables.test_jobs import add_worker, make_table, poll

pytestmark = pytest.mark.usefixtures("house_bots")

# It bids the `move_ms` that it was told.
CLOCK_BOT = """\
import json, sys

for message in map(json.loads, sys.stdin):
    if message["type"] == "hello":
        move_ms = message["clock"]["move_ms"]
    action = "ready" if message["type"] == "hello" else move_ms
    print(json.dumps({"id": message["id"], "action": action}), flush=True)
"""


@pytest.fixture(autouse=True)
def expert(db):
    make_bot("house:expert")
    Version.objects.filter(bot__name="house:expert").update(needs="feature:new python")


def get_names(client, url):
    return [seat["name"] for seat in client.get(url).json()["seats"] if seat["bot"]]


def test_it_is_the_partner_gives_hints_and_takes_every_seat_of_a_try(client):
    older, worker = add_worker("older"), add_worker("newer", features=["new"])
    url = sit_down(client)
    assert get_names(client, url) == ["house:counter", "house:expert", "house:counter"]
    assert post(client, url + "hint/").json()["hint"]["bot"] == "house:expert"
    assert 'value="house:expert" selected' in client.get("/play/").text
    url = sit_down(client, deal={"match": play_source(Rules(max_rounds=1)).pk, "index": 9})
    assert get_names(client, url) == ["house:expert"] * 3
    assert poll(older).claimed == []
    assert [each.spec.stand_in.name for each in poll(worker).claimed] == ["house:expert"] * 2


@pytest.mark.parametrize("problem", ["not built", "only an older worker"])
def test_without_it_house_search_plays(client, problem):
    worker = add_worker(features=["new"] if problem == "not built" else [])
    if problem == "not built":
        Bot.objects.filter(name="house:expert").update(live_version=None)
        Version.objects.filter(bot__name="house:expert").update(state="building")
    assert get_names(client, sit_down(client))[1] == "house:search"
    assert poll(worker).claimed[0].spec.stand_in.name == "house:search"
    assert "expert" not in client.get("/play/").text
    refusal = post(client, API, rules="two", seats=["me", "house:expert"])
    assert "cannot run house:expert" in refusal.text


def test_a_job_keeps_the_stand_in_that_its_worker_was_chosen_for():
    older = add_worker("older")
    make_table()
    add_worker(features=["new"])
    assert poll(older).claimed[0].spec.stand_in.name == "house:search"


def test_a_job_that_an_earlier_release_queued_does_not_get_it():
    make_table()
    Job.objects.update(details={}, needs="python")
    assert poll(add_worker()).claimed[0].spec.stand_in.name == "house:search"


@pytest.mark.parametrize("opponent", ["house:counter", "house:expert"])
def test_a_game_goes_on_when_its_only_worker_leaves(opponent):
    older = add_worker("older")
    add_worker("newer", features=["new"])
    table = make_table(opponent)
    Worker.objects.filter(name="newer").delete()
    age(table, seconds=21)
    tasks.advance_tables()
    assert poll(older).claimed[0].spec.stand_in.name == "house:search"
    assert bool(reload(table).seats.all()[1].stand_in) == (opponent == "house:expert")


def test_it_gives_way_to_a_bot_that_runs_only_on_an_older_worker():
    Version.objects.filter(bot=make_bot("shark")).update(needs="java")
    older = add_worker("older", languages=["python", "java"])
    add_worker(features=["new"])
    seats = ["me", "shark", "house:expert", "shark"]
    table = creation.create_table(Player(guest="guest"), Rules(), seats)
    if not table.bot_due:
        play_turn(table)
    age(table, seconds=21)
    tasks.advance_tables()
    assert [seat.stand_in for seat in reload(table).seats.all()] == ["", "", "unavailable", ""]
    assert poll(older).claimed


def test_it_alone_is_not_told_of_a_long_clock():
    program = Program([sys.executable, "-c", CLOCK_BOT])
    names, slow = ["house:expert", "shark"], Clock(move_ms=1000)
    bots = [PackagedBot(name, "") for name in names]
    spec = TableJobSpec(bots, bots[0], Rules("two").to_dict(), slow, DEFAULT_LIMITS, "", 1, 1)
    with open_sandbox("none") as sandbox:
        runner = SimpleNamespace(
            sandbox=sandbox, prepare_bot=lambda bot: RunnableBot(bot.name, program)
        )
        with closing(TableBots(spec, runner, lambda: None)) as table:
            table.start()
            request = {"id": 2, "type": "bid", "legal": [EXPERT_MOVE_MS, 1000]}
            assert [table.ask(seat, request).action for seat in (0, 1)] == [EXPERT_MOVE_MS, 1000]
            assert (
                table.ask_stand_in(1, request | {"legal": [1000, EXPERT_MOVE_MS]}) == EXPERT_MOVE_MS
            )
