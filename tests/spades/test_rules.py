import pickle

import pytest

from spades import RULE_SETS, Rules, RulesError
from tests.spades.positions import ALL_VARIANTS


@pytest.mark.parametrize(
    ("name", "setting"),
    [
        ("blind-nil", "blind_nil=behind"),
        ("team-bid", "team_bidding=true"),
        ("jokers", "jokers=True"),
        ("solo", "table=solo"),
        ("three", " table = three "),
        ("two", "table=two"),
    ],
)
def test_each_named_set_is_one_change_from_classic(name, setting):
    assert Rules().with_options([setting]).name == name


def test_a_custom_combination_has_no_name():
    assert Rules(jokers=True, target=200).name is None


def test_options_combine_freely_with_two_exceptions():
    tables_and_bidding = 2 * 3 + 3 + 3 + 1
    assert len(ALL_VARIANTS) == tables_and_bidding * 2**3


def test_rules_survive_a_dictionary_and_pickling():
    for rules in ALL_VARIANTS:
        assert Rules.from_dict(rules.to_dict()) == rules == pickle.loads(pickle.dumps(rules))


def test_settings_are_validated_together_whatever_their_order():
    rules = RULE_SETS["team-bid"].with_options(["table=three", "team_bidding=false"])
    assert rules.name == "three"


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"trumps": "hearts"}, "no option 'trumps'. The options are: table, target"),
        ({3: 4}, "no option 3"),
        ({"table": "five"}, "table must be partners, solo, three or two, not 'five'"),
        ({"table": ["two"]}, "table must be"),
        ({"target": 0}, "from 1 to 5000, not 0"),
        ({"target": 5001}, "from 1 to 5000"),
        ({"target": True}, "from 1 to 5000, not True"),
        ({"target": 200.5}, "a whole number"),
        ({"target": None}, "not None"),
        ({"max_rounds": 201}, "from 1 to 200"),
        ({"jokers": 1}, "true or false, not 1"),
        ({"table": "three", "team_bidding": True}, "Team bidding needs partners"),
        ({"table": "two", "blind_nil": "always"}, "see their cards as they draw"),
        ("classic", "must be an object such as"),
    ],
)
def test_invalid_rules_are_refused_with_the_reason(options, reason):
    with pytest.raises(RulesError, match=reason):
        Rules.from_dict(options)


@pytest.mark.parametrize(
    ("setting", "reason"),
    [
        ("target", "Write OPTION=VALUE"),
        ("target=", "not ''"),
        ("target=many", "not 'many'"),
        ("=3", "no option ''"),
        ("target=" + "9" * 9000, "not '9+…"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_setting_is_refused_with_the_reason(setting, reason):
    with pytest.raises(RulesError, match=reason):
        Rules().with_options([setting])


def test_an_unknown_rule_set_gets_the_list_of_known_ones():
    with pytest.raises(RulesError, match=r"'bridge'\. The rule sets are: classic, blind-nil"):
        Rules.named("bridge")


def test_rules_describe_themselves_in_plain_words():
    assert Rules(table="three", blind_nil="behind", target=1000, max_rounds=1).describe() == [
        "Three players play without partners, with 17 cards each. One card is set aside.",
        "A side may bid blind nil when 100 points or more behind.",
        "The first side to reach 1,000 points wins. "
        "Otherwise, the highest score after 1 round wins.",
    ]


def test_variants_that_differ_are_described_differently():
    games = [rules for rules in ALL_VARIANTS if rules.blind_nil_pass or rules.blind_nil != "off"]
    games = [rules for rules in games if rules.blind_nil_pass or rules.table == "partners"]
    assert len({tuple(rules.describe()) for rules in games}) == len(games)
