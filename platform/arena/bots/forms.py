from django import forms

from arena.bots.uploads import MAX_NAME_LENGTH
from arena.common.forms import RULE_SET_CHOICES

MAX_TEXT_LENGTH = 2000
RULE_SET_HELP = "New versions are checked under these rules. The bot can enter other ladders too."


class NotesForm(forms.Form):
    notes = forms.CharField(
        label="Notes (optional)",
        required=False,
        max_length=MAX_TEXT_LENGTH,
        widget=forms.Textarea({"rows": 2}),
        help_text="What is new in this version. Whoever may read the source sees them.",
    )


class VersionForm(NotesForm):
    # An empty file is let through, to be refused in the same words as by `spar check`.
    file = forms.FileField(
        allow_empty_file=True, error_messages={"required": "Choose the bot's file or folder."}
    )


class BotForm(VersionForm):
    name = forms.CharField(
        label="Name (optional)",
        required=False,
        max_length=MAX_NAME_LENGTH,
        widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "none"}),
        help_text="Taken from the file if left empty. A name that you already use adds a version.",
    )
    rule_set = forms.ChoiceField(
        label="First ladder", choices=RULE_SET_CHOICES, required=False, help_text=RULE_SET_HELP
    )


class SettingsForm(forms.Form):
    description = forms.CharField(
        required=False,
        max_length=MAX_TEXT_LENGTH,
        widget=forms.Textarea({"rows": 4}),
        help_text="Shown to everyone on the bot's page. Markdown works.",
    )
    rule_set = forms.ChoiceField(choices=RULE_SET_CHOICES, help_text=RULE_SET_HELP)
    published = forms.BooleanField(
        label="Publish the source",
        required=False,
        help_text="Anyone may then download every version and read its notes. Logs stay private.",
    )


class InvitationForm(forms.Form):
    username = forms.CharField(
        label="Invite someone",
        max_length=150,
        widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "none"}),
        help_text="Their name on this arena. An owner sees the source and logs, and can upload.",
    )
