"""The JSON of existing rules never changes, because stored checks are found by it.

If a new option makes one of these tests fail, leave the test as it is and follow the steps at the
top of `spades/options.py`.
"""

import itertools
import json

import pytest

from spades import Rules

CLASSIC_JSON = (
    '{"table": "partners", "target": 500, "blind_nil": "off", "blind_nil_pass": true, '
    '"team_bidding": false, "jokers": false, "nil_tricks": "count", "max_rounds": 50}'
)
RELEASED_VALUES = {
    "table": ["partners", "solo", "three", "two"],
    "target": [1, 500, 5000],
    "blind_nil": ["off", "behind", "always"],
    "blind_nil_pass": [True, False],
    "team_bidding": [True, False],
    "jokers": [True, False],
    "nil_tricks": ["count", "bags"],
    "max_rounds": [1, 50, 200],
}


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("classic", {}),
        ("blind-nil", {"blind_nil": "behind"}),
        ("team-bid", {"team_bidding": True}),
        ("jokers", {"jokers": True}),
        ("solo", {"table": "solo"}),
        ("three", {"table": "three"}),
        ("two", {"table": "two"}),
    ],
)
def test_the_json_of_a_named_rule_set_never_changes(name, changes):
    assert json.dumps(Rules.named(name).to_dict()) == json.dumps(json.loads(CLASSIC_JSON) | changes)


def test_the_defaults_are_the_classic_game():
    assert json.dumps(Rules().to_dict()) == CLASSIC_JSON


def test_all_stored_rules_are_written_back_exactly_as_they_were_read():
    for values in itertools.product(*RELEASED_VALUES.values()):
        stored = dict(zip(RELEASED_VALUES, values, strict=True))
        if stored["team_bidding"] and stored["table"] != "partners":
            continue
        if stored["blind_nil"] != "off" and stored["table"] == "two":
            continue
        assert json.dumps(Rules.from_dict(stored).to_dict()) == json.dumps(stored)
