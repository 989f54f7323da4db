"""Lists of matches, a match's page, and the home page's game."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils.html import strip_tags

from arena.games import featured, lifecycle, swings
from arena.games.models import Venue
from matches.seating import seating
from matches.summary import GameSummary, summarise
from spades import Rules
from tests.site.factories import (
    crashing_strategy,
    make_bot,
    make_match,
    make_version,
    play_match,
    reckless_strategy,
    sensible_strategy,
)
from tests.site.games.helpers import make_played_match
from tests.viewer.sample_games import NAMES, play_board
from viewer.report.games import score_game
from viewer.report.worst_deals import find_worst_deals

pytestmark = pytest.mark.django_db


def get_text(response):
    return " ".join(strip_tags(response.text).split())


def test_matches_are_filtered_alike_on_the_page_and_in_the_api(client):
    ann, ben, house = make_bot("Ann"), make_bot("ben"), make_bot("house:rulebook")
    won = play_match(make_match(ann, ben))
    lost = play_match(make_match(ann, house), winner=1)
    faulted = play_match(make_match(ben, ann), strategies=[crashing_strategy, sensible_strategy])
    drawn = play_match(make_match(ann, ben), winner=None)
    void = play_match(make_match(ann, ben), winner=1)
    lifecycle.void_match(void, "A test.")
    waiting = make_match(ben, house)
    cases = {
        "": [waiting, void, drawn, faulted, lost, won],
        "bot=ann": [void, drawn, faulted, lost, won],
        "bot=ben&opponent=rulebook": [waiting],
        "bot=Ann&lost=true": [lost],
        "bot=Ann&lost=false&opponent=house:rulebook": [lost],
        "bot=ben&lost=true&faulted=true": [faulted],
        "bot=Ann&faulted=true": [],
        "faulted=true": [faulted],
        "state=playing&kind=ladder": [waiting],
        f"venue={won.venue_id}": [won],
    }
    for query, matches in cases.items():
        assert list(client.get(f"/matches/?{query}").context["page"]) == matches, query
        rows = client.get(f"/api/v1/matches/?{query}").json()["results"]
        assert [row["id"] for row in rows] == [match.pk for match in matches], query


@pytest.mark.parametrize(
    ("query", "message"),
    [("opponent=nobody", "No bot has this name."), ("lost=true", "the bot whose losses")],
)
def test_an_invalid_filter_is_refused_with_the_reason(client, query, message):
    assert message in client.get(f"/matches/?{query}").text
    response = client.get(f"/api/v1/matches/?{query}")
    assert response.status_code == 400
    assert message in response.text


def test_a_bot_against_its_older_self_is_listed_once_and_told_apart_by_version(client):
    bot = make_bot("mine")
    old = make_bot("placeholder")
    old.live_version = bot.live_version
    make_version(bot)
    match = play_match(make_match(bot, old))
    assert list(client.get("/matches/?bot=mine").context["page"]) == [match]
    assert "mine v2 won by 2 games to 0." in client.get(match.get_absolute_url()).text
    payload = client.get(f"{match.get_absolute_url()}games/1/0/story/").json()
    assert payload["games"][0]["sides"] == ["mine v2", "mine v1"]


def test_a_waiting_match_shows_its_queue_position_and_reloads_when_it_is_over(client):
    bots = make_bot("one"), make_bot("two")
    _, match = make_match(*bots), make_match(*bots)
    url = match.get_absolute_url()
    page = get_text(client.get(url))
    assert "2nd in the queue No worker with a sandbox is connected." in page
    assert client.get(f"/api/v1{url}").json()["queue_position"] == 2
    assert "HX-Refresh" not in client.get(url, headers={"HX-Request": "true"})
    play_match(match)
    assert client.get(url, headers={"HX-Request": "true"})["HX-Refresh"] == "true"
    assert "hx-trigger" not in client.get(url).text


def test_a_match_page_says_who_won_why_and_under_which_rules(client):
    page = get_text(client.get(make_played_match().match.get_absolute_url()))
    assert "steady won by 2 games to 0. wild was set 4 times, and steady was " in page
    assert "the highest score after 2 rounds wins." in page

    bots = make_bot("one"), make_bot("two")
    drawn = play_match(make_match(*bots), winner=None)
    assert "one and two drew the match." in client.get(drawn.get_absolute_url()).text
    crashed = play_match(make_match(*bots), strategies=[crashing_strategy, sensible_strategy])
    page = get_text(client.get(crashed.get_absolute_url()))
    assert "two won by 2 games to 0. one crashed in 2 games." in page
    cancelled = make_match(*bots)
    lifecycle.cancel_match(cancelled, "The cup was called off.")
    assert "cancelled. The cup was called off." in get_text(
        client.get(cancelled.get_absolute_url())
    )


@pytest.mark.parametrize(
    ("loser_totals", "headline"),
    [({"faults": 1}, "one won with fewer faults."), ({"points": 70}, "one won by 30 points.")],
)
def test_a_match_page_explains_a_tie_break(client, loser_totals, headline):
    match = play_match(make_match(make_bot("one"), make_bot("two")), winner=None)
    match.participants.update(points=100)
    match.participants.filter(position=1).update(rank=2, **loser_totals)
    page = get_text(client.get(match.get_absolute_url()))
    assert f"{headline} one and two won the same number of games." in page


def make_summary(board, table, deal_points):
    bots = seating(Rules(), 2, board, table)
    return GameSummary(board, table, bots, [1, 2], [0, 0], [], "target", 0, deal_points)


def test_swings_are_each_bots_worst_deals_summed_over_both_tables():
    games = [
        # Good cards score at both tables, so they make no swing. Only one table played deal 4.
        make_summary(1, 0, [[130, 0], [70, 50], [40, 40], [900, 0]]),
        make_summary(1, 1, [[0, 130], [51, -70], [40, 41]]),
        make_summary(2, 0, [[10, 0], [20, 0], [30, 0]]),
        make_summary(2, 1, [[0, 0], [0, 0], [0, 0]]),
    ]
    found = swings.find_largest_swings(games)
    assert [swing[:5] for swing in found] == [
        (141, 1, 2, 0, 1),
        (30, 2, 3, 0, 1),
        (20, 2, 2, 0, 1),
        (1, 1, 3, 1, 0),
    ]
    assert found[0].holdings == [(0, (70, -70), (0, 1)), (1, (51, 50), (1, 0))]


@pytest.mark.parametrize("rules", ["classic", "three", "solo"])
def test_swings_are_the_worst_deals_that_spar_report_finds_in_the_replays(rules):
    replays = play_board(rules)
    found = swings.find_largest_swings(map(summarise, replays))
    worst, _ = find_worst_deals([[score_game("", replay) for replay in replays]], 2, {})
    assert found and {(NAMES[each.beaten], each.round, each.points) for each in found} == {
        (bot.name, deal.round, deal.loss) for bot, deals in worst.items() for deal in deals
    }


def test_every_beaten_bot_has_swings_although_a_much_weaker_bot_is_always_last():
    points = [[50, 20, 40, -100], [30, 35, 10, -90], [60, 50, 55, -80]]
    games = [
        GameSummary(1, table, seating(Rules(table="solo"), 4, 1, table), [], [], [], "", 3, points)
        for table in range(4)
    ]
    found = swings.find_largest_swings(games)
    assert [(swing.beaten, swing.best, swing.round, swing.points) for swing in found] == [
        (3, 0, 1, 600),
        (3, 0, 3, 560),
        (1, 0, 1, 120),
        (2, 1, 2, 100),
        (2, 0, 1, 40),
        (1, 0, 3, 40),
        (0, 1, 2, 20),
    ]
    assert all(sum(holding.gap for holding in each.holdings) == each.points for each in found)


@pytest.mark.parametrize("table", ["solo", "three", "two"])
def test_pages_and_swings_work_for_every_number_of_sides(client, table):
    rules = Rules(table=table, max_rounds=2)
    bots = [make_bot(f"bot{side}") for side in range(len(rules.sides))]
    match = play_match(make_match(*bots, rules=rules, boards=2))
    rows = client.get(match.get_absolute_url()).context["swings"]
    assert rows
    for row in rows:
        assert sum(better - worse for _, better, worse in row["holdings"]) == row["swing"].points
    game = match.games.last().get_absolute_url()
    assert client.get(game).status_code == 200
    assert len(client.get(f"{game}story/").json()["tables"]) == len(bots) - 1


def test_the_api_gives_each_games_result_and_the_url_of_its_replay(client):
    played = make_played_match()
    (match,) = client.get("/api/v1/matches/").json()["results"]
    assert [(bot["bot"], bot["rank"], bot["wins"]) for bot in match["bots"]] == [
        ("steady", 1, 2),
        ("wild", 2, 0),
    ]
    game = client.get(match["games"]).json()["results"][1]
    assert (game["board"], game["table"], game["seating"]) == (1, 1, [1, 0, 1, 0])
    assert client.get(game["replay"]).json()["result"]["scores"] == game["scores"][::-1]
    assert client.get(f"/api/v1/matches/{played.match.pk}/games/1/1/").json() == game


def test_the_home_page_plays_the_closest_public_game_without_a_fault(client):
    assert "No game has been played here yet." in client.get("/").text
    bots = make_bot("one"), make_bot("two")
    private = Venue.objects.create(name="Private", url="/", public=False)
    close = play_match(make_match(*bots), winner=None)
    play_match(
        make_match(*bots, rules=Rules(max_rounds=3)),
        strategies=[sensible_strategy, reckless_strategy],
    )
    play_match(make_match(*bots), strategies=[crashing_strategy, sensible_strategy])
    play_match(make_match(*bots, venue=private), winner=None)
    assert featured.choose_featured_game().match == close
    assert f"{close.get_absolute_url()}games/1/0/story/?for=preview" in client.get("/").text


def test_pages_make_few_queries_and_no_more_for_more_matches_or_boards(client):
    played = make_played_match()
    client.force_login(played.ada)

    def count_queries(match):
        url = match.get_absolute_url()
        pages = ["/matches/?bot=wild&opponent=steady&lost=true", url, f"{url}games/1/0/"]
        counts = []
        for page in [*pages, *(f"/api/v1{path}" for path in (*pages, f"{url}games/"))]:
            with CaptureQueriesContext(connection) as captured:
                assert client.get(page).status_code == 200
            counts.append(len(captured))
        return counts

    few = count_queries(played.match)
    more = [play_match(make_match(*played.bots, boards=4)) for _ in range(3)]
    assert count_queries(more[-1]) == few
    assert max(few) <= 9
