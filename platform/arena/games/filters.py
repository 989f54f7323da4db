"""The filters for lists of matches, on the page and in the API."""

from typing import Any

from django import forms
from django.db.models import QuerySet, Value
from django.db.models.functions import Lower
from django_filters import filters
from django_filters.rest_framework.filterset import FilterSet

from arena.bots.models import Bot
from arena.games.models import Match, Participant
from matches.house_bots import HOUSE_PREFIX


class BotField(forms.CharField):
    """A bot's name, in upper or lower case. The prefix of a house bot may be left out."""

    def clean(self, value: Any) -> Bot | None:
        name = super().clean(value)
        if not name:
            return None
        bots = Bot.objects.alias(lower=Lower("name"))
        for spelling in (name, HOUSE_PREFIX + name):
            if bot := bots.filter(lower=Lower(Value(spelling))).first():
                return bot
        raise forms.ValidationError("No bot has this name.")


def _build_filter(
    filter_class: type[filters.Filter], field: type[forms.Field], **options: Any
) -> filters.Filter:
    """Build a filter whose OpenAPI type comes from `filter_class`, and that `field` parses."""
    result = filter_class(**options)
    result.field_class = field
    return result


def _build_checkbox(label: str) -> filters.Filter:
    """Build a checkbox, which filters the list only when it is ticked."""
    checkbox = forms.CheckboxInput(attrs={"value": "true"})
    return _build_filter(filters.BooleanFilter, forms.BooleanField, label=label, widget=checkbox)


class MatchFilterForm(forms.Form):
    def clean(self) -> None:
        data = self.cleaned_data
        if data.get("lost") and not data.get("bot") and "bot" not in self.errors:
            self.add_error("bot", "Enter the name of the bot whose losses you want to see.")


class MatchFilter(FilterSet):
    bot = _build_filter(filters.CharFilter, BotField, label="Bot", max_length=100)
    opponent = _build_filter(filters.CharFilter, BotField, label="Opponent", max_length=100)
    lost = _build_checkbox("Lost by this bot")
    faulted = _build_checkbox("With a fault")
    venue = _build_filter(
        filters.Filter,
        forms.IntegerField,
        label="The `venue_id` of a ladder's or tournament's matches",
        min_value=1,
        widget=forms.HiddenInput,
    )
    kind = filters.ChoiceFilter(choices=Match.Kind.choices, empty_label="Any")
    state = filters.ChoiceFilter(choices=Match.State.choices, empty_label="Any")

    class Meta:
        form = MatchFilterForm

    def filter_queryset(self, queryset: QuerySet[Match]) -> QuerySet[Match]:
        """Apply `bot`, `lost` and `faulted` together, since they describe the same participant."""
        data = self.form.cleaned_data
        exact = {key: data[key] for key in ("venue", "kind", "state") if data[key]}
        matches = queryset.filter(**exact)
        conditions: dict[str, Any] = {}
        if data["bot"]:
            conditions["bot"] = data["bot"]
        if data["faulted"]:
            conditions["faults__gt"] = 0
        if data["lost"]:
            conditions["rank__gt"] = 1
            matches = matches.filter(state=Match.State.FINISHED)
        if conditions:
            matches = filter_by_participant(matches, **conditions)
        if data["opponent"]:
            matches = filter_by_participant(matches, bot=data["opponent"])
        return matches


def filter_by_participant(matches: QuerySet[Match], **conditions: Any) -> QuerySet[Match]:
    """Keep the matches that have a participant who meets all the conditions.

    A join would list a match twice when a bot plays another version of itself.
    """
    return matches.filter(pk__in=Participant.objects.filter(**conditions).values("match"))
