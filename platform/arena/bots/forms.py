from collections.abc import Iterator
from contextlib import contextmanager

from django import forms

from arena.bots.names import MAX_NAME_LENGTH
from arena.bots.unpacking import EntryQuestion
from arena.common.forms import RULE_SET_CHOICES
from arena.common.stale_forms import StaleFormMixin
from matches.packages.limits import MAX_PATH_BYTES

MAX_TEXT_LENGTH = 2000
RULE_SET_HELP = "New versions are checked under these rules. The bot can also enter other ladders."


class NotesForm(forms.Form):
    notes = forms.CharField(
        label="Notes (optional)",
        required=False,
        max_length=MAX_TEXT_LENGTH,
        widget=forms.Textarea({"rows": 2}),
        help_text="Say what is new in this version. "
        "Only people who may read the source code see the notes.",
    )


class EditNotesForm(StaleFormMixin, NotesForm):
    pass


class BotFileForm(forms.Form):
    """The fields of `bots/drop_zone.html`: a bot's file, and its entry file."""

    question: EntryQuestion | None = None

    # An empty file is refused later, with the same message that `spar check` gives.
    file = forms.FileField(
        allow_empty_file=True, error_messages={"required": "Choose the bot's file or folder."}
    )
    entry = forms.CharField(
        label="Entry file (optional)",
        required=False,
        max_length=MAX_PATH_BYTES,
        widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "none"}),
        help_text="The file that starts the bot, such as src/player.py. If you leave this empty, "
        "Spar finds the file, or asks you. Your choice is remembered for later versions.",
    )

    @contextmanager
    def asking_for_entry(self) -> Iterator[None]:
        """Catch an `EntryQuestion` in the block, so that the form shows it."""
        try:
            yield
        except EntryQuestion as question:
            self.question = question
            if add_to := self.cleaned_data.get("add_to"):
                # That was a button, and the form's next submission must name the same bot.
                self.data = {key: self.data[key] for key in self.data} | {"name": add_to}


class NewVersionForm(NotesForm, BotFileForm):
    pass


class NewBotForm(NewVersionForm):
    name = forms.CharField(
        label="Name (optional)",
        required=False,
        max_length=MAX_NAME_LENGTH,
        widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "none"}),
        help_text="If you leave this empty, the bot is named after the file. "
        "Enter the name of one of your bots to add a version to it.",
    )
    rule_set = forms.ChoiceField(
        label="First ladder", choices=RULE_SET_CHOICES, required=False, help_text=RULE_SET_HELP
    )
    # A script that posts this form leaves the field out, and cannot answer a question.
    ask_first = forms.BooleanField(required=False, initial=True, widget=forms.HiddenInput)
    # The button that answers the question sends the name of the existing bot.
    add_to = forms.CharField(required=False, max_length=MAX_NAME_LENGTH)


class SettingsForm(StaleFormMixin, forms.Form):
    description = forms.CharField(
        required=False,
        max_length=MAX_TEXT_LENGTH,
        widget=forms.Textarea({"rows": 4}),
        help_text="Everyone sees this on the bot's page. You can use Markdown.",
    )
    rule_set = forms.ChoiceField(choices=RULE_SET_CHOICES, help_text=RULE_SET_HELP)
    published = forms.BooleanField(
        label="Publish the source code",
        required=False,
        help_text="Anyone can then download every version and read its notes. Logs stay private.",
    )


class InvitationForm(forms.Form):
    username = forms.CharField(
        label="Invite someone",
        max_length=150,
        widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "none"}),
        help_text="Enter their user name. "
        "Every owner can read the source code and logs, and upload versions.",
    )
