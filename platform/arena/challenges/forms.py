import re
from typing import Any

from django import forms

from arena.accounts.models import User
from arena.bots.models import Bot, Version
from arena.ladders.models import Entry, Ladder
from matches.house_bots import DEFAULT_CHALLENGE_OPPONENT

MOST_SUGGESTIONS = 100


class VersionField(forms.CharField):
    """A bot's name, perhaps with a version, as in `mybot v2`. Cleans to the name and the number."""

    def clean(self, value: Any) -> tuple[str, int | None]:
        text = super().clean(value)
        named = re.fullmatch(r"(\S+)\s+[vV]?([0-9]{1,9})", text)
        return (named[1], int(named[2])) if named else (text, None)


class ChallengeForm(forms.Form):
    bot = VersionField(max_length=60, label="Your version")
    opponent = VersionField(
        max_length=60,
        label="Against",
        widget=forms.TextInput({"list": "opponents", "autocomplete": "off"}),
        help_text="Any live bot by its name, or a version of your own, as in “mybot v1”.",
    )

    def __init__(self, data: Any, user: User, about: Bot | None) -> None:
        """`about` is the bot from whose page the user came: their own, or the opponent."""
        super().__init__(data)
        ready = Version.objects.filter(bot__owners=user, state=Version.State.READY)
        latest = ready.select_related("bot").defer("build_log").order_by("-pk")
        self.own = list(latest[:MOST_SUGGESTIONS])
        names = [str(version) for version in self.own]
        self.fields["bot"].widget = forms.Select(choices=list(zip(names, names, strict=True)))
        ladders = Ladder.objects.filter(closed_at=None).values_list("slug", "name")
        self.fields["ladder"] = forms.ChoiceField(
            choices=list(ladders), label="Under the rules and clock of"
        )
        best = Entry.objects.filter(ladder__slug="classic", rank__isnull=False).order_by("rank")
        self.opponents = [*names, *best.values_list("bot__name", flat=True)[:MOST_SUGGESTIONS]]

        if about is None:
            return
        versions = [str(version) for version in self.own if version.bot_id == about.pk]
        self.initial = {"ladder": about.rule_set, "opponent": about.name}
        if versions:
            self.initial |= {
                "bot": versions[0],
                "opponent": [*versions, DEFAULT_CHALLENGE_OPPONENT][1],
            }
