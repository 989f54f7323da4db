import zoneinfo
from typing import Any

from django import forms
from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from arena.bots.models import Bot
from arena.common.forms import ClockField, RulesField
from arena.tournaments.models import Tournament
from arena.tournaments.services import creation, limits
from ranking.tournaments import MAX_ENTRANTS, MAX_SWISS_ROUNDS, FormatKind

FORMATS = {
    FormatKind.SINGLE: "Single elimination: one loss and a bot is out. The quickest, and a fine show.",
    FormatKind.DOUBLE: "Double elimination: a bot is out after two losses, so luck counts for less.",
    FormatKind.SWISS: "Swiss: everyone plays every round, against others with the same score.",
    FormatKind.ROUND_ROBIN: "Round robin: everyone meets everyone. The fairest, and the longest.",
}


def _who(label: str, **options: Any) -> forms.TypedChoiceField:
    choices = [(True, "Anyone"), (False, "Those with the invitation link")]
    return forms.TypedChoiceField(
        label=label, choices=choices, coerce=lambda text: text == "True", initial=True, **options
    )


def _moment(label: str, help_text: str) -> forms.DateTimeField:
    widget = forms.DateTimeInput({"type": "datetime-local"}, format="%Y-%m-%dT%H:%M")
    return forms.DateTimeField(label=label, help_text=help_text, required=False, widget=widget)


class SettingsForm(forms.Form):
    name = forms.CharField(max_length=80)
    description = forms.CharField(
        max_length=10_000,
        required=False,
        widget=forms.Textarea({"rows": 4}),
        help_text="Optional. Markdown gives it headings, lists and links.",
    )
    format = forms.ChoiceField(
        choices=[(kind.value, text) for kind, text in FORMATS.items()],
        initial=FormatKind.SINGLE.value,
        widget=forms.RadioSelect,
    )
    rounds = forms.IntegerField(
        min_value=1,
        max_value=MAX_SWISS_ROUNDS,
        required=False,
        help_text=(
            "Empty gives enough to find a winner: 5 for 30 entrants, 8 for 200. With as many "
            "rounds as entrants, bots may have to meet twice. You are warned before the start."
        ),
    )
    top = forms.IntegerField(
        label="Then a knockout of the top",
        min_value=2,
        max_value=MAX_ENTRANTS,
        required=False,
        widget=forms.NumberInput({"placeholder": "no knockout"}),
        help_text="Such as 8. Leave it empty for no knockout.",
    )
    third_place = forms.BooleanField(label="Play a match for third place", required=False)
    seeding = forms.ChoiceField(
        choices=Tournament.Seeding.choices,
        help_text="Elo comes from the ladder. An order by hand is set once the entries are in.",
    )
    rules = RulesField()
    clock = ClockField()
    boards = forms.IntegerField(label="Boards in a match", initial=10, min_value=1)
    open_entry = _who("Who may enter")
    public = _who("Who may watch")
    entries_per_person = forms.IntegerField(initial=1, min_value=1, max_value=MAX_ENTRANTS)
    deadline = _moment("Deadline", "Versions are frozen then. If empty, at the start.")
    starts_at = _moment("Start", "If empty, you start it with a button.")
    time_zone = forms.ChoiceField(
        choices=lambda: [(z, z) for z in limits.time_zones()], initial="UTC"
    )
    hold_back = forms.BooleanField(
        label="Hold the results back, for a live show",
        required=False,
        help_text="All is played out of sight, and you reveal it round by round.",
    )

    def __init__(self, data: Any = None, tournament: Tournament | None = None) -> None:
        super().__init__(data, initial=creation.settings_of(tournament) if tournament else None)
        self.tournament = tournament
        self.fields["boards"].help_text = (
            "A board is played once from each side. More boards leave less to luck. "
            f"At most {settings.SPAR_TOURNAMENT_BOARDS}."
        )
        if tournament is None:
            return
        zone = zoneinfo.ZoneInfo(tournament.time_zone)
        for name in ("deadline", "starts_at"):
            if self.initial[name]:
                self.initial[name] = timezone.make_naive(self.initial[name], zone)
        if not tournament.is_ahead:
            self.fields = {name: self.fields[name] for name in creation.CHANGEABLE_AFTER_START}

    def full_clean(self) -> None:
        zone = self.data.get("time_zone")
        with timezone.override(zone if zone in limits.time_zones() else "UTC"):
            super().full_clean()

    def clean_description(self) -> str:
        text: str = self.cleaned_data["description"]
        return text.replace("\r\n", "\n")

    def settings(self) -> dict[str, Any]:
        """Without the options of other formats, which the page has hidden."""
        chosen = dict(self.cleaned_data)
        kind = chosen.get("format")
        if kind in (FormatKind.SINGLE, FormatKind.DOUBLE):
            chosen["top"] = None
        if kind and kind != FormatKind.SWISS:
            chosen["rounds"] = None
        if kind and kind != FormatKind.SINGLE and not chosen["top"]:
            chosen["third_place"] = False
        for name in ("deadline", "starts_at"):
            # The form shows no seconds, and must not seem to change a time that has some.
            stored = getattr(self.tournament, name, None)
            if stored and chosen.get(name) == stored.replace(second=0, microsecond=0):
                del chosen[name]
        return chosen


class BotForm(forms.Form):
    bot: "forms.ModelChoiceField[Bot]" = forms.ModelChoiceField(
        Bot.objects.none(), to_field_name="name", empty_label=None
    )

    def __init__(self, data: Any, bots: QuerySet[Bot]) -> None:
        super().__init__(data)
        field = self.fields["bot"]
        assert isinstance(field, forms.ModelChoiceField)
        field.queryset = bots


class UploadForm(forms.Form):
    file = forms.FileField(allow_empty_file=True, help_text="A source file, or a zip of a folder.")
    name = forms.CharField(
        label="The bot's name (optional)",
        required=False,
        help_text="Taken from the file if left empty.",
    )


class SeedingForm(forms.Form):
    bots = forms.CharField(
        label="Bots, the best seed first",
        max_length=20_000,
        required=False,
        widget=forms.Textarea({"rows": 16, "spellcheck": "false"}),
        help_text="One name on each line. Any that you leave out follow these, by lot.",
    )

    def clean_bots(self) -> list[str]:
        """A bot's name holds no space or comma, so a pasted row or column will do as well."""
        text: str = self.cleaned_data["bots"]
        return text.replace(",", " ").replace(";", " ").split()


class ActForm(forms.Form):
    """What a button may send along."""

    reason = forms.CharField(max_length=300, required=False)
    round = forms.IntegerField(min_value=1, required=False)
    username = forms.CharField(max_length=150, required=False)
    key = forms.CharField(max_length=30, required=False)
