"""`spar gauntlet`, `spar tune` and `spar params`, with a bot whose best values are known."""

import json
import re
import shlex
import subprocess
from importlib import metadata
from pathlib import Path
from xml.etree import ElementTree

import pytest

from matches import replay
from ranking.gauntlet_score import BoardScore
from spar.gauntlet import PairingResult, estimate_candidate, estimate_lead
from tests.support import ROOT, SPAR, clean_environment, eventually, spar

# It always bids the same. Its default is far too high, and with `bid` 0 it crashes.
BOT = """\
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    params = message.get("params") or params
    assert params["bid"]
    if "legal" in message:
        action = params["bid"] if message["type"] == "bid" else message["legal"][0]
        print(json.dumps({"id": message["id"], "action": action}), flush=True)
"""
MANIFEST = """\
run = ["python3", "-S", "bot.py"]
[params]
bid = { default = 6, min = 0, max = 7 }  # Too high.
unused = { default = 0.5, min = 0.0, max = 1.0 }
"""
QUICK = ("--set", "max_rounds=1", "--cores", "1", "--sandbox", "none")
TUNE = ("tune", "toy@unused=0.25", "--boards", "24", "--seed", "1", *QUICK)


@pytest.fixture(autouse=True)
def toy(in_own_folder):
    Path("toy").mkdir()
    Path("toy/bot.py").write_text(BOT)
    Path("toy/bot.toml").write_text(MANIFEST)


def run_json(*arguments):
    result = spar(*arguments, "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_a_gauntlet_ranks_by_points_on_the_same_deals():
    bots = ["toy@bid=0", "toy", "toy@bid=2", "--against", "toy", "--against", "toy@bid=7"]
    result = run_json("gauntlet", *bots, "--boards", 3, "--seed", 1, "--replays", "out", *QUICK)
    best, same, crashing = result["standings"]
    assert [best["bot"], same["bot"], crashing["bot"]] == ["toy@bid=2", "toy", "toy@bid=0"]
    assert (best["games"], best["wins"], crashing["wins"], crashing["faults"]) == (12, 12, 0, 12)
    assert 0 < best["points_low"] < best["points"] < best["points_high"]
    assert (same["opponents"][0]["points"], crashing["points"]) == (0, -550)
    assert same["difference"] == pytest.approx(same["points"] - best["points"], abs=0.02)
    games = [replay.read(path) for path in Path("out").glob("*/board-0002-table-0.json")]
    assert len(games) == 6
    assert len({tuple(round.deck) for game in games for round in game.rounds}) == 1


def test_a_gauntlet_says_when_the_opponent_spoilt_every_board():
    result = spar("gauntlet", "toy", "--against", "toy@bid=0", "--boards", 1, *QUICK)
    assert "toy@bid=0 made a fault" in result.stdout
    assert "the points are unknown" in result.stdout


def test_luck_that_two_bots_share_cancels_in_their_comparison():
    luck = [-90, 70, 10, -40, 100, -50] * 10
    first, second = ([PairingResult([BoardScore(0.5, p + n) for p in luck])] for n in (5, 0))
    lead = estimate_lead(first, second)
    assert lead.value == 5
    assert estimate_candidate(first).low < 0 < lead.low


@pytest.mark.slow
def test_a_killed_search_resumes_to_the_same_result_which_can_be_saved():
    whole = run_json(*TUNE, "--resume", "whole.jsonl")
    assert whole["verdict"] == "better"
    assert 1 <= whole["params"]["bid"] <= 4
    assert whole["params"]["unused"] == 0.25
    assert 0 < whole["points_low"] < whole["points"] < whole["points_high"]
    assert whole["boards"] <= 24

    command = [*SPAR, *TUNE]
    with subprocess.Popen(command, stderr=subprocess.PIPE, env=clean_environment()) as killed:
        path = Path(re.search(r"--resume (\S+)", killed.stderr.readline().decode())[1])
        eventually(lambda: path.read_bytes().count(b"\n") > 1)
        killed.kill()
    path.write_bytes(path.read_bytes()[:-5])
    resumed = spar(*TUNE[:4], *QUICK, "--resume", path, "--plot", "out/plot.svg")
    assert "better than the defaults" in resumed.stdout
    lines = path.read_text().splitlines()
    assert set(lines) >= set(Path("whole.jsonl").read_text().splitlines())
    # Only the line that was cut off is there twice.
    assert len(lines) == len(Path("whole.jsonl").read_text().splitlines()) + 1
    assert ElementTree.parse("out/plot.svg").getroot().tag.endswith("svg")

    changed = spar(*TUNE, "--resume", path, "--move-ms", 60, "--seed", 2)
    assert changed.returncode == 2 and "a change to the clock and the seed." in changed.stderr
    assert spar(*shlex.split(resumed.stdout.splitlines()[-1])[1:]).returncode == 0
    assert run_json("params", "toy")["params"] == whole["params"]


def test_saving_defaults_refuses_to_lose_the_characters_of_an_old_code_page(run_spar):
    data = f"# Réglages\n{MANIFEST}".encode("cp1252")
    Path("toy/bot.toml").write_bytes(data)
    result = run_spar("params", "toy@bid=2", "--save")
    assert result.returncode == 2 and "Save it as UTF-8" in result.stderr
    assert Path("toy/bot.toml").read_bytes() == data


def test_a_parameter_that_does_nothing_is_not_called_a_gain():
    options = ("--boards", 4, "--confirm-boards", 2, "--seed", 1, *QUICK)
    result = spar("tune", "toy@bid=2", "--against", "toy", *options)
    assert "not clearly better than the defaults: 0.0" in result.stdout
    assert "Keep the defaults" in result.stdout
    assert "--save" not in result.stdout


def test_a_bot_that_always_crashes_stops_the_search():
    result = spar("tune", "toy@bid=0", "--boards", 4, *QUICK)
    assert result.returncode == 1
    assert result.stderr.count("AssertionError") <= 2
    assert "Every board had a fault" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("tune house:counter", "spar new mybot --from house:counter"),
        ("tune toy@bid=1,unused=0", "Leave one unset"),
        ("tune toy --plot a.html", "must end in"),
        ("tune toy --against toy --against toy --boards 7", "at least 8"),
        ("tune toy --resume toy/run.json", "would become part of the bot"),
        ("tune toy --resume notes.txt", "not written by spar tune"),
        ("params toy --save", "nothing to save"),
        ("params toy@bid=9 --save", "from 0 to 7"),
        ("params toy/bot.py@bid=1 --save", "not a folder that has one"),
        ("new copy --from house:nobody", "Choose one of house:counter"),
        ("new copy --from house:counter --language go", "written in Python"),
        ("new copy --from house:counter --template network", "either"),
    ],
)
def test_a_mistake_is_explained_and_changes_nothing(run_spar, arguments, message):
    Path("notes.txt").write_text("mine")
    result = run_spar(*arguments.split())
    assert (result.returncode, message in result.stderr) == (2, True), result.stderr
    assert (Path("notes.txt").read_text(), Path("toy/bot.toml").read_text()) == ("mine", MANIFEST)


def test_a_missing_library_gives_the_line_that_installs_it(run_spar, monkeypatch):
    monkeypatch.setattr(metadata, "requires", lambda _: ["no-such-library>=1; extra == 'tuning'"])
    result = run_spar("tune", "toy")
    assert result.returncode == 1
    assert f"-m pip install 'spar-arena[tuning]=={metadata.version('spar-arena')}'" in result.stderr


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_saving_changes_only_the_defaults(run_spar, encoding, newline):
    text = f"{MANIFEST}name = 'å'\n".replace("\n", newline)
    Path("toy/bot.toml").write_bytes(text.encode(encoding))
    assert run_spar("params", "toy@bid=3,name=b", "--save").returncode == 0
    expected = text.replace("default = 6", "default = 3").replace("å", "b")
    assert Path("toy/bot.toml").read_bytes() == expected.encode()


@pytest.mark.slow
def test_the_manuals_commands_work():
    [commands] = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/tuning.md").read_text(), re.DOTALL)
    shorter = {"gauntlet": ["--boards", 1, *QUICK]}
    shorter["tune"] = ["--boards", 4, "--confirm-boards", 1, *QUICK]
    for _, command, *arguments in map(shlex.split, commands.splitlines()):
        result = spar(command, *arguments, *shorter.get(command, []))
        assert (result.returncode, "made a fault" in result.stdout) == (0, False), result.stderr
    assert Path("tuning.png").read_bytes().startswith(b"\x89PNG")
    assert "bid_margin = { default = 0.6," in Path("mybot/bot.toml").read_text()
