import ast
import hashlib
import json
import re
import sys

import pytest

import spades
import spades.batch
import spades.encoding
from spades import RULE_SETS
from tests.house.bots import HOUSE, STRATEGY_BOTS, choose_action
from tests.spades.positions import CLASSIC, describe_changes, for_every_variant, play_randomly
from tests.support import ROOT, spar

FEW_ROUNDS = ("--boards", 1, "--set", "max_rounds=1", "--cores", 1)


def play_match(*arguments):
    done = spar(
        "match", *arguments, "--seed", "house", "--move-ms", 5000, "--sandbox", "none", "--json"
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["games"]


def find_imports(bot):
    nodes = [
        node
        for file in (HOUSE / bot).glob("*.py")
        for node in ast.walk(ast.parse(file.read_text()))
    ]
    names = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    names += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    own = {file.stem for file in (HOUSE / bot).glob("*.py")}
    return {name.partition(".")[0] for name in names} - own - sys.stdlib_module_names


def test_rulebook_never_changes_because_every_rating_is_measured_from_it():
    assert [file.name for file in (HOUSE / "rulebook").glob("*.py")] == ["bot.py"]
    source = (HOUSE / "rulebook" / "bot.py").read_text().encode()
    digest = "47569333b7ed83c74c1b179483fde89388c2ed9d9ff6b270f88593223f8a2005"
    assert hashlib.sha256(source).hexdigest() == digest


def test_rulebook_stands_alone_and_the_others_need_only_the_engine():
    assert find_imports("rulebook") == find_imports("random") == set()
    assert find_imports("counter") == find_imports("search") == {"spades"}


@for_every_variant
def test_every_choice_is_legal_however_oddly_the_others_have_played(rules):
    for step, round in enumerate(play_randomly(rules, describe_changes(rules))):
        if round.decision != "play" or step % 7 == 0:
            for bot in STRATEGY_BOTS:
                # Such a short clock stops the search after a deal or two.
                assert choose_action(bot, round, ms=9) in round.legal_actions(), bot


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=() if name == "classic" else pytest.mark.slow) for name in RULE_SETS],
)
def test_the_house_bots_play_each_rule_set_without_a_fault(name):
    bots = ["house:search", "house:counter", "house:rulebook", "house:random"]
    games = play_match(*bots[: RULE_SETS[name].seats], "--rules", name, *FEW_ROUNDS)
    assert {game["result"]["reason"] for game in games} == {"max_rounds"}
    assert [game["result"]["faults"] for game in games] == [[]] * len(games)


@pytest.mark.parametrize("bot", ["search", "expert"])
def test_a_search_is_repeatable_with_enough_time_and_still_answers_with_none(bot):
    for round in [moment.copy() for moment in play_randomly(CLASSIC, 1)][::8]:
        assert choose_action(bot, round) == choose_action(bot, round)
        assert choose_action(bot, round, ms=0) in round.legal_actions()


@pytest.mark.slow
@pytest.mark.parametrize(("better", "worse"), [("rulebook", "random"), ("counter", "rulebook")])
def test_each_bot_outscores_the_one_below_it(better, worse):
    lead = 0
    for game in play_match(f"house:{better}", f"house:{worse}", "--boards", 6):
        scores = game["result"]["scores"]
        lead += scores[game["table"]] - scores[1 - game["table"]]
    assert lead > 12 * 50


def test_the_search_bot_on_the_engines_page_plays(tmp_path):
    page = (ROOT / "docs" / "engine.md").read_text()
    (tmp_path / "example.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    games = play_match(tmp_path / "example.py", "house:random", "--rules", "two", *FEW_ROUNDS)
    assert [game["result"]["faults"] for game in games] == [[], []]


def test_the_bots_import_only_the_engines_public_names():
    sources = [path.read_text() for path in (ROOT / "bots").rglob("*.py")]
    imports = [node for source in sources for node in ast.walk(ast.parse(source))]
    used = {
        f"{node.module}.{name.name}"
        for node in imports
        if isinstance(node, ast.ImportFrom) and node.module.startswith("spades")
        for name in node.names
    }
    assert used
    modules = [spades, spades.batch, spades.encoding]
    assert used <= {f"{each.__name__}.{name}" for each in modules for name in each.__all__} | {
        "spades.encoding"
    }
