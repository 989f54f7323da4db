"""Points per deal on the ladder's pages and in its API, and the bids and tricks of each deal."""

import csv
import io
from importlib import import_module

import pytest
from django.apps import apps

from arena.games.models import Game, Match
from arena.ladders.models import Lineup, RatedPlayer
from arena.ladders.ratings import points
from arena.ladders.services import moderation, seasons
from matches.summary import board_results
from tests.site import factories
from tests.site.ladders.ladder_helpers import (
    add_bot,
    capture_sql_verbs,
    get_published_ratings,
    get_standings,
    play_rated_match,
    update_ladders,
)
from tests.site.ladders.test_downloads import download


def always_bid(tricks):
    return lambda request: tricks if request["type"] == "bid" else request["legal"][0]


def lose_to_the_anchor(ladder, bot, bid):
    strategies = [always_bid(bid), always_bid(1)]
    return play_rated_match(ladder, bot, "house:rulebook", boards=2, strategies=strategies)


def test_a_bot_that_loses_every_game_sees_its_progress(ladder, client):
    bot = add_bot(ladder, "shark")
    leads = []
    for bid in (13, 9):
        match = lose_to_the_anchor(ladder, bot, bid)
        assert match.participants.first().wins == 0
        results = board_results(game.summary for game in match.games.all())
        leads.insert(0, pytest.approx(sum(each.points[0] for each in results) / 2, abs=0.051))
        factories.make_version(bot)
        update_ladders()

    (entry,) = client.get("/api/v1/bots/shark/ladders/").json()["results"]
    assert (entry["ladder"], entry["version"], entry["points"]) == ("classic", 3, None)
    second, first = entry["versions"]
    assert [second["points"], first["points"]] == leads
    assert first["points_low"] < first["points"] < first["points_high"] < second["points"] < 0
    shown = f"−{-first['points']:.1f}"
    assert shown in client.get("/bots/shark/versions/1/").text
    assert shown not in client.get("/bots/shark/versions/2/").text
    assert shown in client.get("/ladders/classic/bots/shark/").text


def test_the_standings_and_the_bots_page_show_points(ladder, client):
    lose_to_the_anchor(ladder, add_bot(ladder, "shark"), 13)
    rows = get_standings(client)
    assert [rows["house:rulebook"][key] for key in ("points", "points_low")] == [0, 0]
    assert [rows["house:random"][key] for key in ("points", "points_low")] == [None, None]
    (anchor,) = client.get("/api/v1/ladders/classic/entries/shark/").json()["opponents"]
    assert anchor["points"] == pytest.approx(rows["shark"]["points"], abs=0.11)
    for path in ("/ladders/classic/", "/bots/shark/", "/ladders/classic/bots/shark/"):
        assert f"−{-rows['shark']['points']:.1f}" in client.get(path).text


def test_on_a_large_ladder_only_the_standings_have_intervals(ladder, client, monkeypatch):
    monkeypatch.setattr(points, "MAX_PLAYERS_WITH_INTERVALS", 2)
    bot = add_bot(ladder, "shark")
    lose_to_the_anchor(ladder, bot, 13)
    factories.make_version(bot)
    lose_to_the_anchor(ladder, bot, 9)
    second, first = client.get("/api/v1/ladders/classic/entries/shark/").json()["versions"]
    assert second["points_low"] < 0 and first["points"] < 0 and first["points_low"] is None


def test_more_versions_and_ladders_need_no_more_queries(ladder, client):
    bot = add_bot(ladder, "shark")
    lose_to_the_anchor(ladder, bot, 13)

    def count_queries():
        paths = ["/api/v1/bots/shark/ladders/", "/bots/shark/versions/1/"]
        return [len(capture_sql_verbs(lambda path=path: client.get(path))) for path in paths]

    before = count_queries()
    factories.make_version(bot)
    lose_to_the_anchor(ladder, bot, 9)
    seasons.close_season(factories.make_user(), ladder, "A test.")
    update_ladders()
    assert bot.entries.count() == 2 and count_queries() == before


def test_the_migration_computes_what_the_scheduler_would_have(ladder):
    bot, operator = add_bot(ladder, "shark"), factories.make_user()
    lose_to_the_anchor(ladder, bot, 13)
    crash = [factories.crashing_strategy, factories.sensible_strategy]
    play_rated_match(ladder, bot, "house:rulebook", strategies=crash)
    moderation.void_match(operator, ladder, play_rated_match(ladder, bot, "house:random").pk, "No.")
    update_ladders()
    seasons.close_season(operator, ladder, "A test.")

    def read():
        return get_published_ratings(ladder), dict(Lineup.objects.values_list("pk", "points_tally"))

    expected = read()
    Lineup.objects.update(points_tally="")
    RatedPlayer.objects.update(points=None, points_margin=None)
    import_module("arena.ladders.migrations.0008_fill_points_per_deal").fill_points(apps, None)
    assert read() == expected


def test_deals_csv_keeps_bids_and_tricks_after_the_replays_expire(ladder, client):
    strategies = [always_bid(0), always_bid(11)]
    match = play_rated_match(ladder, "house:random", "house:rulebook", strategies=strategies)
    Match.objects.update(replays_expired=True)
    Game.objects.update(replay_file="")
    Game.objects.filter(table=1).update(deal_records=None)
    new, old = csv.DictReader(io.StringIO(download(client, "deals.csv").decode("utf-8-sig")))
    for seat, bot in enumerate(match.games.first().summary.seating):
        expected = [["house:random", "0", "nil"], ["house:rulebook", "11", ""]][bot]
        assert [new[f"{name}_{seat}"] for name in ("bot", "bid", "nil")] == expected
    assert sum(int(new[f"tricks_{seat}"]) for seat in range(4)) == 13
    assert (old["bid_0"], old["tricks_0"]) == ("", "")
    assert {old["points_0"], old["points_1"]} >= {"-220"}
