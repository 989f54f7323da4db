"""Playing a deal of a finished game again."""

import json

import pytest

from arena.games.models import Match, Venue
from arena.tables.models import Table
from arena.tables.services import bot_turns, deals, opponents
from matches import replay
from matches.protocol import rebuild_requests
from matches.tables.messages import SeatFault, TableReport
from spades import Rules
from tests.site.factories import make_bot, make_match, make_user, make_version, play_match
from tests.site.tables.helpers import (
    API,
    get_key,
    get_player_at,
    make_client,
    play_to_the_end,
    post,
    reload,
    sit_down,
)

pytestmark = pytest.mark.usefixtures("house_bots")


def play_source(rules=None, **options):
    rules = rules or Rules(max_rounds=3, target=5000)
    bots = [make_bot(f"bot{n}", make_user(f"author{n}")) for n in range(len(rules.sides))]
    return play_match(make_match(*bots, rules=rules, boards=2, **options), winner=None)


@pytest.mark.parametrize("table", ["partners", "solo", "three", "two"])
def test_the_same_moves_with_the_same_cards_give_the_same_result(client, table):
    match = play_source(Rules(table=table, max_rounds=3, target=5000))
    source = match.games.get(board=2, table=1).read_replay()
    url = sit_down(client, deal={"match": match.pk, "board": 2, "table": 1, "round": 2, "seat": 1})
    state = client.get(url).json()
    originals = [json.loads(line) for line in rebuild_requests(source, 1)]
    first = next(each for each in originals if each.get("round") == 2)
    assert state["request"] | {"id": 0} == first | {"id": 0}
    assert [seat["name"] for seat in state["seats"]][::2] == [s.name for s in source.seats][::2]

    play_to_the_end(get_key(url))
    comparison = client.get(url).json()["comparison"]
    assert comparison["you"] | {"name": source.seats[1].name} == comparison["original"]
    assert comparison["text"] == f"You scored the same as {source.seats[1].name} with these cards."
    game = replay.decode(client.get(url + "replay/").content)
    replay.verify(game)
    assert [each.deck for each in game.rounds] == [each.deck for each in source.rounds[:2]]
    following = deals.play_next_deal(get_player_at(get_key(url), 1), reload(get_key(url)))
    assert (following.deal_round, following.deal["has_next_round"]) == (3, False)


def test_a_worse_result_is_compared_with_the_first_try_at_ones_own_table(client):
    first = play_to_the_end(get_key(sit_down(client, rules={"max_rounds": 1})))
    url = sit_down(client, deal={"id": first.key})
    post(client, url + "actions/", id=2, action=13)
    play_to_the_end(get_key(url))
    comparison = client.get(url).json()["comparison"]
    assert comparison["you"]["points"] == -160
    assert comparison["difference"] == -160 - first.scores[0]
    assert "points less than the original player" in comparison["text"]


def test_a_late_round_counts_as_more_than_one_new_table(client, settings):
    settings.SPAR_TABLES_PER_HOUR = 3
    deal = {"match": play_source(Rules(max_rounds=12, target=5000)).pk, "board": 1, "table": 0}
    statuses = [post(client, API, deal=deal | {"round": n}).status_code for n in (12, 12, 11, 1)]
    assert statuses == [201, 429, 201, 429]


def test_only_rounds_that_were_played_and_may_be_seen_can_be_played(client):
    match = play_source()
    live = get_key(sit_down(make_client()))

    def status(**deal):
        return post(client, API, deal=deal).status_code

    assert [status(match=match.pk, round=number) for number in (0, 4)] == [400, 400]
    assert status(match=match.pk, seat=4) == 400
    assert status(id=live) == 409
    for change, expected in [
        ({"held_back": True}, 404),
        ({"held_back": False, "state": "playing"}, 409),
    ]:
        Match.objects.update(**change)
        assert status(match=match.pk) == expected
    assert Table.objects.count() == 1


def test_a_deal_of_a_private_match_reaches_nobody_else(client):
    venue, organiser = Venue.objects.create(name="Exam", url="/", public=False), make_user("boss")
    venue.organisers.add(organiser)
    match = play_source(venue=venue)
    assert post(client, API, deal={"match": match.pk}).status_code == 404
    url = sit_down(make_client(organiser), deal={"match": match.pk})
    table = reload(get_key(url))
    bot_turns.accept_report(table.pk, TableReport(0, faults=[SeatFault(1, "crash", "bid", "AS")]))
    play_to_the_end(table)
    owner = table.seats.get(number=1).version.bot.owners.get()
    (notice,) = owner.notices.all()
    assert "crashed" in notice.text
    assert table.key not in notice.url
    for other in (client, make_client(owner)):
        paths = [url, url + "replay/", url + "seats/1/log/"]
        assert [other.get(path).status_code for path in paths] == [404] * 3
        assert post(other, API, deal={"id": table.key}).status_code == 404


def test_a_version_that_the_player_may_not_seat_is_substituted(client):
    match = play_source()
    partner, rival = (each.bot for each in match.participants.all())
    make_version(partner)
    opponents.set_opted_out(rival, True)
    table = reload(get_key(sit_down(client, deal={"match": match.pk})))
    assert table.deal["substitutes"] == [
        "house:counter v1 played in place of bot1 v1.",
        "bot0 v2 played in place of bot0 v1.",
    ]
