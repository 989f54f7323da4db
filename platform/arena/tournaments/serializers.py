"""The API's JSON. Keys and component names are public, so some differ from the Python names."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django.db import models
from django.utils import timezone
from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers
from rest_framework.fields import empty

from arena.accounts.access import get_signed_in_user
from arena.bots.limit_fields import LimitsSerializerField
from arena.bots.models import Bot
from arena.common.api.serializers import ClockField, RulesField
from arena.tournaments.models import FORMAT_CHOICES, Entry, Extension, Tournament
from arena.tournaments.presentation.practice_results import PracticeResult
from arena.tournaments.presentation.scores import OpponentScore, Scorecard
from arena.tournaments.presentation.spectator_view import AuditLogRow, Pairing, Side, StandingsRow
from arena.tournaments.services.creation import clone_tournament, create_tournament
from arena.tournaments.services.settings import SETTING_LABELS, change_settings, get_time_zones
from ranking.tournaments import MAX_ENTRANTS, MAX_SWISS_ROUNDS
from ranking.tournaments.gauntlet import MAX_OPPONENTS


class _OptionalBooleanField(serializers.BooleanField):
    """Keeps its value when a posted form omits it. DRF would read that as an unticked checkbox."""

    default_empty_html: Any = empty


class _SafeDateTimeField(serializers.DateTimeField):
    """Reports a time that overflows in its time zone as invalid, instead of raising an error."""

    def enforce_timezone(self, value: datetime) -> datetime:
        try:
            return super().enforce_timezone(value)
        except OverflowError:
            self.fail("overflow")


class TournamentSerializer(serializers.ModelSerializer[Tournament]):
    serializer_field_mapping = {
        **serializers.ModelSerializer.serializer_field_mapping,
        models.BooleanField: _OptionalBooleanField,
        models.DateTimeField: _SafeDateTimeField,
    }

    format = serializers.ChoiceField([kind for kind, _ in FORMAT_CHOICES], source="kind")
    opponents = serializers.ListField(
        child=serializers.CharField(max_length=100),
        source="opponent_names",
        required=False,
        max_length=MAX_OPPONENTS,
        help_text="A gauntlet's opponents: house bots or your own. Each keeps the version that "
        "was live when it was chosen.",
    )
    opponent_versions = serializers.SerializerMethodField()
    pass_marks = serializers.DictField(
        child=serializers.FloatField(),
        required=False,
        help_text="By opponent, the win share from 0 to 1 that passes against it.",
    )
    rules = RulesField(required=False)
    clock = ClockField(required=False)
    limits = LimitsSerializerField(required=False)
    public = _OptionalBooleanField(
        source="venue.public",
        required=False,
        help_text="Whether users can watch without an invitation.",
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
        read_only_fields = [
            "slug",
            "size",
            "revealed",
            "revision",
            "venue_id",
            "created_at",
            "finished_at",
        ]
        fields = [
            *SETTING_LABELS,
            "state",
            "page",
            "tie_breaks",
            "opponent_versions",
            *read_only_fields,
        ]
        extra_kwargs = {
            "rounds": {"min_value": 1, "max_value": MAX_SWISS_ROUNDS},
            "top": {"min_value": 2, "max_value": MAX_ENTRANTS},
            "boards": {"min_value": 1, "max_value": 32_767},
            "entries_per_person": {"min_value": 1, "max_value": MAX_ENTRANTS},
        }

    def get_opponent_versions(self, tournament: Tournament) -> dict[str, int]:
        """By opponent, the number of the version that plays."""
        return {opponent.name: opponent.version.number for opponent in tournament.opponents}

    def to_internal_value(self, data: Any) -> Any:
        """Read a time that has no offset in the tournament's time zone, as the form does."""
        zone = getattr(self.instance, "time_zone", "UTC")
        if isinstance(data, Mapping):
            zone = data.get("time_zone", zone)
        with timezone.override(zone if zone in get_time_zones() else "UTC"):
            return super().to_internal_value(data)

    def _to_settings(self, validated: dict[str, Any]) -> dict[str, Any]:
        settings = validated | validated.pop("venue", {})
        if "kind" in settings:
            settings["format"] = settings["kind"]
        if "opponent_names" in settings:
            settings["opponents"] = settings["opponent_names"]
        return {name: settings[name] for name in SETTING_LABELS if name in settings}

    def create(self, validated_data: dict[str, Any]) -> Tournament:
        return create_tournament(
            get_signed_in_user(self.context["request"]), self._to_settings(validated_data)
        )

    def clone(self, original: Tournament) -> Tournament:
        user = get_signed_in_user(self.context["request"])
        return clone_tournament(original, user, self._to_settings(self.validated_data))

    def update(self, instance: Tournament, validated_data: dict[str, Any]) -> Tournament:
        user = get_signed_in_user(self.context["request"])
        change_settings(instance, user, self._to_settings(validated_data))
        return instance


class TournamentEntrySerializer(serializers.ModelSerializer[Entry]):
    bot = serializers.SlugRelatedField(slug_field="name", queryset=Bot.objects.all())
    entered_by = serializers.CharField(source="user.username", read_only=True, allow_null=True)
    version = serializers.IntegerField(
        source="version.number",
        read_only=True,
        allow_null=True,
        help_text="The version that plays.",
    )
    status = serializers.CharField(
        read_only=True,
        help_text="checking, ready, not-working, left-out, withdrawn or disqualified.",
    )

    class Meta:
        model = Entry
        fields = ["bot", "entered_by", "version", "status", "seed", "rank", "extended_until"]
        read_only_fields = ["seed", "rank", "extended_until"]


def _make_estimate_field(source: str) -> serializers.FloatField:
    return serializers.FloatField(source=source, allow_null=True)


class OpponentScoreSerializer(serializers.Serializer[OpponentScore]):
    bot = serializers.CharField(source="opponent.name")
    win_share = _make_estimate_field("score.win_share.value")
    win_share_low = _make_estimate_field("score.win_share.low")
    win_share_high = _make_estimate_field("score.win_share.high")
    points = _make_estimate_field("score.points.value")
    points_low = _make_estimate_field("score.points.low")
    points_high = _make_estimate_field("score.points.high")
    passed = serializers.BooleanField(allow_null=True)


class GauntletScoreSerializer(serializers.Serializer[Scorecard]):
    """Win share from 0 to 1, and points per deal, with the limits of their 95% intervals."""

    complete = serializers.BooleanField(
        source="is_complete", help_text="Whether every opponent has been played."
    )
    win_share = _make_estimate_field("total.win_share.value")
    win_share_low = _make_estimate_field("total.win_share.low")
    win_share_high = _make_estimate_field("total.win_share.high")
    points = _make_estimate_field("total.points.value")
    points_low = _make_estimate_field("total.points.low")
    points_high = _make_estimate_field("total.points.high")
    passed = serializers.BooleanField(
        allow_null=True, help_text="Whether it reaches every pass mark. Null if there is none."
    )
    opponents = OpponentScoreSerializer(many=True)


class PracticeSerializer(serializers.Serializer[PracticeResult]):
    version = serializers.IntegerField()
    playing = serializers.BooleanField(source="is_playing")
    score = GauntletScoreSerializer(source="card")
    matches = serializers.SerializerMethodField()

    def get_matches(self, result: PracticeResult) -> list[int]:
        """The ids in /matches/ of those that you may watch, in the order of the opponents."""
        return [each.match_id for each in result.card.opponents if each.match_id]


class ExtensionSerializer(serializers.Serializer[Extension]):
    username = serializers.CharField(source="user.username", max_length=150)
    until = _SafeDateTimeField(help_text="Without an offset, it is in the tournament's time zone.")
    reason = serializers.CharField(max_length=300, default="", allow_blank=True, write_only=True)


class TournamentStandingSerializer(serializers.Serializer[StandingsRow]):
    rank = serializers.IntegerField(source="standing.rank")
    bot = serializers.CharField(source="entrant.name")
    seed = serializers.IntegerField(source="entrant.seed")
    state = serializers.CharField(source="entrant.state")
    points = serializers.FloatField(source="standing.points", help_text="Match points.")
    tie_break = serializers.FloatField(source="standing.tie_break")
    won = serializers.IntegerField(source="standing.won")
    drawn = serializers.IntegerField(source="standing.drawn")
    lost = serializers.IntegerField(source="standing.lost")
    games = serializers.IntegerField(source="standing.games")
    games_won = serializers.IntegerField(source="standing.games_won")
    margin = serializers.FloatField(source="standing.margin")
    faults = serializers.IntegerField(source="standing.faults")
    score = GauntletScoreSerializer(source="card", allow_null=True, help_text="Only in a gauntlet.")
    deal_set = serializers.IntegerField(
        source="entrant.deal_set",
        help_text="Above 0 if a late entry played other deals, because the first were public.",
    )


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
    sides = FixtureSideSerializer(many=True, help_text="A bye has only one side.")
    note = serializers.CharField(help_text="A remark on the result, such as walkover or forfeit.")
    match = serializers.IntegerField(
        source="match_id", allow_null=True, help_text="The match's id in /matches/."
    )


class FixtureQuerySerializer(serializers.Serializer[None]):
    round = serializers.IntegerField(required=False, min_value=1, max_value=32_767)
    bot = serializers.CharField(required=False, help_text="List only this bot's fixtures.")
    everything = serializers.BooleanField(
        default=False, help_text="Include held-back results. For organisers only."
    )


@extend_schema_serializer(component_name="Deed")
class AuditLogSerializer(serializers.Serializer[AuditLogRow]):
    by = serializers.CharField(
        source="username", allow_null=True, help_text="Null if the action was automatic."
    )
    text = serializers.CharField()
    reason = serializers.CharField()
    at = serializers.DateTimeField(source="created_at")


@extend_schema_serializer(component_name="Desk")
class DashboardSerializer(serializers.Serializer[dict[str, object]]):
    invitation = serializers.URLField(
        help_text="The invitation link. Its last part is the code for accept/."
    )
    organisers = serializers.ListField(child=serializers.CharField())
    ready = serializers.IntegerField(source="dashboard.ready_count")
    unready = TournamentEntrySerializer(source="dashboard.unready_entries", many=True)
    without_entry = serializers.ListField(
        child=serializers.CharField(),
        source="dashboard.users_without_entry",
        help_text="Users who have accepted the invitation, but have not entered a bot.",
    )
    seconds_left = serializers.FloatField(source="dashboard.estimate.seconds_left", allow_null=True)
    rounds_to_reveal = serializers.IntegerField(source="dashboard.rounds_to_reveal")
    parked_jobs = serializers.IntegerField(
        source="dashboard.failed_job_count",
        help_text="The number of jobs that failed too often, and wait for retry/.",
    )
    obstacle = serializers.CharField(
        source="dashboard.blocked_reason",
        help_text="Why the tournament's jobs cannot run. Empty if they can.",
    )
    warnings = serializers.ListField(
        child=serializers.CharField(),
        source="dashboard.warnings",
        help_text="Before the start: rematches or second byes that the format cannot avoid.",
    )


@extend_schema_serializer(component_name="ActReason")
class ReasonSerializer(serializers.Serializer[None]):
    reason = serializers.CharField(max_length=300, default="", allow_blank=True)


class RevealSerializer(serializers.Serializer[None]):
    round = serializers.IntegerField(
        min_value=1,
        required=False,
        help_text="The number of the next round. With it, repeating the request does no harm.",
    )


class SeedingSerializer(serializers.Serializer[None]):
    bots = serializers.ListField(child=serializers.CharField(), max_length=MAX_ENTRANTS)


class OrganiserSerializer(serializers.Serializer[None]):
    username = serializers.CharField(max_length=150)


class AcceptanceSerializer(serializers.Serializer[None]):
    code = serializers.CharField(max_length=100)
