import zoneinfo
from typing import Any

from django import forms
from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from arena.accounts.models import User
from arena.bots.forms import BotFileForm
from arena.bots.limit_fields import LimitsField
from arena.bots.models import Bot
from arena.common.forms import ClockField, RulesField
from arena.common.stale_forms import FIELD_NAME, StaleFormMixin
from arena.tournaments.models import Entry, Tournament
from arena.tournaments.opponent_fields import OpponentFields
from arena.tournaments.services import opponents
from arena.tournaments.services.creation import get_clone_settings
from arena.tournaments.services.settings import CHANGEABLE_AFTER_START, get_settings, get_time_zones
from ranking.tournaments import MAX_ENTRANTS, MAX_SWISS_ROUNDS, FormatKind
from ranking.tournaments.gauntlet import GAUNTLET

FORMAT_LABELS: dict[str, str] = {
    FormatKind.SINGLE: "Single elimination: a bot is out after one loss. This is the quickest.",
    FormatKind.DOUBLE: "Double elimination: a bot is out after two losses, so luck matters less.",
    FormatKind.SWISS: "Swiss: every bot plays in every round, against bots with similar results.",
    FormatKind.ROUND_ROBIN: "Round robin: every bot plays every other. This is fair, but slow.",
    GAUNTLET: "Gauntlet: every bot plays the same deals against opponents that you choose. "
    "Use this to mark an assignment.",
}


def _make_access_field(label: str) -> forms.TypedChoiceField:
    choices = [(True, "Anyone"), (False, "Only invited users")]
    return forms.TypedChoiceField(
        label=label, choices=choices, coerce=lambda text: text == "True", initial=True
    )


def _make_time_field(label: str, help_text: str, required: bool = False) -> forms.DateTimeField:
    widget = forms.DateTimeInput({"type": "datetime-local"}, format="%Y-%m-%dT%H:%M")
    return forms.DateTimeField(label=label, help_text=help_text, required=required, widget=widget)


class SettingsForm(StaleFormMixin, forms.Form):
    name = forms.CharField(max_length=80)
    description = forms.CharField(
        max_length=10_000,
        required=False,
        widget=forms.Textarea({"rows": 4}),
        help_text="This is optional. You can use Markdown for headings, lists and links.",
    )
    format = forms.ChoiceField(
        choices=[(str(kind), label) for kind, label in FORMAT_LABELS.items()],
        initial=FormatKind.SINGLE.value,
        widget=forms.RadioSelect,
    )
    rounds = forms.IntegerField(
        label="Number of rounds",
        min_value=1,
        max_value=MAX_SWISS_ROUNDS,
        required=False,
        help_text=(
            "Leave this empty to play enough rounds to find a winner: 5 for 30 entrants, or 8 for "
            "200. With too many rounds, some bots must meet twice. If so, you will see a warning."
        ),
    )
    top = forms.IntegerField(
        label="Number of bots in a final knockout",
        min_value=2,
        max_value=MAX_ENTRANTS,
        required=False,
        widget=forms.NumberInput({"placeholder": "no knockout"}),
        help_text="For example, 8 ends the tournament with a knockout among the best 8 bots.",
    )
    third_place = forms.BooleanField(label="Play a match for third place", required=False)
    seeding = forms.ChoiceField(
        choices=Tournament.Seeding.choices,
        help_text=(
            "Seeding orders the bots before the first round. Elo ratings come from the ladder. "
            "You can set a manual order after the bots have been entered."
        ),
    )
    rules = RulesField()
    clock = ClockField()
    limits = LimitsField()
    boards = forms.IntegerField(label="Boards per match", initial=10, min_value=1)
    open_entry = _make_access_field("Who may enter")
    public = _make_access_field("Who may watch")
    entries_per_person = forms.IntegerField(
        label="Bots per person", initial=1, min_value=1, max_value=MAX_ENTRANTS
    )
    deadline = _make_time_field(
        "Entry deadline", "Later uploads do not count. If empty, entries close at the start."
    )
    starts_at = _make_time_field("Start time", "If empty, you start the tournament with a button.")
    time_zone = forms.ChoiceField(
        choices=lambda: [(zone, zone) for zone in get_time_zones()], initial="UTC"
    )
    hold_back = forms.BooleanField(
        label="Hold the results back, for a live show",
        required=False,
        help_text="The results stay hidden until you reveal them, one round at a time.",
    )
    collect_sources = forms.BooleanField(
        label="Collect the source code",
        required=False,
        help_text=(
            "Organisers can read the entered versions and their logs. Entrants are told so before "
            "they enter, so you cannot turn this on once anyone has entered."
        ),
    )

    def __init__(
        self,
        data: Any,
        user: User,
        tournament: Tournament | None = None,
        original: Tournament | None = None,
    ) -> None:
        """Pass `tournament` to change it, `original` to clone it, or neither to create one."""
        initial = get_settings(tournament) if tournament else None
        if original:
            initial = get_clone_settings(original)
        super().__init__(data, initial=initial, shown=tournament and tournament.is_before_start)
        self.tournament = tournament
        self.opponent_fields = OpponentFields(
            self, opponents.get_choices(user, tournament or original)
        )
        # Whether the data includes settings that can no longer be changed.
        self.has_frozen_settings = False
        self.fields["boards"].help_text = (
            "A board is one sequence of deals, which the bots play once from each side. "
            f"With more boards, luck matters less. The limit is {settings.SPAR_TOURNAMENT_BOARDS}."
        )
        if tournament is None:
            return
        zone = zoneinfo.ZoneInfo(tournament.time_zone)
        for name in ("deadline", "starts_at"):
            if self.initial[name]:
                self.initial[name] = timezone.make_naive(self.initial[name], zone)
        if not tournament.is_before_start:
            kept = [name for name in CHANGEABLE_AFTER_START if name in self.fields]
            kept += [*self.opponent_fields.get_names(tournament.opponent_names), FIELD_NAME]
            self.has_frozen_settings = any(n in self.data for n in self.fields if n not in kept)
            self.fields = {name: self.fields[name] for name in kept}
        if self.has_frozen_settings:
            self.stale_message = (
                "Nothing was saved, because the tournament started after you opened this page. "
                "Only the settings below can still be changed. To save them, submit again."
            )

    def full_clean(self) -> None:
        """Read the two times in the time zone that was submitted with them."""
        zone = self.data.get("time_zone")
        with timezone.override(zone if zone in get_time_zones() else "UTC"):
            super().full_clean()

    def clean_description(self) -> str:
        text: str = self.cleaned_data["description"]
        return text.replace("\r\n", "\n")

    def clean(self) -> None:
        """Reset the options that the page hides for this format, and ignore their errors."""
        chosen = self.cleaned_data
        if not (kind := chosen.get("format")):
            return
        hidden = [] if kind == FormatKind.SWISS else ["rounds"]
        if kind in (FormatKind.SINGLE, FormatKind.DOUBLE, GAUNTLET):
            hidden.append("top")
        if kind != GAUNTLET:
            chosen["opponents"] = []
            self.errors.pop("opponents", None)
        unchosen = self.opponent_fields.field_names.keys() - set(chosen.get("opponents", []))
        hidden += self.opponent_fields.get_names(unchosen)
        for name in hidden:
            chosen[name] = None
            self.errors.pop(name, None)
        if kind != FormatKind.SINGLE and not chosen.get("top"):
            chosen["third_place"] = False

    def get_settings(self) -> dict[str, Any]:
        kept = self.tournament.opponent_names if self.tournament else []
        names = self.cleaned_data.get("opponents", kept)
        chosen = self.opponent_fields.to_settings(self.cleaned_data, names)
        for name in ("deadline", "starts_at"):
            # The form shows no seconds, so a stored time that has some would seem to have changed.
            stored = getattr(self.tournament, name, None)
            if stored and chosen.get(name) == stored.replace(second=0, microsecond=0):
                del chosen[name]
        return chosen


class BotChoiceForm(forms.Form):
    bot: "forms.ModelChoiceField[Bot]" = forms.ModelChoiceField(
        Bot.objects.none(), to_field_name="name", empty_label=None
    )

    def __init__(self, data: Any, bots: QuerySet[Bot]) -> None:
        super().__init__(data)
        field = self.fields["bot"]
        assert isinstance(field, forms.ModelChoiceField)
        field.queryset = bots


class UploadForm(BotFileForm):
    name = forms.CharField(
        label="The bot's name (optional)",
        required=False,
        help_text="If you leave this empty, the bot is named after the file.",
    )
    # A script that posts this form leaves the field out, and cannot answer a question.
    ask_first = forms.BooleanField(required=False, initial=True, widget=forms.HiddenInput)
    # The button that answers the question sends the name of the existing bot.
    add_to = forms.CharField(required=False)


class SeedingForm(StaleFormMixin, forms.Form):
    stale_message = (
        "Nothing was saved, because the seeding was changed after you opened this page. "
        "To replace it with your list, submit again."
    )

    bots = forms.CharField(
        label="Bots, with the best seed first",
        max_length=20_000,
        required=False,
        widget=forms.Textarea({"rows": 16, "spellcheck": "false"}),
        help_text="Write one name per line. Bots that you leave out come last, in random order.",
    )

    def __init__(self, data: Any, tournament: Tournament, entries: list[Entry]) -> None:
        # New entries must not make the form stale, or it could not be saved in a rush of them.
        manual_seeds = {entry.pk: entry.manual_seed for entry in entries if entry.manual_seed}
        super().__init__(data, shown=[tournament.seeding, manual_seeds])
        self.fields["bots"].initial = "\n".join(entry.bot.name for entry in entries)

    def clean_bots(self) -> list[str]:
        """Also accept a row or column from a spreadsheet. Bots' names have no spaces or commas."""
        text: str = self.cleaned_data["bots"]
        return text.replace(",", " ").replace(";", " ").split()


class ExtensionForm(StaleFormMixin, forms.Form):
    stale_message = (
        "Nothing was saved, because the tournament started or finished after you opened this "
        "page. Read what an extension means now, and submit again."
    )

    username = forms.CharField(
        max_length=150,
        widget=forms.TextInput({"list": "usernames", "autocomplete": "off"}),
        help_text="The user needs an account, but no invitation and no entry.",
    )
    until = _make_time_field("New deadline", "", required=True)
    reason = forms.CharField(
        label="Reason (optional)",
        max_length=300,
        required=False,
        help_text="Everyone who may watch can read it in the audit log, so write nothing private.",
    )

    def __init__(self, data: Any, tournament: Tournament, username: str) -> None:
        super().__init__(data, shown=[bool(tournament.size), bool(tournament.published_at)])
        self.time_zone = tournament.time_zone
        self.fields["username"].initial = username
        self.fields["until"].help_text = f"In the tournament's time zone, {self.time_zone}."

    def full_clean(self) -> None:
        with timezone.override(self.time_zone):
            super().full_clean()


class ActionForm(forms.Form):
    """The fields that may be posted with an action such as "cancel". Each action uses its own."""

    reason = forms.CharField(max_length=300, required=False)
    round = forms.IntegerField(min_value=1, required=False)
    username = forms.CharField(max_length=150, required=False)
    key = forms.CharField(max_length=30, required=False)
