"""The text of positions, and `spar test`."""

import json

import pytest

from spades import Rules
from spar.errors import UsageError
from spar.positions.builder import read_positions
from tests.support import spar

POSITION = """\
position: Partner is winning
dealer: West
scores: 120 -40
bids: 3 nil 4 2
played: KH 2H
hand: 2C 5C 9C 3D 4D TD 3H 9H AH 2S 7S JS AS
expect: 3H 9H
"""
HAND = "hand: 2C 5C 9C 3D 4D TD 3H 9H AH 2S 7S JS AS"
FIRST_LEGAL_BOT = """\
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    if "legal" in message:
        assert message["type"] != "blind"
        print("thinking about", message["type"], file=sys.stderr, flush=True)
        reply = {"id": message["id"], "action": message["legal"][0], "note": "first"}
        print(json.dumps(reply), flush=True)
"""


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "p.txt").write_bytes(text.encode(encoding))
        [position] = read_positions(tmp_path / "p.txt", Rules())
        return position

    return read


def test_a_position_needs_no_hidden_hand(read):
    position = read(POSITION)
    request = position.round.request()
    assert (request["type"], request["seat"], request["legal"]) == ("play", 0, ["3H", "9H", "AH"])
    assert (request["bids"], request["scores"]) == ([4, 2, 3, 0], [120, -40])
    assert [position.accepts(card) for card in request["legal"]] == [True, True, False]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "  \r\n\r\n"),
        ("dealer: West", "DEALER : w # North leads"),
        ("120 -40", "+120, −40"),
        ("dealer: West\nscores: 120 -40\nbids: 3", "scores: 120/-40\nbids: North 3"),
        ("3 nil 4 2", "N 3, E 0,\n  South 4, West 2"),
        (HAND, "South: ♠AJ72 ♥A93 ♦1043 ♣952"),
        (HAND, "hand:\n S: A J 7 2\n H: A 9 3\n D: T 4 3\n C: 9 5 2"),
        (HAND, f"{HAND}\nNorth: KQ3.KQJ.AKQ.AKQJ"),
        ("3H 9H\n", "3h or 9♥"),
    ],
)
def test_other_ways_to_write_it_give_the_same_position(read, old, new):
    clean, changed = read(POSITION), read(POSITION.replace(old, new))
    assert (changed.round.request(), changed.expected) == (clean.round.request(), clean.expected)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_are_read(read, encoding):
    assert read(POSITION.replace("Partner", "Bjørn #2"), encoding).name == "Bjørn #2 is winning"


@pytest.mark.parametrize(
    ("text", "decision", "seat", "expected"),
    [
        (f"{HAND}\nexpect: nil 3-4", "bid", 0, [0, 3, 4]),
        (f"{HAND}\nseat: East", "bid", 3, []),
        ("rules: blind-nil\nscores: 0 200\nexpect: blind nil", "blind", 0, ["blind_nil"]),
        (f"rules: blind_nil=always\nbids: 3 blind nil\n{HAND}", "bid", 2, []),
        (f"rules: team-bid\nbids: sure 3\n{HAND}", "maybe", 0, []),
        (f"rules: team-bid\nbids: 3 1 2 0\n{HAND}\nexpect: 0", "nil", 0, ["nil"]),
        (f"rules: team-bid\nbids: 3 1 2 0, North nil\n{HAND}", "bid", 0, []),
        (f"rules: blind_nil=always\nbids: blind nil 3 4 3\nseat: S\n{HAND}", "pass", 0, []),
        ("rules: two\ncard: AS\nexpect: Keep", "draw", 0, ["keep"]),
        ("rules: two\nhand: KS 2C\ncard: AS\ndealer: N\nseat: N", "draw", 1, []),
        (f"rules: two\nbids: 5 6\nplayed: 3C\n{HAND}", "play", 1, []),
    ],
)
def test_each_kind_of_decision_can_be_written_briefly(read, text, decision, seat, expected):
    position = read(text)
    assert (position.round.decision, position.round.due) == (decision, seat)
    assert position.expected == expected


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("dealer:", "dealr:", ":2: There is no key 'dealr'. Did you mean `dealer`?"),
        ("dealer:", "dealer", ":2: Write `key: value`"),
        ("West", "Wets", ":2: There is no seat 'Wets'"),
        ("dealer: West", "rules: klassik", ":2: There is no rule set"),
        ("120 -40", "120", ":3: Write 2 whole numbers"),
        ("scores: 120 -40", "bags: 10 0", ":3: Write 2 whole numbers from 0 to 9"),
        ("scores: 120 -40", "seat: East", ":3: It is South's turn here"),
        ("scores: 120 -40", "discards: 8C", ":3: These rules have no `discards`"),
        ("scores: 120 -40", "card: 8C", ":3: A card is offered only with two"),
        ("3 nil 4 2", "3 nil 14 2", ":4: A bid must be a whole number"),
        ("3 nil 4 2", "3 nil 4 2 1", ":4: The bidding is over"),
        ("3 nil 4 2", "3 blind nil 4 2", ":4: East may not bid blind nil"),
        ("3 nil 4 2", "South 3", ":4: It is North's turn to bid"),
        ("3 nil 4 2", "3 nil four 2", ":4: 'four' is not a bid"),
        ("3 nil 4 2", "3 nil 4", ":5: No card can be played yet"),
        ("KH 2H", "KH\n  2X", ":6: '2X' is not a card"),
        ("KH 2H", "KH BS", ":5: BS is not in the deck"),
        ("KH 2H", "KH KH", ":5: KH is twice in `played`"),
        ("KH 2H", "KH 2H 2C 4H 5H 6H", ":5: Seat 0 could not have chosen 2C. A seat must follow"),
        ("KH 2H", "KH AH", ":6: AH is in `played` and also in `hand`"),
        ("2C 5C", "2C", ":6: It is South's turn. South holds 13 cards here, but `hand` gives 12"),
        ("expect: 3H 9H", "expect: AS", ":7: 'AS' is not legal here"),
        ("expect: 3H 9H", "avoid: 3H 9H AH", ":7: This leaves no action"),
        ("expect: 3H 9H", "bids: 3", ":7: This position already has `bids`, on line 4"),
    ],
)
def test_a_mistake_is_reported_with_its_file_and_line(read, old, new, message):
    with pytest.raises(UsageError) as raised:
        read(POSITION.replace(old, new))
    assert f"p.txt{message}" in str(raised.value)


def test_no_change_to_one_word_crashes_the_reader(read):
    texts = [
        POSITION,
        "rules: two\nhand: KS 2C\ndiscards: 3C 4C\ncard: AS\nseat: N",
        f"rules: blind_nil=always\nbids: blind nil 3 4 3\nseat: N\nreceived: 8C KD\n{HAND} 8C KD",
        f"rules: blind_nil=always\nbids: 3 blind nil 4 3\npassed: 8C KD\nreceived: 8C 2C\n"
        f"played: 4H\n{HAND.replace('9C', '8C')}\neast:",
    ]
    outcomes = set()
    for text in texts:
        words = text.replace("\n", " \n ").split(" ")
        for index in range(len(words)):
            for word in "", "AS", "8C", "nil", "S", "east:", "passed:", "played:", "9" * 5000:
                try:
                    outcomes.add(read(" ".join([*words[:index], word, *words[index + 1 :]])).name)
                except UsageError:
                    outcomes.add(None)
    assert outcomes > {None, "p"}


def test_spar_test_runs_a_folder_and_fails_if_one_position_does(tmp_path):
    (tmp_path / "bot.py").write_text(FIRST_LEGAL_BOT)
    (folder := tmp_path / "positions").mkdir()
    (folder / "a.txt").write_text(f"{POSITION}\nposition: No nil\n{HAND}\navoid: nil\n")
    (folder / "b.pos").write_text("rules: blind_nil=always\nexpect: look")
    arguments = "test", tmp_path / "bot.py", folder, "--sandbox", "none"

    result = spar(*arguments, "--json")
    positions = json.loads(result.stdout)["positions"]
    assert result.returncode == 1
    assert [(each["name"], each["ok"], each["action"]) for each in positions] == [
        ("Partner is winning", True, "3H"),
        ("No nil", False, 0),
        ("b", False, None),
    ]
    assert positions[1]["log"] == "thinking about bid\n"
    assert "crashed" in positions[2]["fault"] and "AssertionError" in positions[2]["log"]

    result = spar(*arguments, "--only", "partner")
    assert (result.returncode, result.stdout) == (
        0,
        "ok    Partner is winning: chose 3H\n1 passed, 0 failed.\n",
    )


def test_a_folder_without_positions_is_a_usage_error(run_spar, tmp_path):
    result = run_spar("test", "house:random", tmp_path)
    assert result.returncode == 2
    assert "There is no position in" in result.stderr
