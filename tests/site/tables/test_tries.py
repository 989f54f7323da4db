"""Trying a position of a finished game."""

import json
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from django.db import connection, transaction

from arena.games.models import Match, Venue
from arena.tables.models import Table
from arena.tables.players import Player
from arena.tables.services import creation, seating, store, tries
from arena.tables.signals import find_review
from matches import replay
from matches.protocol import rebuild_requests
from matches.review import ActionValue, DecisionReview, Review
from spades import RULE_SETS, Rules
from tests.site.factories import (
    make_bot,
    make_match,
    make_random_strategy,
    make_user,
    play_match,
    sensible_strategy,
)
from tests.site.tables.helpers import (
    API,
    get_key,
    make_client,
    play_to_the_end,
    play_turn,
    post,
    reload,
    sit_down,
)
from tests.site.tables.test_deals import play_source
from viewer.frames import build_frames

pytestmark = pytest.mark.usefixtures("house_bots")

ONE_ROUND = Rules(max_rounds=1)


def get_try_url(match, index, round=1):
    return f"/matches/{match.pk}/games/1/0/try/?round={round}&index={index}"


def start(client, match, index, round=1):
    response = client.post(get_try_url(match, index, round))
    assert response.status_code == 302, response.text
    return reload(get_key(response.url))


def get_state(client, table):
    return client.get(f"{API}{table.key}/").json()


@pytest.mark.parametrize("name", RULE_SETS)
def test_at_every_kind_of_decision_the_person_is_asked_what_the_seat_was_asked(name):
    rules = RULE_SETS[name].with_options(["max_rounds=2", "target=5000"])
    bots = [make_bot(f"bot{n}") for n in range(len(rules.sides))]
    strategies = [make_random_strategy(n) for n in range(len(bots))]
    game = play_match(make_match(*bots, rules=rules), strategies=strategies).games.get(table=0)
    source, player = game.read_replay(), Player(make_user())
    actions = source.rounds[1].actions
    for index in {0, *{action.type: index for index, action in enumerate(actions)}.values()}:
        seat = actions[index].seat
        table = tries.start_try(player, game, 2, index)
        asked = [json.loads(line) for line in rebuild_requests(source, seat)]
        asked = [each for each in asked if each.get("round") == 2 and "legal" in each]
        original = asked[sum(action.seat == seat for action in actions[:index])]
        assert table.host_seat == seat
        assert store.load_game(table).build_request() | {"id": 0} == original | {"id": 0}


def test_a_try_outlasts_a_restart_ends_with_its_round_and_is_compared_with_the_game(client):
    match = play_source()
    source = match.games.get(board=1, table=0).read_replay()
    table = start(client, match, index=13, round=2)
    store._get_cached_game.cache_clear()
    state = get_state(client, table)
    assert state["deal"]["stage"] == "trick 3"
    assert state["deal"]["earlier_tricks"] == state["request"]["history"]
    assert {seat["name"] for seat in state["seats"]} == {"Guest", "house:search"}

    play_to_the_end(table)
    comparison = get_state(client, table)["comparison"]
    assert comparison["text"] == "You scored the same as in the original game."
    played = replay.decode(client.get(f"{API}{table.key}/replay/").content)
    replay.verify(played)
    assert [each.deck for each in played.rounds] == [each.deck for each in source.rounds[:2]]
    position = f"round=2&amp;step=13&amp;player={table.host_seat}"
    result = client.get(f"/tables/{table.key}/result/").text
    assert f"/matches/{match.pk}/games/1/0/#review&amp;{position}" in result
    assert f"/tables/{table.key}/replay/#review=start&amp;{position}" in result
    listed = client.get("/tables/").text
    assert "A try: round 2, trick 3" in listed
    assert not any(word in listed for word in ("Won", "Lost", "Tied"))
    assert client.post(f"/tables/{table.key}/next/").status_code == 400


def test_the_review_judges_the_choice_once_it_is_made_and_names_the_best_at_the_end(client):
    match = play_source(ONE_ROUND)
    seat = match.games.get(board=1, table=0).read_replay().rounds[0].actions[0].seat
    values = [ActionValue(4, 30, 0, 0.6), ActionValue(5, 27, 4, 0.6), ActionValue(3, 7, 2, 0.5)]
    decisions = [
        DecisionReview(1, index, who, "bid", 3, 4, 23, 2, mark, values, 50)
        for index, who, mark in [
            (0, seat, "mistake"),
            (5, (seat + 1) % 4, "blunder"),
            (8, seat, None),
            (12, seat, "inaccuracy"),
        ]
    ]

    def answer(**kwargs):
        return Review(game="", round_count=1, rounds=[], players=[], decisions=decisions)

    find_review.connect(answer)
    try:
        table = start(client, match, 0)
    finally:
        find_review.disconnect(answer)
    assert get_state(client, table)["deal"]["choices"] is None
    play_turn(table, lambda request: 5)
    choices = get_state(client, table)["deal"]["choices"]
    assert choices["you"]["verdict"] == "not clearly worse than the best"
    assert choices["original"]["verdict"] == "about 23 points lost"
    assert choices["best"] is None
    play_to_the_end(table)
    assert get_state(client, table)["deal"]["choices"]["best"]["name"] == "a bid of 4"
    assert "try/?round=1&amp;index=12" in client.get(f"/tables/{table.key}/result/").text


def test_the_decision_at_which_a_fault_ended_the_game_can_be_tried(client):
    def crash_in_trick_3(request):
        assert len(request.get("history", ())) < 2
        return sensible_strategy(request)

    match = make_match(make_bot("one"), make_bot("two"))
    play_match(match, strategies=[crash_in_trick_3, sensible_strategy])
    (fault,) = match.games.get(table=0).read_replay().result.faults
    assert client.post(get_try_url(match, fault.action + 1)).status_code == 400
    table = play_to_the_end(start(client, match, fault.action))
    state = get_state(client, table)
    assert table.host_seat == fault.seat
    assert state["deal"]["choices"]["original"] is state["comparison"]["original"] is None
    assert "no score to compare" in client.get(f"/tables/{table.key}/result/").text


def test_the_link_back_counts_an_earlier_fault_as_the_viewer_does():
    def crash_at_play(request):
        assert request["type"] == "bid"
        return 3

    match = make_match(*map(make_bot, "abc"), rules=Rules("three", max_rounds=1))
    play_match(match, strategies=[crash_at_play, sensible_strategy, sensible_strategy])
    game = match.games.get(table=0)
    position = tries.find_position(Player(), game, 1, 10)
    assert position.url.endswith(f"#review&round=1&step=11&player={position.seat}")
    (round,), _ = build_frames(game.read_replay())
    assert round.frames[12]["action"]["choice"] == game.read_replay().rounds[0].actions[10].action


def test_a_link_alone_makes_no_table_and_a_second_click_makes_no_second_one(client):
    match = play_source(ONE_ROUND)
    assert "round 1, trick 2" in client.get(get_try_url(match, 9)).text
    assert not Table.objects.exists()
    first = start(client, match, 9)
    assert start(client, match, 9) == first
    url = sit_down(client, deal={"match": match.pk, "index": 9})
    assert get_key(url) == first.key

    play_turn(first)
    second = reload(get_key(client.post(f"/tables/{first.key}/again/").url))
    assert (reload(first).state, second.position) == ("abandoned", 9)


def test_a_new_try_closes_the_oldest_and_counts_towards_the_limits(client, settings):
    match = play_source(ONE_ROUND)
    game = reload(get_key(sit_down(client)))
    tables = [game, *(start(client, match, index) for index in range(4))]
    assert [reload(table).is_over for table in tables] == [False, True, False, False, False]
    assert tables[1].key not in client.get("/tables/").text
    assert game.key in client.get("/").text
    for limit, value in [("SPAR_TABLES_PER_PERSON", 3), ("SPAR_TABLES_PER_HOUR", 5)]:
        usual = getattr(settings, limit)
        setattr(settings, limit, value)
        assert client.post(get_try_url(match, 4)).status_code == 429
        setattr(settings, limit, usual)
    assert Table.objects.filter(state="playing").count() == 4


def test_the_tries_of_a_class_of_guests_do_not_use_up_its_games(settings):
    assert settings.SPAR_GUEST_TRIES_PER_HOUR >= 9 * 200
    settings.SPAR_GUEST_TABLES_PER_HOUR, settings.SPAR_GUEST_TRIES_PER_HOUR = 1, 2
    url = get_try_url(play_source(ONE_ROUND), 0)
    assert [make_client().post(url).status_code for _ in range(3)] == [302, 302, 429]
    assert [post(make_client(), API).status_code for _ in range(2)] == [201, 429]


def test_only_a_position_that_exists_and_may_be_watched_can_be_tried(client, settings):
    match = play_source(ONE_ROUND)

    def statuses(url):
        return {client.get(url).status_code, client.post(url).status_code}

    for round, index in [(0, 0), (2, 0), (1, -1), (1, 56), (1, "x"), ("", ""), (1, 10**30)]:
        assert statuses(get_try_url(match, index, round)) == {400}
    assert post(client, API, deal={"match": match.pk, "index": 1, "seat": 1}).status_code == 400
    for change, expected in [
        ({"held_back": True}, 404),
        ({"held_back": False, "state": "playing"}, 409),
        ({"state": match.state, "replays_expired": True}, 410),
    ]:
        Match.objects.update(**change)
        assert statuses(get_try_url(match, 0)) == {expected}
    Match.objects.update(replays_expired=False)
    settings.SPAR_TABLE_GUESTS = False
    assert client.get(get_try_url(match, 7)).url.endswith("try/%3Fround%3D1%26index%3D7")
    assert not Table.objects.exists()


def test_a_game_that_is_not_finished_gives_no_position_even_to_its_player():
    user = make_user()
    client, table = make_client(user), creation.create_table(Player(user), Rules())
    url = f"/tables/{table.key}/try/?round=1&index=0"
    assert [client.get(url).status_code, client.post(url).status_code] == [409, 409]
    seating.leave(Player(user), table)
    assert [client.get(url).status_code, client.post(url).status_code] == [409, 409]


def test_a_try_of_a_private_match_shows_no_other_hand_and_reaches_nobody_else(client):
    venue, organiser = Venue.objects.create(name="Exam", url="/", public=False), make_user("boss")
    venue.organisers.add(organiser)
    match, own = play_source(ONE_ROUND, venue=venue), make_client(organiser)
    assert client.get(get_try_url(match, 9)).status_code == 404
    table = start(own, match, 9)
    shown = own.get(f"{API}{table.key}/?since=0").text
    hands = store.load_game(table).round.hands
    hidden = [card for seat, hand in enumerate(hands) if seat != table.host_seat for card in hand]
    assert not any(f'"{secret}"' in shown for secret in [*hidden, match.seed])
    play_to_the_end(table)
    for path in ("", "replay/", "story/", "result/", "try/?round=1&index=0"):
        assert client.get(f"/tables/{table.key}/{path}").status_code == 404
        assert own.get(f"/tables/{table.key}/{path}").status_code == 200


def test_ones_own_game_leads_to_its_review_and_its_positions(client):
    table = play_to_the_end(get_key(sit_down(client, rules={"max_rounds": 1})))
    link = f"/tables/{table.key}/replay/#review=start&amp;player=0"
    assert link in client.get(f"/tables/{table.key}/result/").text
    assert link in client.get("/tables/").text
    url = sit_down(client, deal={"id": table.key, "index": 20})
    back = client.get(url).json()["deal"]["position_url"]
    assert back.startswith(f"/tables/{table.key}/replay/#review&round=1&step=20")


@pytest.mark.django_db(transaction=True)
def test_locking_gives_two_requests_at_once_the_same_try():
    game, player = play_source(ONE_ROUND).games.first(), Player(make_user())

    def start_on_another_connection():
        try:
            return tries.start_try(player, game, 1, 9)
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        with transaction.atomic():
            first = tries.start_try(player, game, 1, 9)
            second = pool.submit(start_on_another_connection)
            wait([second], timeout=0.5)
        assert second.result() == first
