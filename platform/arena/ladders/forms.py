from django import forms

from arena.common.forms import ClockField, RulesField


class LadderForm(forms.Form):
    name = forms.CharField(max_length=80)
    description = forms.CharField(
        max_length=2000, required=False, widget=forms.Textarea({"rows": 4}), help_text="Markdown."
    )
    rules = RulesField()
    clock = ClockField()


class EnterForm(forms.Form):
    bot = forms.CharField(max_length=40)


class ReasonForm(forms.Form):
    reason = forms.CharField(max_length=1000, help_text="Everyone can read this.")


class DisqualifyForm(ReasonForm):
    bot = forms.CharField(max_length=40, label="The bot's name")
    field_order = ["bot"]


class VoidForm(ReasonForm):
    match = forms.IntegerField(min_value=1, max_value=2**63 - 1, label="The match's number")
    field_order = ["match"]
