import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from arena.ladders import fitting, seeding, tallying
from arena.ladders.advance import advance, prepare
from arena.ladders.models import Ladder
from ranking.rating import ENOUGH_BOARDS
from spades import Rules
from tests.site import world
from tests.site.ladders.audit import fresh_ratings
from tests.site.ladders.season import bot_named, join, open_arena, play, published, standings


def test_the_standings_are_open_to_all_and_a_provisional_bot_does_not_head_them(ladder, client):
    bot = join(ladder, "mine")
    play(ladder, bot, "house:rulebook", boards=ENOUGH_BOARDS - 1)
    rows = standings(client)
    assert list(rows) == ["house:rulebook", "mine", "house:random"]
    assert rows["house:rulebook"] == {
        "rank": 1,
        "bot": "house:rulebook",
        "version": 1,
        "elo": 1500,
        "elo_low": 1500,
        "elo_high": 1500,
        "games": 58,
        "provisional": False,
    }
    mine = rows["mine"]
    assert mine["provisional"] and 1500 < mine["elo_low"] < mine["elo"] < mine["elo_high"]
    assert rows["house:random"]["elo"] == 1500 and rows["house:random"]["games"] == 0

    play(ladder, bot, "house:rulebook")
    assert standings(client)["mine"]["rank"] == 1


@pytest.mark.parametrize("slug", ["classic", "three", "solo"])
def test_the_published_ratings_equal_a_fresh_fit_of_the_stored_games(db, slug):
    ladder = open_arena(slug)
    join(ladder, "mine")
    lineups = [
        ["mine", "house:rulebook", "house:random", "house:rulebook"],
        ["house:random", "mine", "house:rulebook", "house:random"],
        ["house:rulebook", "mine", "house:random", "house:rulebook"],
    ]
    for seed, lineup in enumerate(lineups):
        strategies = [world.haphazard(seed * 4 + side) for side in range(ladder.sides)]
        play(ladder, *lineup[: ladder.sides], boards=2, strategies=strategies)
    assert published(ladder) == fresh_ratings(ladder)
    assert Ladder.objects.get().games == 6 * ladder.sides


def test_a_match_is_counted_once_even_if_it_is_offered_again(ladder):
    match = play(ladder, "house:rulebook", "house:random", boards=2)
    before = published(ladder)
    match.tallied = False
    match.save()
    play(ladder, "house:rulebook", "house:random", boards=1)
    assert Ladder.objects.get().games == 6 and published(ladder) != before


def test_taking_in_a_match_costs_the_same_queries_however_many_went_before(ladder):
    bots = [bot_named(ladder, "house:rulebook"), join(ladder, "mine")]

    def queries():
        world.play_match(world.make_match(*bots, rules=ladder.rules, venue=ladder.venue))
        with CaptureQueriesContext(connection) as made:
            assert tallying.take_in(ladder) == 1
        return len(made)

    queries()  # The first meeting also creates rows.
    assert len({queries() for _ in range(5)}) == 1


def test_the_fit_runs_outside_any_transaction(transactional_db, monkeypatch):
    ladder = open_arena()
    inside, real = [], fitting.fit
    monkeypatch.setattr(
        fitting, "fit", lambda *given: inside.append(connection.in_atomic_block) or real(*given)
    )
    play(ladder, "house:rulebook", "house:random")
    assert inside == [False]


def test_a_slower_schedulers_fit_does_not_replace_a_newer_one(ladder, monkeypatch):
    stale, real = Ladder.objects.get(), fitting.fit

    def overtaken(*given):
        monkeypatch.undo()
        ratings = real(*given)
        play(ladder, "house:random", "house:rulebook")
        return ratings

    play(ladder, "house:rulebook", "house:random")
    stale.refresh_from_db()
    stale.players.update(elo=0)
    monkeypatch.setattr(fitting, "fit", overtaken)
    fitting.refit(stale)
    assert published(ladder) == fresh_ratings(ladder)


def test_a_release_that_fits_differently_refits_a_settled_ladder_at_start_up(ladder, monkeypatch):
    play(ladder, "house:rulebook", "house:random", boards=2, winner=None)
    monkeypatch.setattr("ranking.elo.Z95", 3)
    assert published(ladder) != fresh_ratings(ladder)
    Ladder.objects.update(fit_seconds=0)
    prepare()
    advance()
    assert published(ladder) == fresh_ratings(ladder)


def test_seeding_takes_a_versions_elo_or_else_its_bots(ladder, client):
    strong, unplayed = join(ladder, "strong"), join(ladder, "unplayed")
    play(ladder, strong, "house:rulebook")
    elo = standings(client)["strong"]["elo"]
    first, second = strong.live_version, world.make_version(strong)
    versions = [first, second, unplayed.live_version]
    for rules in (Rules(target=200), Rules.named("solo")):
        assert seeding.elo_of(versions, rules) == {first.pk: elo, second.pk: elo}
