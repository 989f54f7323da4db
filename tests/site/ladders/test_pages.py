import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from arena.ladders.presentation import charts, stats
from arena.ladders.services import moderation
from arena.ladders.tasks import advance_ladders
from tests.site import factories
from tests.site.ladders.ladder_helpers import add_bot, play_rated_match, update_ladders

PAGES = [
    "/",
    "/ladders/",
    "/ladders/classic/",
    "/ladders/classic/bots/mine/",
    "/api/v1/ladders/",
    "/api/v1/ladders/classic/standings/",
    "/api/v1/ladders/classic/entries/mine/",
]


def test_the_number_of_queries_does_not_depend_on_the_number_of_bots_or_versions(ladder, client):
    mine = add_bot(ladder, "mine")
    owner = mine.owners.get()
    client.force_login(owner)

    def grow(*names):
        factories.make_version(mine)
        for name in names:
            play_rated_match(ladder, mine, add_bot(ladder, name, owner))

    def count_queries(path):
        with CaptureQueriesContext(connection) as captured:
            assert client.get(path).status_code == 200
        return len(captured)

    grow("first")
    few = {path: count_queries(path) for path in PAGES}
    grow("second", "third", "fourth")
    assert {path: count_queries(path) for path in PAGES} == few
    assert max(few.values()) <= 16


def test_an_entry_shows_its_history_opponents_and_playing_style(ladder, client):
    mine = add_bot(ladder, "mine")
    play_rated_match(ladder, "house:rulebook", mine, boards=2)
    factories.make_version(mine)
    update_ladders()
    play_rated_match(ladder, mine, "house:rulebook", boards=3)
    play_rated_match(
        ladder,
        mine,
        "house:random",
        strategies=[factories.crashing_strategy, factories.sensible_strategy],
    )

    body = client.get("/api/v1/ladders/classic/entries/mine/").json()
    assert [(at["version"], at["games"]) for at in body["history"]] == [(1, 4), (2, 6), (2, 8)]
    assert {row["bot"]: (row["games"], row["won"]) for row in body["opponents"]} == {
        "house:rulebook": (6, 1),
        "house:random": (2, 0),
    }
    style = {stat.name: stat for stat in stats.get_style_stats(mine.entries.get())}
    assert style["Tricks bid per round"].value == 6
    # The average also includes the anchor: 4 rounds of bidding 6, and 6 rounds of bidding 26.
    assert style["Tricks bid per round"].average == (10 * 6 + 6 * 26) / 16
    assert style["Games in which it crashed"].value == 2 / 8
    assert style["Nil bids made"].value is None

    page = client.get("/ladders/classic/bots/mine/").text
    assert re.findall(r'<text class="version"[^>]*>(\w+)', page) == ["v1", "v2"]


def test_the_bots_page_shows_its_rating_and_offers_a_ladder_that_it_left(ladder, client):
    mine = add_bot(ladder, "ace")
    play_rated_match(ladder, mine, "house:rulebook")
    elo = int(mine.entries.get().player.elo + 0.5)
    client.force_login(mine.owners.get())
    page = client.get("/bots/ace/").text
    assert f"<strong>{elo}</strong>" in page
    assert "/ladders/classic/enter/" not in page
    client.post("/ladders/classic/bots/ace/leave/")
    assert "/ladders/classic/enter/" in client.get("/bots/ace/").text


def test_an_entrys_page_explains_each_state_and_polls_only_while_it_may_change(ladder, client):
    def assert_page_says(text, *, is_polling):
        page = client.get("/ladders/classic/bots/mine/").text
        assert text in page and ("every 2s" in page) == is_polling

    bot = factories.make_bot("mine", factories.make_user())
    client.force_login(bot.owners.get())
    advance_ladders()
    assert_page_says("live version is being checked", is_polling=True)
    update_ladders()
    assert_page_says("the placement match, has finished", is_polling=True)
    play_rated_match(ladder, bot, "house:rulebook")
    assert_page_says("The rating is provisional until 60 games.", is_polling=True)
    client.post("/ladders/classic/bots/mine/leave/")
    assert_page_says("This bot has left the ladder.", is_polling=False)
    moderation.disqualify_bot(factories.make_user("operator"), ladder, "mine", "Collusion.")
    assert_page_says("The operator gave this reason: Collusion.", is_polling=False)


def test_an_imprecise_outlier_does_not_stretch_the_chart_axis():
    axis = charts.Axis.for_ratings([(1500, 0), (1600, 30), (200, 900)])
    assert axis.position(1630) - axis.position(1500) > 70 and axis.position(200) == 0
    assert [value for value, _ in axis.ticks()] == [1500, 1550, 1600]


@pytest.mark.parametrize("path", ["/ladders/none/", "/ladders/classic/bots/none/"])
def test_an_unknown_ladder_or_entry_is_not_found(ladder, client, path):
    assert client.get(path).status_code == 404
