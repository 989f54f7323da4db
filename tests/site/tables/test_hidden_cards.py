"""Every byte that a seat or a spectator is sent before the end, under every variant."""

import json
import random
import re

import pytest

from arena.tables import access
from arena.tables.players import Player
from arena.tables.presentation.seat_view import build_frames
from arena.tables.presentation.state import build_state
from arena.tables.services import bot_turns, store
from matches import deals
from matches.clock import Clock
from matches.tables.game import TableGame
from matches.tables.messages import Move, SeatFault, TableReport
from spades import RULE_SETS, Rules
from tests.site.factories import make_bot, make_user
from tests.site.tables.helpers import (
    API,
    get_key,
    make_client,
    play_bots,
    play_to_the_end,
    play_turn,
    post,
    reload,
    sit_down,
)
from viewer.cards import card_name

pytestmark = pytest.mark.usefixtures("house_bots")

SECRET = "ownerssecret"
VARIANTS = {name: rules.to_dict() for name, rules in RULE_SETS.items()} | {
    "exchange": {"blind_nil": "always"},
    "everything": {"blind_nil": "always", "team_bidding": True, "jokers": True},
    "three-blind": {"table": "three", "blind_nil": "always", "jokers": True},
}
RANK_WORDS = {"10": "T", "jack": "J", "queen": "Q", "king": "K", "ace": "A"}


def find_cards(text):
    """Return the cards that a text names, by their codes or in words."""
    cards = set(re.findall(r"\b[2-9TJQKALB][CDHS]\b", text))
    for rank, suit in re.findall(r"(\w+) of ([cdhs])(?:lubs|iamonds|earts|pades)", text):
        cards.add(RANK_WORDS.get(rank, rank) + suit.upper())
    cards |= {f"{size[0].upper()}S" for size in re.findall(r"(little|big) joker", text)}
    return {card for card in cards if len(card) == 2}


def get_known_cards(game, round, seat):
    """Return what a person at a real table would have seen in this round, from its moves alone."""
    rules, deck = game.rules, game.get_deck(round.number)
    moves = game.moves[game.get_round_slice(round.number)]
    known = {move.action for move in moves if move.type == "play"}
    if seat is None:
        return known
    if rules.has_draw:
        draws = [move for move in moves if move.type == "draw"]
        for index, move in enumerate(draws):
            known |= set(deck[2 * index : 2 * index + 2]) if move.seat == seat else set()
        if (round.due, round.decision) == (seat, "draw"):
            known.add(deck[2 * len(draws)])
        return known
    side = rules.sides[rules.side_of(seat)]
    blind = [move for move in moves if move.type == "blind" and move.seat in side]
    has_decided = any(move.seat == seat or move.action == "blind_nil" for move in blind)
    behind = max(round.scores) - round.scores[rules.side_of(seat)] >= 100
    if has_decided or rules.blind_nil == "off" or (rules.blind_nil == "behind" and not behind):
        first = (seat - round.dealer - 1) % rules.seats
        known |= set(deck[first : rules.seats * rules.tricks : rules.seats])
    return known | {move.action for move in moves if move.type == "pass" and move.seat in side}


def check_bytes(text, table, seat):
    """Check a response whose frames, if any, are of the last move."""
    game, state = store.load_game(table), json.loads(text)
    bot_seeds = [deals.bot_seed(table.seed, table.board, each) for each in range(table.rules.seats)]
    assert [each for each in (SECRET, table.seed, *map(str, bot_seeds)) if each in text] == []
    for frame in state.pop("frames"):
        round = game.rounds[frame["view"]["round"] - 1]
        assert find_cards(json.dumps(frame)) <= get_known_cards(game, round, seat)
    assert find_cards(json.dumps(state)) <= get_known_cards(game, game.round, seat)
    if seat is not None:
        assert state["view"]["hand"] == game.round.view(seat)["hand"]


@pytest.mark.slow
@pytest.mark.one_database
@pytest.mark.parametrize("variant", VARIANTS)
def test_no_response_has_a_hidden_card_a_seed_a_note_or_a_log(variant, monkeypatch):
    monkeypatch.setattr("matches.deals.new_seed", lambda: deals.seed_hash(variant))
    rng, owner = random.Random(variant), make_user()
    make_bot("shark", owner)
    rules = Rules.from_dict(VARIANTS[variant] | {"max_rounds": 2, "target": 5000})
    # The first seat's person owns the bot, which sits last unless there are only two seats.
    seats = ["me", "open", "open"][: max(2, rules.seats - 1)] + ["shark"] * (rules.seats > 2)
    clients = {0: make_client(owner)}
    url = sit_down(clients[0], rules=rules.to_dict(), seats=seats)
    for seat in range(1, seats.count("open") + 1):
        assert not find_cards(clients[0].get(url, {"since": 0}).text)
        clients[seat] = make_client()
        post(clients[seat], url + "join/")
    clients[None] = make_client(make_user("admin", is_staff=True, is_superuser=True))

    table = reload(get_key(url))
    while not table.is_over:
        query = {"since": max(table.position - 1, 0)}
        for seat, client in clients.items():
            check_bytes(client.get(url, query).text, table, seat)
        request = store.load_game(table).build_request()
        seat, action = request["seat"], rng.choice(request["legal"])
        if seat in clients:
            path = f"{url}actions/?since={table.position}"
            response = post(clients[seat], path, id=request["id"], action=action)
            if not (table := reload(table)).is_over:
                check_bytes(response.text, table, seat)
        else:
            report = TableReport(table.position, [Move(action, 7, SECRET)], logs={seat: SECRET})
            table = bot_turns.accept_report(table.pk, report)
    assert len(store.load_game(table).rounds) == 2


def test_the_check_finds_a_card_that_is_leaked_in_words_or_as_a_code(client):
    table = reload(get_key(sit_down(client)))
    hidden = store.load_game(table).round.hands[1][0]
    for leak in (hidden, card_name(hidden)):
        with pytest.raises(AssertionError):
            check_bytes(json.dumps(build_state(table, Player()) | {"x": leak}), table, None)


@pytest.mark.parametrize("variant", VARIANTS)
def test_frames_from_any_position_are_those_that_were_sent_move_by_move(variant):
    rng = random.Random(variant)
    game = TableGame(Rules.from_dict(VARIANTS[variant]), Clock(), variant, 1, last_round=2)
    frames = []
    while game.due is not None:
        game.apply(rng.choice(game.round.legal_actions()))
        latest = build_frames(game, 0, game.position - 1)
        for frame in latest:
            known = get_known_cards(game, game.rounds[frame["view"]["round"] - 1], 0)
            assert find_cards(json.dumps(frame)) <= known
        frames += latest
    assert [frame["type"] for frame in frames].count("deal") == 1
    for since in rng.sample(range(max(0, game.position - 120), game.position), 5):
        assert build_frames(game, 0, since) == [f for f in frames if f["position"] > since]


def test_notes_logs_and_faults_reach_only_the_bots_owners_and_only_after_the_game(client):
    owner = make_user()
    make_bot("shark", owner)
    owners_client, admin = make_client(owner), make_client(make_user("admin", is_superuser=True))
    seats = ["me", "shark", "house:counter", "shark"]
    url = sit_down(client, rules={"max_rounds": 1}, seats=seats)
    table = play_bots(play_turn(get_key(url)), note=SECRET, log=SECRET)
    fault = SeatFault(3, "crash", "play", f"It wrote {SECRET}.")
    table = bot_turns.accept_report(table.pk, TableReport(table.position, faults=[fault]))

    def read_all(who):
        paths = [API, url + "?since=0", url + "replay/", url + "seats/1/log/", url + "seats/3/log/"]
        return [SECRET in who.get(path).text for path in [*paths, "/api/v1/notices/"]]

    assert not any(read_all(owners_client))
    assert access.read_logs(table, Player(owner)) == access.read_faults(table, Player(owner)) == {}
    play_to_the_end(table, note=SECRET, log=SECRET)
    assert read_all(owners_client) == [False, False, True, True, True, False]
    assert not any(read_all(client) + read_all(admin))
