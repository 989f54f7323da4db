"""The part of the settings form that chooses a gauntlet's opponents and their pass marks."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from arena.bots.models import Bot
from matches.house_bots import (
    ANCHOR_BOT,
    DEFAULT_CHALLENGE_OPPONENT,
    EXPERT_BOT,
    RANDOM_BOT,
    SEARCH_BOT,
)
from ranking.tournaments.gauntlet import MAX_OPPONENTS

# Weakest first, which is the order in which they are offered.
STRENGTHS = {
    RANDOM_BOT: "very weak",
    ANCHOR_BOT: "medium",
    DEFAULT_CHALLENGE_OPPONENT: "strong",
    SEARCH_BOT: "stronger, but slow",
    EXPERT_BOT: "strongest, very slow",
}


def _refuse_fraction(percent: float) -> None:
    if 0 < percent < 1:
        raise ValidationError("Give the pass mark in percent: 40, not 0.4.")


class OpponentFields:
    """Adds the field `opponents` to a form, and one field for each bot's pass mark."""

    def __init__(self, form: forms.Form, choices: Iterable[Bot]) -> None:
        self.form = form
        chosen = form.initial.get("opponents", [])
        pass_marks = form.initial.pop("pass_marks", {})
        # The chosen bots come first, so that saving the form keeps their order.
        order = {
            name: position for position, name in enumerate(dict.fromkeys([*chosen, *STRENGTHS]))
        }
        bots = sorted(choices, key=lambda bot: order.get(bot.name, len(order)))
        self.field_names = {bot.name: f"pass_mark_{bot.pk}" for bot in bots}
        form.fields["opponents"] = forms.MultipleChoiceField(
            choices=[(bot.name, bot.name) for bot in bots],
            required=False,
            widget=forms.CheckboxSelectMultiple,
            help_text=(
                f"Choose up to {MAX_OPPONENTS} house bots or bots of your own. Each keeps the "
                "version that is live now. A pass mark is optional. It is the percentage of games "
                "that an entrant must win against that opponent."
            ),
        )
        for name, field_name in self.field_names.items():
            label = f"Pass mark against {name} (%)"
            form.fields[field_name] = forms.FloatField(
                label=label,
                min_value=0,
                max_value=100,
                required=False,
                validators=[_refuse_fraction],
                widget=forms.NumberInput({"placeholder": "none", "aria-label": label}),
            )
            if name in chosen:
                mark = pass_marks.get(name)
                form.initial[field_name] = None if mark is None else f"{100 * mark:g}"

    def __iter__(self) -> Iterator[tuple[Any, str, forms.BoundField]]:
        """Yield each bot's checkbox, strength and pass mark, for the template."""
        strengths = (STRENGTHS.get(name, "") for name in self.field_names)
        pass_marks = (self.form[name] for name in self.field_names.values())
        return zip(self.form["opponents"], strengths, pass_marks, strict=True)

    def get_names(self, opponents: Iterable[str]) -> list[str]:
        return [self.field_names[name] for name in opponents]

    def to_settings(self, cleaned: Mapping[str, Any], opponents: Iterable[str]) -> dict[str, Any]:
        """Return the form's cleaned data with these opponents' fields replaced by `pass_marks`."""
        percents = {name: cleaned.get(self.field_names[name]) for name in opponents}
        marks = {name: round(each / 100, 8) for name, each in percents.items() if each is not None}
        others = {k: v for k, v in cleaned.items() if k not in self.field_names.values()}
        return others | {"pass_marks": marks}
