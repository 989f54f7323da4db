import pytest
from django import forms
from rest_framework import serializers

from arena.common import forms as form_fields
from arena.common.api import serializers as api_fields
from arena.common.exceptions import UserError, show_errors_on
from matches.clock import Clock
from spades import Rules, RulesError

CLOCK = {"clock_move_ms": "50", "clock_bank_ms": "5000"}


class RulesAndClockForm(forms.Form):
    rules = form_fields.RulesField()
    clock = form_fields.ClockField()


class RulesAndClockSerializer(serializers.Serializer):
    rules = api_fields.RulesField()
    clock = api_fields.ClockField(default=Clock())


def test_a_form_gives_a_rule_set_with_its_changes():
    form = RulesAndClockForm(
        {"rules": "solo", "rules_target": "200", "rules_jokers": "true", **CLOCK}
    )
    assert form.is_valid()
    assert form.cleaned_data == {
        "rules": Rules(table="solo", target=200, jokers=True),
        "clock": Clock(),
    }


def test_stored_rules_show_as_the_nearest_rule_set_and_come_back_the_same():
    rules = Rules(table="three", max_rounds=9)
    field = form_fields.RulesField()
    shown = field.widget.decompress(rules)
    assert [text for text in shown if text] == ["three", "9"]
    assert field.clean(shown) == rules
    assert "<details open>" in str(RulesAndClockForm(initial={"rules": rules}))
    assert "<details>" in str(RulesAndClockForm())


def test_the_form_and_the_api_show_the_engines_error_message():
    with pytest.raises(RulesError) as error:
        Rules(table="three", team_bidding=True)
    form = RulesAndClockForm({"rules": "three", "rules_team_bidding": "true", **CLOCK})
    api = RulesAndClockSerializer(data={"rules": {"table": "three", "team_bidding": True}})
    assert not api.is_valid()
    assert form.errors["rules"] == api.errors["rules"] == [str(error.value)]


@pytest.mark.parametrize(
    "wrong",
    [{"rules": "bridge"}, {"rules": {"trumps": 1}}, {"rules": [1]}, {"clock": {"move_ms": -1}}],
)
def test_the_api_names_the_invalid_field(wrong):
    api = RulesAndClockSerializer(data={"rules": "classic"} | wrong)
    assert not api.is_valid()
    assert list(api.errors) == list(wrong)


def test_a_clock_with_no_time_is_rejected():
    form = RulesAndClockForm({"rules": "classic", "clock_move_ms": "0", "clock_bank_ms": "0"})
    assert "cannot both be 0" in form.errors["clock"][0]


def test_a_user_error_is_shown_on_its_field_or_else_on_the_form():
    form = RulesAndClockForm({"rules": "classic", **CLOCK})
    for field in ("rules", "file"):
        with show_errors_on(form):
            raise UserError(f"No {field}.", field)
    assert form.errors == {"rules": ["No rules."], "__all__": ["No file."]}
