"""What the referee sends to real processes, and how it treats their output."""

import json

import pytest

from matches import connection
from matches.clock import Clock
from matches.protocol import rebuild_requests
from matches.referee import play_boards
from matches.replay import verify
from matches.settings import MatchSettings
from matches.stopping import Stopped
from spades import RULE_SETS, Rules

pytestmark = pytest.mark.usefixtures("wait_for_full_logs")

ECHO = "sys.stderr.write(line)"
REQUEST_FIELDS = {
    *("type", "id", "legal", "bank_ms", "seat", "side", "round", "dealer", "hand", "bids", "nils"),
    *("blind", "contracts", "tricks", "leader", "trick", "history", "spades_broken", "scores"),
    "bags",
}


def read_echoed_messages(game, seat):
    return [json.loads(line) for line in game.logs[seat].splitlines()]


def test_a_classic_game_goes_as_the_protocol_says(play, make_bot):
    (game,) = play(make_bot(ECHO), rules="classic")
    hello, bid, *plays, round_end, game_end = read_echoed_messages(game, 2)
    record = game.replay.rounds[0]
    dealt = record.deck[(2 - record.dealer - 1) % 4 :: 4]

    assert hello == {
        "type": "hello",
        "id": 1,
        "legal": ["ready"],
        "protocol": 1,
        "seat": 2,
        "side": 0,
        "sides": [[0, 2], [1, 3]],
        "rules": {
            "table": "partners",
            "target": 500,
            "blind_nil": "off",
            "blind_nil_pass": True,
            "team_bidding": False,
            "jokers": False,
            "nil_tricks": "count",
            "max_rounds": 1,
        },
        "clock": {"move_ms": 1000, "bank_ms": 60_000},
        "limits": {"memory_mb": 512, "cores": 1},
        "seed": game.replay.seats[2].seed,
    }
    assert (bid["type"], bid["legal"], bid["bids"][2]) == ("bid", list(range(14)), None)
    assert bid["hand"] == sorted(dealt, key=lambda card: (card[1], "23456789TJQKA".index(card[0])))
    assert [(each["type"], each["id"], len(each["hand"])) for each in plays] == [
        ("play", 3 + trick, 13 - trick) for trick in range(13)
    ]
    assert all(request.keys() == REQUEST_FIELDS for request in [bid, *plays])
    assert (plays[0]["bids"], plays[0]["contracts"]) == ([3, 3, 3, 3], [6, 6])
    assert round_end.keys() == {
        *("type", "round", "bids", "nils", "blind", "tricks", "history"),
        *("contracts", "points", "scores", "bags"),
    }
    assert round_end["points"] == round_end["scores"] == record.scores
    assert game_end == {
        "type": "game_end",
        "scores": record.scores,
        "ranks": game.replay.result.ranks,
        "reason": "max_rounds",
        "faults": [],
    }


@pytest.mark.parametrize("rules", RULE_SETS)
def test_the_exact_lines_that_were_sent_are_rebuilt_from_the_replay(play, make_bot, rules):
    bots = [make_bot(ECHO)] * len(RULE_SETS[rules].sides)
    # With no free time every slow decision shows in the next request's bank_ms.
    bots[0] = make_bot(ECHO + "\nif kind in ('hello', 'bid'): time.sleep(0.003)")
    for game in play(*bots, rules=rules, rounds=2, boards=2, clock=Clock(0, 600_000)):
        verify(game.replay)
        for seat, log in enumerate(game.logs):
            assert b"".join(rebuild_requests(game.replay, seat)).decode() == log


def test_the_exact_lines_are_also_rebuilt_from_a_replay_with_faults(play, make_bot):
    late, early = (make_bot(f"{ECHO}\nif message.get('id') == {id}: sys.exit()") for id in (20, 1))
    for rules, bots in (("solo", [late, make_bot(ECHO), early, make_bot(ECHO)]), ("two", [early])):
        (game,) = play(*bots, rules=rules, rounds=2)
        assert game.replay.result.faults
        for seat, log in enumerate(game.logs):
            assert b"".join(rebuild_requests(game.replay, seat)).decode() == log


def test_a_process_plays_all_games_of_one_table_and_then_gets_eof(sandbox, make_bot):
    bot = make_bot(
        "if kind == 'hello': print(message['id'], os.listdir('/tmp')); open('/tmp/seen', 'w')",
        ending="print('EOF')",
    )
    settings = MatchSettings(Rules(table="two", max_rounds=1), Clock(1000, 60_000), "test")
    games = list(play_boards(settings, [bot, bot], range(5, 7), sandbox))
    assert [(game.replay.board, game.replay.table) for game in games] == [
        (5, 0),
        (6, 0),
        (5, 1),
        (6, 1),
    ]
    assert [game.logs[0] for game in games] == ["1 []\n", "29 ['seen']\nEOF\n"] * 2


def test_a_log_belongs_to_its_game_and_seat_as_bots_change_seats(play, make_bot):
    bots = [make_bot(f"if kind == 'hello': print({bot}, message['seed'])") for bot in range(3)]
    first, second = play(*bots, rules="three", boards=2)
    assert first.replay.seating != second.replay.seating
    for game in (first, second):
        assert game.logs == [f"{seat.bot} {seat.seed}\n" for seat in game.replay.seats]


def test_sloppy_but_valid_replies_are_accepted(play, make_bot):
    bot = make_bot(r"""
        if reply:
            if kind == "bid":
                reply = {"action": 4.0, "id": float(reply["id"]), "note": "ø" * 300, "more": [1]}
            print("\n  \nthinking {of} it\n{not a reply}\n[1]")
            print("\ufeff  { " + json.dumps(reply)[1:] + "\r", flush=True)
            continue
    """)
    (game,) = play(bot)
    (bid,) = (a for a in game.replay.rounds[0].actions if (a.seat, a.type) == (0, "bid"))
    assert game.replay.result.faults == []
    assert (bid.action, type(bid.action), bid.note) == (4, int, "ø" * 200)
    assert game.logs[0] == "thinking {of} it\n{not a reply}\n[1]\n" * 28


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_bot_may_log_without_limit_and_both_ends_are_kept(play, make_bot, stream):
    lines = "'first', *['x' * 999] * 3000, 'last', sep='\\n'"
    (game,) = play(make_bot(f"if kind == 'bid': print({lines}, file=sys.{stream})"))
    log = game.logs[0]
    assert game.replay.result.faults == []
    assert log.startswith("first\n") and log.endswith("last\n")
    assert 64 * 1024 <= len(log) < 65 * 1024


def test_a_bot_that_does_not_exit_is_killed(play, make_bot, monkeypatch):
    monkeypatch.setattr(connection, "EXIT_SECONDS", 2)
    (game,) = play(make_bot(ending="print('staying', flush=True); time.sleep(3600)"))
    assert (game.replay.result.faults, game.logs[0]) == ([], "staying\n")


def test_play_stops_in_the_middle_of_a_decision_when_asked(play, make_bot):
    calls = iter(range(10**9))
    sleeper = make_bot("if kind == 'draw': time.sleep(3600)")
    with pytest.raises(Stopped):
        play(sleeper, clock=Clock(3_600_000, 0), should_stop=lambda: next(calls) > 50)
