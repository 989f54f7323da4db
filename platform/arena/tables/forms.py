"""The forms for opening a table, joining one, and playing a replay's deal."""

from typing import Any

from django import forms

from arena.common.forms import RulesField, RulesWidget
from arena.tables.models import MAX_GUEST_NAME_LENGTH
from spades import RULE_SETS, Rules
from viewer.formatting import get_seat_directions

# What a player reads about each rule set.
RULE_SET_LABELS = {
    "classic": ("Classic", "Four players, in two partnerships."),
    "blind-nil": ("Blind nil", "When far behind, bid nil without looking."),
    "team-bid": ("Team bidding", "Talk with your partner, then bid together."),
    "jokers": ("Jokers", "Two jokers are the top trumps."),
    "solo": ("Solo", "Four players, without partners."),
    "three": ("Three players", "17 cards each, without partners."),
    "two": ("Two players", "Draw and choose your own hand."),
}
FRIEND_CHOICE = ("open", "A friend, by link")


class TableRulesWidget(RulesWidget):
    """Shows the rule sets as cards. They alone decide the seats, so `table` is left out."""

    template_name = "tables/includes/rules_widget.html"

    def get_context(self, name: str, value: Any, attrs: dict[str, Any] | None) -> dict[str, Any]:
        context = super().get_context(name, value, attrs)
        inputs = {option.name: (option, widget) for option, widget in context["options"]}
        _, target = inputs.pop("target")
        target["attrs"]["placeholder"] = Rules().target
        del inputs["table"]
        return context | {
            "rule_sets": [(key, RULE_SETS[key].table, *RULE_SET_LABELS[key]) for key in RULE_SETS],
            "target": target,
            "options": inputs.values(),
            "has_changes": any(any(widget["value"] or "") for _, widget in inputs.values()),
        }


class NameForm(forms.Form):
    name = forms.CharField(
        label="Your name",
        required=False,
        max_length=MAX_GUEST_NAME_LENGTH,
        help_text="The other players see it. It is optional.",
    )


class NewTableForm(NameForm):
    rules = RulesField(widget=TableRulesWidget)
    west = forms.CharField()
    north = forms.CharField()
    east = forms.CharField()

    def __init__(self, *args: Any, bot_choices: list[Any], **options: Any) -> None:
        super().__init__(*args, **options)
        # The services check each seat, and can say why a bot is no longer offered.
        for direction in "west", "north", "east":
            self.fields[direction].widget = forms.Select(choices=[FRIEND_CHOICE, *bot_choices])

    def get_seats(self) -> list[str]:
        _, *others = get_seat_directions(self.cleaned_data["rules"])
        return ["me", *(self.cleaned_data[direction.lower()] for direction in others)]


class JoinForm(NameForm):
    seat = forms.IntegerField(required=False)


class PositionForm(forms.Form):
    round = forms.IntegerField()
    index = forms.IntegerField()


class DealForm(forms.Form):
    round = forms.IntegerField()
    seat = forms.IntegerField()
