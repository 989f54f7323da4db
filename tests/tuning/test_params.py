"""How parameters are declared and set, and that they reach the bot."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matches import protocol, replay
from matches.packages import HOUSE_BOTS, PackageError
from matches.packages.house_copies import copy_house_bot, read_house_bot
from matches.packages.layouts.manifest import parse_manifest
from matches.params import Param, ParamError, format_overrides, resolve_params, split_overrides
from spar.bot_argument import BotArgument
from spar.local_bots import prepare_bots
from tests.support import SHORTEST_BOT, spar

MANIFEST = """\
[params]
risk = { default = 0.3, min = 0, max = 1 }
depth = 3
bold = { default = false, min = false, max = true }
style = "calm"
"""
DECLARED = parse_manifest(MANIFEST.encode()).params
DEFAULTS = {"risk": 0.3, "depth": 3, "bold": False, "style": "calm"}
# It logs each hello as it arrived.
LOGGING_BOT = SHORTEST_BOT.replace(
    "    if ", "    if '\"hello\"' in line:\n        sys.stderr.write(line)\n    if "
)


@pytest.fixture
def bot(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/bot.py").write_text(LOGGING_BOT)
    (tmp_path / "mine/bot.toml").write_text(MANIFEST)
    return tmp_path / "mine"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_declaration_gives_a_type_a_default_and_a_range(encoding):
    declared = parse_manifest(MANIFEST.replace("\n", " \r\n").encode(encoding)).params
    assert repr(declared) == repr(
        (
            Param("risk", 0.3, (0.0, 1.0)),
            Param("depth", 3),
            Param("bold", False, (False, True)),
            Param("style", "calm"),
        )
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("a = { default = 2, min = 0, max = 1 }", "must be from 0 to 1, not 2"),
        ("a = { default = 2, min = 3, max = 1 }", "above its max"),
        ("a = { default = 2, min = 0 }", "exactly default, min and max"),
        ("a = { default = 2, low = 0, high = 3 }", "exactly default, min and max"),
        ('a = { default = "1", min = 0, max = 1 }', "without quotation marks"),
        ("a = { default = true, min = 0, max = 1 }", "all be true or false"),
        ("a = { default = 0, min = -1e308, max = 1e308 }", "too wide"),
        ("a = { default: 0.5 }", "Write a range on one line"),
        ("a = [0, 1]", "For a range, write"),
        ("a = 2024-01-01", "must be a number"),
        ("a = nan", "finite"),
        ("a = 9007199254740992", "must be within"),
        ('a = "\\u0000"', "printable"),
        ("a = True", "lower case"),
        ("a = .5", "a digit on each side"),
        ("a = 0,5", "with a point"),
        ('"a,b" = 1', "cannot be a parameter's name"),
        ('run = "./bot"', "Move it above that heading"),
        ("".join(f"p{n} = 1\n" for n in range(201)), "at most 200"),
        ("#" * 16_384, "larger than 16,384 bytes"),
        ("a" + ".a" * 4000 + " = 1", "more than 20 parts"),
    ],
    ids=lambda value: value[:30],
)
def test_a_wrong_declaration_is_explained(line, message):
    with pytest.raises(PackageError, match=message):
        parse_manifest(f"[params]\n{line}".encode())


def test_the_most_parameters_fit_in_the_file():
    line = "weight_of_feature_{} = {{ default = 0.1234, min = -10.0, max = 10.0 }}\n"
    text = "[params]\n" + "".join(map(line.format, range(200)))
    assert len(parse_manifest(text.encode()).params) == 200


@pytest.mark.parametrize(
    ("text", "changed"),
    [
        ("risk=1", {"risk": 1.0}),
        (" risk = .5 , depth=−4.0", {"risk": 0.5, "depth": -4}),
        ("bold=True,style=007", {"bold": True, "style": "007"}),
        ("style=a=b@c", {"style": "a=b@c"}),
    ],
)
def test_a_value_gets_the_type_of_its_default(text, changed):
    assert repr(resolve_params(DECLARED, split_overrides(text))) == repr(DEFAULTS | changed)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rsik=0.5", "Did you mean risk"),
        ("x=1", "It has risk, depth, bold, style"),
        ("risk=2", "from 0.0 to 1.0"),
        ("risk=high", "must be a number"),
        ("risk=true", "must be a number"),
        ("risk=0,5", "Put commas only between"),
        ("risk=1,risk=0", "set twice"),
        ("depth=2.5", "as 3.0 in bot.toml"),
        ("depth=1e999", "finite"),
        ("bold=1", "true or false"),
        ("", "write name=value"),
    ],
)
def test_a_wrong_value_is_explained(text, message):
    with pytest.raises(ParamError, match=message):
        resolve_params(DECLARED, split_overrides(text))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.booleans()
    | st.integers(-(2**53) + 1, 2**53 - 1)
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.sampled_from(["nan", "calm", "å b"])
)
def test_a_value_that_is_printed_reads_back_the_same(value):
    overrides = split_overrides(format_overrides({"a": value})[1:])
    for declared in ([], [Param("a", type(value)())]):
        assert repr(resolve_params(declared, overrides)) == repr({"a": value})


def test_a_path_that_exists_wins(bot):
    for name in ("mine@depth=4", "me@home"):
        bot.with_name(name).mkdir()
    assert BotArgument.parse("mine@depth=4") == ("mine@depth=4", {})
    assert BotArgument.parse("mine@depth=5") == ("mine", {"depth": "5"})
    assert BotArgument.parse("me@home@style=a@b") == ("me@home", {"style": "a@b"})
    assert BotArgument.parse("house:counter@a=1") == ("house:counter", {"a": "1"})
    assert BotArgument.parse("no@such/bot@a=1") == ("no@such/bot", {"a": "1"})
    assert BotArgument.parse("no@such") == ("no@such", {})


def test_other_values_share_one_build_and_have_names_of_their_own(bot):
    bots = prepare_bots(["mine", "mine@depth=4", "mine@depth=4", "mine/bot.py@x=1"], "none")
    assert [each.name for each in bots] == ["mine", "mine@depth=4", "mine-2@depth=4", "bot@x=1"]
    assert bots[0].program == bots[1].program
    assert [each.params for each in bots[::3]] == [DEFAULTS, {"x": 1}]


def test_hello_and_the_replay_have_them_only_for_a_bot_that_has_some(bot):
    options = ["--boards", 1, "--set", "max_rounds=1", "--replays", "out", "--logs", "out"]
    result = spar("match", "mine@risk=0.5", "mine/bot.py", *options, "--cores", 1)
    assert result.returncode == 0, result.stderr
    game = replay.read(bot.with_name("out") / "board-0001-table-0.json")
    replay.verify(game)
    sent = [(bot.parent / f"out/board-0001-table-0-seat-{n}.log").read_bytes() for n in (0, 1)]
    assert json.loads(sent[0])["params"] == game.seats[0].params == DEFAULTS | {"risk": 0.5}
    assert b"params" not in sent[1]
    assert [protocol.rebuild_requests(game, n, until=1)[0] for n in (0, 1)] == sent
    assert replay.encode(game).count(b"params") == 2
    assert replay.redacted(game, {0}).seats == game.seats
    assert b"params" not in replay.encode(replay.redacted(game, {1}))


def test_check_uses_the_values_and_submit_refuses_them(bot):
    (bot / "bot.py").write_text(
        SHORTEST_BOT.replace(
            "    if ", "    assert message.get('params', {}).get('depth') != 4\n    if "
        )
    )
    assert spar("check", "mine@depth=4").returncode == 1
    refused = spar("submit", "mine@depth=4")
    assert refused.returncode == 2
    assert "spar params mine@depth=4 --save" in refused.stderr


@pytest.mark.parametrize("rules", ["classic", "team-bid", "three"])
def test_the_copy_of_counter_plays_as_counter_does(tmp_path, rules):
    assert spar("new", "copy", "--from", "house:counter", cwd=tmp_path).returncode == 0
    bots = ["copy", *["house:counter"] * (2 if rules == "three" else 1)]
    options = ["--rules", rules, "--set", "max_rounds=5", "--boards", 1, "--seed", 1]
    spar("match", *bots, *options, "--replays", "out", "--cores", 1, cwd=tmp_path)
    games = [replay.read(path) for path in (tmp_path / "out").iterdir()]
    played = {
        tuple(action.action for round in game.rounds for action in round.actions) for game in games
    }
    assert (len(games), len(played), games[0].result.faults) == (len(bots), 1, [])


def test_only_the_copy_of_counter_differs_and_it_uses_each_parameter():
    copies = {name: copy_house_bot(name) for name in HOUSE_BOTS}
    assert [name for name in copies if copies[name] != read_house_bot(name)] == ["counter"]
    declared = parse_manifest(copies["counter"]["bot.toml"]).params
    assert len(declared) == 8
    for param in declared:
        assert param.is_tunable
        assert f'PARAMS["{param.name}"]'.encode() in copies["counter"]["bot.py"]
