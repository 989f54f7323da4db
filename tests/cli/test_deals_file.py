import json
from random import Random

import pytest

from matches.in_process import play_in_process
from matches.replay import ReplayError, decode, encode, verify
from spades import Round, Rules
from spar.errors import UsageError
from spar.options import make_match_settings
from tests.matches.games import play_casually, play_games
from tests.support import SHORTEST_BOT, spar

HANDS = ["AKQJT98765432" + suit for suit in "SHDC"]
PLAIN = "\n".join(HANDS) + "\n"
SHORT_HAND = PLAIN.replace("2H", "H")


@pytest.fixture
def read(tmp_path):
    def read(text, *options, rules=None, encoding="utf-8"):
        path = tmp_path / "deals.txt"
        path.write_bytes(text.encode(encoding))
        return make_match_settings(rules, list(options), "seed", None, None, deals=path)

    return read


def play(settings, boards=1):
    bots = [("bot", play_casually)] * len(settings.rules.sides)
    return [game.replay for game in play_in_process(settings, bots, range(1, boards + 1))]


@pytest.mark.parametrize("name", ["classic", "jokers", "solo", "three", "two"])
def test_each_seat_gets_its_hand_at_every_table_and_in_every_round(read, name):
    rules, random = Rules.named(name), Random(name)
    decks = [random.sample(rules.deck, len(rules.deck)) for _ in range(4)]
    size = rules.tricks
    deals = [[deck[seat * size :][:size] for seat in range(rules.seats)] for deck in decks]
    text = "\n\n".join("\n".join(map(" ".join, hands)) for hands in deals)
    for replay in play(read(text, "max_rounds=2", rules=name), boards=2):
        assert replay.rounds[0].dealer == rules.seats - 1
        for record, hands in zip(replay.rounds, deals[2 * replay.board - 2 :][:2], strict=True):
            round = Round(rules, record.deck, record.dealer)
            while round.decision == "draw":
                round.apply("keep")
            assert list(map(set, round.hands)) == list(map(set, hands))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (PLAIN.replace("\n", " \r\n").lower(), "utf-16"),
        ("# Thirteen of a suit\n\n" + " / ".join(HANDS) + "  # each", "utf-8-sig"),
        ("Dealer: seat 3\n\n" + PLAIN.replace("\n", "\n# A note\n"), "utf-8"),
        ("\n".join(f"Seat {seat}: {HANDS[seat]}" for seat in (2, 0, 3, 1)), "utf-8"),
    ],
)
def test_a_deal_may_be_typed_and_saved_in_several_ways(read, text, encoding):
    assert read(text, encoding=encoding).given_boards == read(PLAIN).given_boards


def test_the_dealer_can_be_given_for_each_deal(read):
    boards = read(f"dealer: 1\n{PLAIN}{PLAIN}\ndealer 0\n{PLAIN}").given_boards
    assert [board.first_dealer for board in boards] == [1, 3, 0]


@pytest.mark.parametrize(
    ("text", "rounds", "words"),
    [
        ("# Nothing\n", 1, "has no deal"),
        ("PK\3\4\0\0", 1, "not a text file"),
        (SHORT_HAND, 1, "line 2: Seat 1 has 12 cards"),
        (PLAIN.replace("2D", "D 2X"), 1, "line 3: '2X' is not a card"),
        (PLAIN.replace("2D", "D 2S"), 1, "line 1: This deal is not valid. 2S is dealt more than"),
        (PLAIN + "\n" + HANDS[0], 1, "line 6: This deal is not valid. These rules need 4 hands"),
        ("4: " + PLAIN, 1, "line 1: A seat is a number from 0 to 3, not '4'"),
        ("1: " + PLAIN, 1, "line 2: Seat 1 already has a hand"),
        ("dealer: north\n" + PLAIN, 1, "not 'north'"),
        (PLAIN + "dealer: 1\n\n" + PLAIN, 1, "line 5: Put the dealer above its hands"),
        (PLAIN + "\ndealer: 2\n" + PLAIN, 2, "line 6: The dealer moves on .* it is seat 0"),
        (PLAIN * 3, 2, "has 3 deals, but each board needs 2"),
    ],
)
def test_a_mistake_is_named_with_its_line(read, text, rounds, words):
    with pytest.raises(UsageError, match=words):
        read(text, f"max_rounds={rounds}")


def test_a_replay_of_given_deals_is_marked_and_verified_only_on_request(read):
    given, seeded = (decode(encode(replay)) for replay in play(read(PLAIN), boards=2)[:2])
    assert (given.given_deals, seeded.given_deals) == (True, False)
    assert b"given_deals" not in encode(play_games()[0].replay)
    verify(seeded)
    verify(given, allow_given_deals=True)
    with pytest.raises(ReplayError, match="chosen by a user"):
        verify(given)
    given.result.scores[0] += 1
    with pytest.raises(ReplayError, match="the rules give"):
        verify(given, allow_given_deals=True)


def test_a_match_plays_the_whole_file_and_its_replays_open(tmp_path, monkeypatch, run_spar):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bot.py").write_text(SHORTEST_BOT)
    (tmp_path / "deals.txt").write_text(PLAIN * 3)
    match = ["match", "bot.py", "bot.py", "--deals", "deals.txt", "--sandbox", "none"]
    document = json.loads(spar(*match, "--replays", "games", "--json").stdout)
    assert document["boards"] == 3
    assert {row["stats"]["tricks"] for row in document["standings"]} == {39}
    too_many = run_spar(*match, "--boards", 4)
    assert too_many.returncode == 2 and "only enough for 3" in too_many.stderr

    verified = run_spar("verify", "games")
    assert verified.returncode == 0 and "In 6 games, the cards were chosen" in verified.stdout
    first = tmp_path / "games/board-0001-table-0.json"
    seed_hash = json.loads(first.read_text())["match"]["seed_hash"]
    assert run_spar("verify", first, "--seed-hash", seed_hash).returncode == 1
    assert run_spar("view", first, "--output", "game.html").returncode == 0
