from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django.db import models
from django.utils import timezone
from rest_framework import serializers
from rest_framework.fields import empty

from arena.accounts.access import get_signed_in_user
from arena.bots.models import Bot
from arena.common.api.serializers import ClockField, RulesField
from arena.tournaments.models import Entry, Tournament
from arena.tournaments.presentation.spectator_view import Deed, Line, Pairing, Side
from arena.tournaments.services import creation, limits
from ranking.tournaments import MAX_ENTRANTS, MAX_SWISS_ROUNDS, FormatKind


class _Switch(serializers.BooleanField):
    """Left out of a posted form it stays as it is, where a checkbox would turn off."""

    default_empty_html: Any = empty


class _Moment(serializers.DateTimeField):
    def enforce_timezone(self, value: datetime) -> datetime:
        try:
            return super().enforce_timezone(value)
        except OverflowError:
            self.fail("overflow")


class TournamentSerializer(serializers.ModelSerializer[Tournament]):
    serializer_field_mapping = {
        **serializers.ModelSerializer.serializer_field_mapping,
        models.BooleanField: _Switch,
        models.DateTimeField: _Moment,
    }

    format = serializers.ChoiceField([kind.value for kind in FormatKind], source="kind")
    rules = RulesField(required=False)
    clock = ClockField(required=False)
    public = _Switch(
        source="venue.public", required=False, help_text="Watching needs no invitation."
    )
    state = serializers.CharField(
        read_only=True, help_text="open, closed, running, paused, finished or cancelled."
    )
    page = serializers.CharField(source="get_absolute_url", read_only=True)
    tie_breaks = serializers.ListField(
        child=serializers.CharField(), source="format.describe", read_only=True
    )

    class Meta:
        model = Tournament
        read_only_fields = ["slug", "size", "revealed", "revision", "created_at", "finished_at"]
        fields = [*creation.SETTINGS, "state", "page", "tie_breaks", *read_only_fields]
        extra_kwargs = {
            "rounds": {"min_value": 1, "max_value": MAX_SWISS_ROUNDS},
            "top": {"min_value": 2, "max_value": MAX_ENTRANTS},
            "boards": {"min_value": 1, "max_value": 32_767},
            "entries_per_person": {"min_value": 1, "max_value": MAX_ENTRANTS},
        }

    def to_internal_value(self, data: Any) -> Any:
        """A time without an offset is in the tournament's time zone, as on the form."""
        zone = getattr(self.instance, "time_zone", "UTC")
        if isinstance(data, Mapping):
            zone = data.get("time_zone", zone)
        with timezone.override(zone if zone in limits.time_zones() else "UTC"):
            return super().to_internal_value(data)

    def _settings(self, validated: dict[str, Any]) -> dict[str, Any]:
        settings = validated | validated.pop("venue", {})
        if "kind" in settings:
            settings["format"] = settings["kind"]
        return {name: settings[name] for name in creation.SETTINGS if name in settings}

    def create(self, validated_data: dict[str, Any]) -> Tournament:
        return creation.create_tournament(
            get_signed_in_user(self.context["request"]), self._settings(validated_data)
        )

    def update(self, instance: Tournament, validated_data: dict[str, Any]) -> Tournament:
        user = get_signed_in_user(self.context["request"])
        creation.change_settings(instance, user, self._settings(validated_data))
        return instance


class TournamentEntrySerializer(serializers.ModelSerializer[Entry]):
    bot = serializers.SlugRelatedField(slug_field="name", queryset=Bot.objects.all())
    entered_by = serializers.CharField(source="user.username", read_only=True, allow_null=True)
    version = serializers.IntegerField(
        source="version.number", read_only=True, allow_null=True, help_text="The one that plays."
    )
    status = serializers.CharField(
        read_only=True,
        help_text="checking, ready, not-working, left-out, withdrawn or disqualified.",
    )

    class Meta:
        model = Entry
        fields = ["bot", "entered_by", "version", "status", "seed", "rank"]
        read_only_fields = ["seed", "rank"]


class TournamentStandingSerializer(serializers.Serializer[Line]):
    rank = serializers.IntegerField(source="standing.rank")
    bot = serializers.CharField(source="entrant.name")
    seed = serializers.IntegerField(source="entrant.seed")
    state = serializers.CharField(source="entrant.state")
    points = serializers.FloatField(source="standing.points")
    tie_break = serializers.FloatField(source="standing.tie_break")
    won = serializers.IntegerField(source="standing.won")
    drawn = serializers.IntegerField(source="standing.drawn")
    lost = serializers.IntegerField(source="standing.lost")
    games = serializers.IntegerField(source="standing.games")
    games_won = serializers.IntegerField(source="standing.games_won")
    margin = serializers.FloatField(source="standing.margin")
    faults = serializers.IntegerField(source="standing.faults")


class FixtureSideSerializer(serializers.Serializer[Side]):
    bot = serializers.CharField(source="entrant.name")
    rank = serializers.IntegerField(allow_null=True)
    wins = serializers.IntegerField(allow_null=True)
    score = serializers.IntegerField(allow_null=True)


class FixtureSerializer(serializers.Serializer[Pairing]):
    key = serializers.CharField(source="fixture.key")
    round = serializers.IntegerField(source="fixture.round")
    title = serializers.CharField()
    stage = serializers.CharField(help_text="waiting, playing, held-back or settled.")
    sides = FixtureSideSerializer(many=True, help_text="A bye has one.")
    note = serializers.CharField(help_text="Such as walkover, forfeit, or won on total score.")
    match = serializers.IntegerField(allow_null=True, help_text="Its id under /matches/.")


class FixtureQuerySerializer(serializers.Serializer[None]):
    round = serializers.IntegerField(required=False, min_value=1, max_value=32_767)
    bot = serializers.CharField(required=False, help_text="Only this bot's path.")
    everything = serializers.BooleanField(
        default=False, help_text="For organisers: also what is held back."
    )


class DeedSerializer(serializers.Serializer[Deed]):
    by = serializers.CharField(allow_null=True, help_text="Null if the arena did it.")
    text = serializers.CharField()
    reason = serializers.CharField()
    at = serializers.DateTimeField()


class DeskSerializer(serializers.Serializer[dict[str, object]]):
    invitation = serializers.URLField(help_text="Its last part is the code that accepts it.")
    organisers = serializers.ListField(child=serializers.CharField())
    ready = serializers.IntegerField(source="desk.ready")
    unready = TournamentEntrySerializer(source="desk.unready", many=True)
    without_entry = serializers.ListField(
        child=serializers.CharField(), source="desk.without_entry", help_text="Those invited."
    )
    seconds_left = serializers.FloatField(source="desk.forecast.seconds", allow_null=True)
    rounds_to_reveal = serializers.IntegerField(source="desk.unrevealed")
    parked_jobs = serializers.IntegerField(source="desk.parked")
    obstacle = serializers.CharField(source="desk.obstacle")
    warnings = serializers.ListField(
        child=serializers.CharField(),
        source="desk.warnings",
        help_text="Before the start: rematches or second byes that the format cannot avoid.",
    )


class ActReasonSerializer(serializers.Serializer[None]):
    reason = serializers.CharField(max_length=300, default="", allow_blank=True)


class RevealSerializer(serializers.Serializer[None]):
    round = serializers.IntegerField(
        min_value=1, required=False, help_text="The next one. Naming it makes a repeat harmless."
    )


class SeedingSerializer(serializers.Serializer[None]):
    bots = serializers.ListField(child=serializers.CharField(), max_length=MAX_ENTRANTS)


class OrganiserSerializer(serializers.Serializer[None]):
    username = serializers.CharField(max_length=150)


class AcceptanceSerializer(serializers.Serializer[None]):
    code = serializers.CharField(max_length=100)
