from django import forms

from arena.bots.limit_fields import LimitsField
from arena.common.forms import ClockField, RulesField
from arena.common.stale_forms import StaleFormMixin

# A standard ladder's new season has the URL of the old one.
NEW_SEASON_MESSAGE = (
    "Nothing was done, because the season that this page showed has ended. The page now shows the "
    "new season. Submit again only if you mean that one."
)


class LadderForm(forms.Form):
    name = forms.CharField(max_length=80)
    description = forms.CharField(
        max_length=2000,
        required=False,
        widget=forms.Textarea({"rows": 4}),
        help_text="You can use Markdown.",
    )
    rules = RulesField()
    clock = ClockField()
    limits = LimitsField()


class EnterLadderForm(forms.Form):
    bot = forms.CharField(max_length=40)


class ReasonForm(StaleFormMixin, forms.Form):
    stale_message = NEW_SEASON_MESSAGE
    reason = forms.CharField(max_length=1000, help_text="Everyone can read this in the audit log.")


class DisqualifyBotForm(ReasonForm):
    bot = forms.CharField(max_length=40, label="Bot name")
    field_order = ["bot"]


class VoidMatchForm(ReasonForm):
    match = forms.IntegerField(min_value=1, max_value=2**63 - 1, label="Match number")
    field_order = ["match"]
