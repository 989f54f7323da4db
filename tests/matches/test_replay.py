import codecs
import gzip
import json
import tracemalloc
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matches.protocol import rebuild_requests
from matches.replay import (
    MAX_BYTES,
    ActionDetail,
    Playback,
    ReplayError,
    decode,
    encode,
    redacted,
    verify,
)
from matches.summary import summarise
from spades import Rules, sorted_cards
from tests.matches.games import any_rules, failing_at, play_casually, play_games
from tests.support import ROOT

VALID = encode(play_games()[0].replay)
FAULTED = encode(play_games(failing_at(5), rules="three")[0].replay)


def edit_json(document, path, value):
    """Return the document with the value at `path` replaced. `value` may be a function of it."""
    tree = node = json.loads(document)
    *steps, last = (int(step) if step.lstrip("-").isdigit() else step for step in path.split("."))
    for step in steps:
        node = node[step]
    node[last] = value(node[last]) if callable(value) else value
    return json.dumps(tree).encode()


@settings(max_examples=25)
@given(any_rules(), st.integers(1, 60))
def test_every_game_survives_encoding_and_is_valid(rules, failure):
    for game in play_games(failing_at(failure), rules=rules, boards=range(failure, failure + 1)):
        again = decode(encode(game.replay))
        assert again == game.replay
        assert summarise(again) == game.summary


def test_the_document_has_the_published_shape():
    document = json.loads(
        encode(play_games(lambda request: (play_casually(request), "hm"))[1].replay)
    )
    record = document["rounds"][0]
    assert (document["format"], document["version"]) == ("spar-replay", 1)
    assert (document["board"], document["table"], document["sides"]) == (1, 1, [[0, 2], [1, 3]])
    assert json.dumps(document["rules"]) == json.dumps(Rules(max_rounds=2).to_dict())
    assert document["clock"] == {"move_ms": 50, "bank_ms": 5000}
    assert document["match"].keys() == {"seed", "seed_hash"}
    assert document["result"].keys() == {"scores", "ranks", "reason", "faults"}
    assert [(seat["name"], seat["bot"]) for seat in document["seats"][:2]] == [
        ("bot1", 1),
        ("bot0", 0),
    ]
    assert record.keys() == {"dealer", "deck", "actions", "scores", "bags"}
    for seat, kind, _, *detail in record["actions"][:4]:
        assert (kind, detail) == ("bid", [{"note": "hm"}] if seat % 2 else [])


def test_any_range_of_boards_is_played_as_in_the_whole_match():
    whole = {
        (g.replay.board, g.replay.table): g for g in play_games(rules="three", boards=range(1, 4))
    }
    for game in play_games(rules="three", boards=range(2, 3)):
        assert game == whole[2, game.replay.table]


@pytest.mark.parametrize(
    ("document", "path", "value", "expected"),
    [
        (VALID, "match.seed", "other", "hash"),
        (VALID, "board", 2, "seed"),
        (VALID, "table", 1, "wrong seats"),
        (VALID, "table", 2, "no table 2"),
        (VALID, "seats.0.bot", 7, "wrong seats"),
        (VALID, "seats.3.seed", 1, "Seat 3's seed"),
        (VALID, "seats", lambda seats: seats[:3], "seats and sides"),
        (VALID, "sides", [[0, 1], [2, 3]], "seats and sides"),
        (VALID, "rules.target", 1, "game is over"),
        (VALID, "rules.max_rounds", 3, "before the game is over"),
        (VALID, "rounds.1.deck", lambda d: [d[4], *d[1:4], d[0], *d[5:]], "Round 2: the deck"),
        (VALID, "rounds.0.dealer", lambda seat: (seat + 1) % 4, "first dealer"),
        (VALID, "rounds.0.dealer", 9, "no seat 9"),
        (VALID, "rounds.1.dealer", lambda seat: (seat + 1) % 4, "the dealer must be"),
        (VALID, "rounds.0.actions.0.2", 14, "Round 1, action 1"),
        (VALID, "rounds.0.actions.0.2", lambda bid: bid + 5, "the rules give scores"),
        (VALID, "rounds.0.actions.0.1", "play", "turn"),
        (VALID, "rounds.0.actions.9.0", lambda seat: seat ^ 2, "action 10"),
        (VALID, "rounds.0.actions.9.1", "pass", "action 10"),
        (VALID, "rounds.0.actions.9.2", "BS", "own hand"),
        (VALID, "rounds.0.actions.9.2", 3, "own hand"),
        (
            VALID,
            "rounds.0.actions.9",
            lambda action: [*action, {"ms": 5051}],
            "more time than its bank",
        ),
        (VALID, "rounds.0.actions", lambda actions: actions[:-1], "before its last trick"),
        (VALID, "rounds.0.actions", lambda actions: actions + actions[:1], "round is over"),
        (VALID, "rounds.1.bags.0", lambda bags: bags + 1, "Round 2: the rules give"),
        (VALID, "rounds", lambda rounds: rounds[:1], "before the game is over"),
        (VALID, "result.scores.0", lambda score: score + 1, "has the scores"),
        (VALID, "result.ranks", lambda ranks: ranks[::-1], "has the ranks"),
        (VALID, "result.reason", "fault", "has the reason"),
        (FAULTED, "result.ranks", [1, 2, 3], "has the ranks"),
        (FAULTED, "result.faults", lambda faults: faults * 2, "already forfeited"),
        (FAULTED, "result.faults.0.seat", 1, "at the wrong decision"),
        (FAULTED, "result.faults.0.kind", "rudeness", "'rudeness' is unknown"),
        (FAULTED, "result.faults.0.round", 3, "outside the game"),
        (
            FAULTED,
            "result.faults.0",
            lambda f: f | {"round": 0, "action": 0, "decision": "hello"},
            "first legal",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_replay_that_was_tampered_with_is_not_valid(document, path, value, expected):
    verify(decode(document))
    with pytest.raises(ReplayError, match=expected):
        verify(decode(edit_json(document, path, value)))


def find_error(check, replay):
    try:
        check(Playback(replay))
    except ReplayError as error:
        return str(error)


@settings(max_examples=20)
@given(any_rules(), st.integers(0, 1000))
def test_running_a_playback_finds_what_stepping_through_it_finds(rules, seed):
    random = Random(seed)
    document = encode(play_games(rules=rules, seed=str(seed))[0].replay)
    errors = set()
    for field in ["seat", "type", "action"] * 7:
        replay = decode(document)
        one, other = random.sample(random.choice(replay.rounds).actions, 2)
        values = getattr(one, field), getattr(other, field)
        setattr(one, field, values[1])
        setattr(other, field, values[0])
        errors.add(error := find_error(list, replay))
        assert find_error(Playback.run, replay) == error
    assert len(errors) > 3


@settings(max_examples=20)
@given(any_rules(), st.integers(0, 1000))
def test_a_misplaced_action_is_found_in_its_round(rules, seed):
    random = Random(seed)
    document = encode(play_games(rules=rules, seed=str(seed))[0].replay)
    for change in ["seat", "type", "drop", "repeat", "time"] * 2:
        replay = decode(document)
        number = random.randint(1, len(replay.rounds))
        actions = replay.rounds[number - 1].actions
        action = random.choice(actions)
        match change:
            case "seat":
                action.seat = (action.seat + 1) % rules.seats
            case "type":
                action.type = "bid" if action.type == "play" else "play"
            case "drop":
                actions.remove(action)
            case "repeat":
                actions.insert(random.randrange(len(actions) + 1), action)
            case "time":
                # The bank covers one of these, but not two.
                for each in random.sample([a for a in actions if a.seat == action.seat], 2):
                    each.detail = ActionDetail(3000)
        with pytest.raises(ReplayError, match=f"^Round {number}"):
            Playback(replay).run()


@pytest.mark.parametrize(
    "data",
    [
        gzip.compress(VALID),
        codecs.BOM_UTF8 + VALID + b"\r\n",
        VALID.decode().encode("utf-16"),
        json.dumps(json.loads(VALID), indent=4, sort_keys=True).replace("\n", "\r\n").encode(),
        edit_json(VALID, "rounds.0.comment", {"from": ["a later release"]}),
    ],
    ids=["gzip", "BOM", "UTF-16", "indented", "an unknown field"],
)
def test_a_replay_is_the_same_however_it_was_saved(data):
    assert decode(data) == decode(VALID)


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (b"", "it is empty"),
        (b"<!doctype html>", "not a Spar replay"),
        (b'{"bots": []}', "not a Spar replay"),
        (VALID[:-40], "cut off"),
        (gzip.compress(VALID)[:-40], "cut off"),
        (b"\x1f\x8bnonsense follows", "cannot be decompressed"),
        (VALID.replace(b"bot0", b"b\xf8t0"), "UTF-8"),
        (b'{"format": "spar-replay", "version": 2, "rounds": 7}', r"newer version \(2\)"),
        (edit_json(VALID, "version", True), "version"),
        (edit_json(VALID, "rules.mirrors", True), "mirrors"),
        (edit_json(VALID, "rules.target", 0), "target"),
        (edit_json(VALID, "clock.move_ms", -5), "move_ms"),
        (edit_json(VALID, "rounds.0.actions.3.2", None), r"rounds\[0\].actions\[3\]"),
        (edit_json(VALID, "result", None), "result"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_or_newer_file_gets_a_clear_message(data, expected):
    with pytest.raises(ReplayError, match=expected):
        decode(data)


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (lambda: gzip.compress(b"{" + bytes(3 * MAX_BYTES), 1), "too large"),
        (lambda: b'{"rules":' + b"[" * 2**23, "nested too deeply"),
        (lambda: b'{"extra":' + b'{"a":' * 2**21, "nested too deeply"),
        (lambda: b'{"rules":[' + b"{}," * 2**23, "more values than any game"),
        (lambda: b'{"rules":[' + b'"",' * 2**23, "more values than any game"),
        (lambda: b'{"a":"' + b'\\",' * 2**22, "cut off"),
    ],
    ids=["bomb", "arrays", "objects", "values", "strings", "escapes"],
)
def test_a_malicious_file_is_refused_in_little_memory(make, expected):
    data = make()
    tracemalloc.start()
    try:
        with pytest.raises(ReplayError, match=expected):
            decode(data)
        assert tracemalloc.get_traced_memory()[1] < 3 * MAX_BYTES
    finally:
        tracemalloc.stop()


def test_the_limits_are_above_the_longest_game_with_the_longest_notes():
    """The game is one such round, repeated 200 times."""
    note = "\x01" * 199 + ","
    (game, _) = play_games(
        *[lambda request: (play_casually(request), note)] * 2, rules="two", rounds=1
    )
    for action in game.replay.rounds[0].actions:
        action.detail.ms = 1000
    game.replay.rounds[0].actions += game.replay.rounds[0].actions[:30]
    game.replay.rounds *= 200
    assert len(decode(encode(game.replay)).rounds) == 200


def test_what_a_bot_wrote_is_only_for_its_owners():
    def talker(secret, last):
        return lambda request: (secret if request["id"] == last else play_casually(request), secret)

    replay = play_games(talker("alpha", 6), talker("beta", 20), rules="solo")[1].replay
    whole = encode(replay)
    for owned, readable in (((), []), ({0}, [b"alpha"]), ({1, 2}, [b"beta"])):
        served = redacted(replay, owned)
        assert [word for word in (b"alpha", b"beta") if word in encode(served)] == readable
        assert summarise(served) == summarise(replay)
        assert rebuild_requests(served, 1) == rebuild_requests(replay, 1)
    fault = redacted(replay).result.faults[0]
    assert fault.message == "The bot chose an action that is not legal when asked to play."
    assert (fault.request, fault.reply, fault.mend) == (None, None, None)
    assert encode(redacted(replay, {0, 1})) == encode(replay) == whole


def test_requests_can_stop_after_a_number_of_them():
    replay = decode(VALID)
    lines = rebuild_requests(replay, 0)
    assert rebuild_requests(replay, 0, until=1) == lines[:1]
    assert rebuild_requests(replay, 0, until=16) == lines[:17]
    assert b"round_end" in lines[15]
    assert rebuild_requests(replay, 0, until=999) == lines


def test_the_manuals_example_prints_each_bid_with_its_hand(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "game.json").write_bytes(VALID)
    exec((ROOT / "docs" / "replays.md").read_text().split("```python")[1].split("```")[0], {})
    first, *others = capsys.readouterr().out.splitlines()
    record = decode(VALID).rounds[0]
    assert len(others) == 7
    assert first == f"{sorted_cards(record.deck[::4])} {record.actions[0].action}"
