"""Narrowing a list of matches, for its page and for the API."""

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
    """A bot by its name, in any case. A house bot may go without its prefix."""

    def clean(self, value: Any) -> Bot | None:
        name = super().clean(value)
        if not name:
            return None
        bots = Bot.objects.alias(lower=Lower("name"))
        for spelling in (name, HOUSE_PREFIX + name):
            if bot := bots.filter(lower=Lower(Value(spelling))).first():
                return bot
        raise forms.ValidationError("No bot has this name.")


def _filter(kind: type[filters.Filter], field: type[forms.Field], **options: Any) -> filters.Filter:
    """`kind` gives its type in the API's description, and `field` reads its value."""
    made = kind(**options)
    made.field_class = field
    return made


def _switch(label: str) -> filters.Filter:
    """A checkbox, which narrows the list only when it is on."""
    checkbox = forms.CheckboxInput(attrs={"value": "true"})
    return _filter(filters.BooleanFilter, forms.BooleanField, label=label, widget=checkbox)


class MatchFilterForm(forms.Form):
    def clean(self) -> None:
        asked = self.cleaned_data
        if asked.get("lost") and not asked.get("bot") and "bot" not in self.errors:
            self.add_error("bot", "Name the bot whose losses you want.")


class MatchFilter(FilterSet):
    bot = _filter(filters.CharFilter, BotField, label="Bot", max_length=100)
    opponent = _filter(filters.CharFilter, BotField, label="Opponent", max_length=100)
    lost = _switch("That bot lost")
    faulted = _switch("With a fault")
    venue = _filter(
        filters.Filter,
        forms.IntegerField,
        label="A match's `venue_id`",
        min_value=1,
        widget=forms.HiddenInput,
    )
    kind = filters.ChoiceFilter(choices=Match.Kind.choices, empty_label="Any")
    state = filters.ChoiceFilter(choices=Match.State.choices, empty_label="Any")

    class Meta:
        form = MatchFilterForm

    def filter_queryset(self, queryset: QuerySet[Match]) -> QuerySet[Match]:
        """`lost` and `faulted` are said of the named bot, so they share its look-up."""
        asked = self.form.cleaned_data
        plain = {key: asked[key] for key in ("venue", "kind", "state") if asked[key]}
        matches = queryset.filter(**plain)
        part: dict[str, Any] = {}
        if asked["bot"]:
            part["bot"] = asked["bot"]
        if asked["faulted"]:
            part["faults__gt"] = 0
        if asked["lost"]:
            part["rank__gt"] = 1
            matches = matches.filter(state=Match.State.FINISHED)
        if part:
            matches = filter_by_participant(matches, **part)
        if asked["opponent"]:
            matches = filter_by_participant(matches, bot=asked["opponent"])
        return matches


def filter_by_participant(matches: QuerySet[Match], **conditions: Any) -> QuerySet[Match]:
    """Not a join, which would list a match twice when a bot plays an older version of itself."""
    return matches.filter(pk__in=Participant.objects.filter(**conditions).values("match"))
