import re
from typing import Any

from django import forms

from arena.accounts.models import User
from arena.bots.models import Bot, Version
from arena.challenges.models import MEASURE_CHOICES
from arena.ladders.models import MAIN_RULE_SET, Entry, Ladder
from matches.house_bots import DEFAULT_CHALLENGE_OPPONENT

MAX_SUGGESTIONS = 100


class VersionField(forms.CharField):
    """Accepts `mybot` or `mybot v2`, and cleans it to a name and an optional version number."""

    def clean(self, value: Any) -> tuple[str, int | None]:
        text = super().clean(value)
        match = re.fullmatch(r"(\S+)\s+[vV]?([0-9]{1,9})", text)
        return (match[1], int(match[2])) if match else (text, None)


class ChallengeForm(forms.Form):
    bot = VersionField(max_length=60, label="Your version")
    opponent = VersionField(
        max_length=60,
        label="Opponent",
        widget=forms.TextInput({"list": "opponents", "autocomplete": "off"}),
        help_text="Type any bot's name to play its live version. "
        "For your own bots you can add a version, such as “mybot v1”.",
    )

    def __init__(self, data: Any, user: User, from_bot: Bot | None) -> None:
        """Fill in the choices. If the user came from a bot's page, that bot is preselected."""
        super().__init__(data)
        ready = Version.objects.with_files().filter(bot__owners=user, state=Version.State.READY)
        latest = ready.select_related("bot").defer("build_log").order_by("-pk")
        self.own_versions = list(latest[:MAX_SUGGESTIONS])
        names = [str(version) for version in self.own_versions]
        self.fields["bot"].widget = forms.Select(choices=list(zip(names, names, strict=True)))
        ladders = Ladder.objects.filter(closed_at=None).values_list("slug", "name")
        self.fields["ladder"] = forms.ChoiceField(
            choices=list(ladders),
            label="Rules",
            help_text="The challenge uses this ladder's rules, clock and limits.",
        )
        self.fields["by"] = forms.TypedChoiceField(
            choices=MEASURE_CHOICES,
            required=False,
            empty_value="wins",
            label="Decide by",
            help_text="Points per deal usually finds a small change in far fewer games. Choose "
            "games won if the change is about when to take risks near the end of a game.",
        )
        ranked = Entry.objects.filter(ladder__slug=MAIN_RULE_SET, rank__isnull=False)
        best_names = ranked.order_by("rank").values_list("bot__name", flat=True)
        self.suggested_opponents = [*names, *best_names[:MAX_SUGGESTIONS]]
        if from_bot is not None:
            self.initial = self._get_initial_values(from_bot)

    def _get_initial_values(self, bot: Bot) -> dict[str, Any]:
        """Preselect another user's bot as the opponent, or the two newest versions of one's own."""
        versions = [str(version) for version in self.own_versions if version.bot_id == bot.pk]
        if not versions:
            return {"ladder": bot.rule_set, "opponent": bot.name}
        opponent = versions[1] if len(versions) > 1 else DEFAULT_CHALLENGE_OPPONENT
        return {"ladder": bot.rule_set, "bot": versions[0], "opponent": opponent}
