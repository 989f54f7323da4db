from functools import cached_property
from typing import Any

import msgspec
from drf_spectacular.utils import extend_schema_field, extend_schema_serializer
from rest_framework import serializers

from arena.bots.copies import find_originals
from arena.bots.limit_fields import LimitsSerializerField
from arena.common.api.serializers import ClockField, RulesField
from arena.ladders.models import AuditLogEntry, Entry, Ladder, RatingSnapshot
from arena.ladders.presentation import stats
from matches.clock import Clock
from matches.resource_limits import DEFAULT_LIMITS
from spades import Rules


class LadderSerializer(serializers.ModelSerializer[Ladder]):
    name = serializers.CharField(max_length=80)
    description = serializers.CharField(max_length=2000, allow_blank=True, default="")
    rules = RulesField(default=Rules())
    clock = ClockField(default=Clock())
    limits = LimitsSerializerField(default=DEFAULT_LIMITS)

    class Meta:
        model = Ladder
        read_only_fields = ["slug", "games", "venue_id", "created_at", "closed_at"]
        fields = ["name", "description", "rules", "clock", "limits", *read_only_fields]


class VersionRatingSerializer(serializers.Serializer[Any]):
    """A version's rating on one ladder."""

    version = serializers.IntegerField(source="version.number", allow_null=True)
    elo = serializers.FloatField(source="player.elo", allow_null=True)
    elo_low = serializers.FloatField(source="player.rating.low", allow_null=True)
    elo_high = serializers.FloatField(source="player.rating.high", allow_null=True)
    points = serializers.FloatField(
        source="player.points",
        allow_null=True,
        help_text="Points per deal, relative to the anchor.",
    )
    points_low = serializers.FloatField(source="player.points_rating.low", allow_null=True)
    points_high = serializers.FloatField(source="player.points_rating.high", allow_null=True)
    games = serializers.IntegerField()
    provisional = serializers.BooleanField(source="player.is_provisional", default=True)


class StandingSerializer(VersionRatingSerializer):
    rank = serializers.IntegerField(allow_null=True)
    bot = serializers.CharField(source="bot.name")
    copy_of = serializers.SerializerMethodField(
        help_text="The starter or someone else's bot that had the same source code first."
    )

    @cached_property
    def _entries(self) -> list[Entry]:
        entries: Any = self.parent.instance if self.parent else [self.instance]
        return list(entries)

    @cached_property
    def _originals(self) -> dict[int, str]:
        return find_originals(entry.version_id for entry in self._entries)

    def get_copy_of(self, entry: Entry) -> str | None:
        return self._originals.get(entry.version_id or 0)


class SnapshotSerializer(serializers.Serializer[RatingSnapshot]):
    at = serializers.DateTimeField()
    version = serializers.IntegerField(source="version.number")
    elo = serializers.FloatField()
    margin = serializers.FloatField(help_text="Half the width of the 95% interval.")
    games = serializers.IntegerField()


class OpponentSerializer(serializers.Serializer[stats.OpponentStats]):
    bot = serializers.CharField()
    version = serializers.IntegerField()
    elo = serializers.FloatField()
    games = serializers.IntegerField()
    won = serializers.FloatField(
        help_text="The share of games finished above this opponent. A tie counts as half."
    )
    expected = serializers.FloatField(help_text="The share that the two ratings predict.")
    points = serializers.FloatField(
        allow_null=True,
        help_text="The lead in points per deal over this opponent, on boards without a fault. It "
        "is null with more than two sides.",
    )


class BotEntrySerializer(StandingSerializer):
    ladder = serializers.CharField(source="ladder.slug")
    closed_at = serializers.DateTimeField(
        source="ladder.closed_at", allow_null=True, help_text="When the ladder's season ended."
    )
    state = serializers.CharField(help_text=f"One of {', '.join(Entry.State.values)}.")
    reason = serializers.CharField(help_text="Why it was benched or disqualified.")
    check = serializers.CharField(
        source="check_state",
        help_text="The state of the live version's check here: waiting, passed or failed.",
    )
    versions = serializers.SerializerMethodField(
        help_text=f"The ratings of its last {stats.MAX_VERSIONS} rated versions, newest first."
    )

    @cached_property
    def _version_ratings(self) -> list[stats.VersionRating]:
        return stats.get_version_ratings(self._entries)

    @extend_schema_field(VersionRatingSerializer(many=True))
    def get_versions(self, entry: Entry) -> list[object]:
        ratings = [rating for rating in self._version_ratings if rating.entry == entry]
        return list(VersionRatingSerializer(ratings, many=True).data)


class LadderEntrySerializer(BotEntrySerializer):
    checklist = serializers.SerializerMethodField(
        help_text="The report of that check. Only the bot's owners get it."
    )
    history = serializers.SerializerMethodField()
    opponents = serializers.SerializerMethodField()
    totals = serializers.SerializerMethodField(
        help_text="The version's total bids, tricks, faults and other statistics. Games from "
        "release 0.1 are not counted in bid_set, blind_nils, blind_nils_made and bag_penalties."
    )

    def get_checklist(self, entry: Entry) -> dict[str, Any] | None:
        is_owner = entry.bot.is_owned_by(self.context["request"].user)
        return entry.latest_check.report if is_owner and entry.latest_check else None

    @extend_schema_field(SnapshotSerializer(many=True))
    def get_history(self, entry: Entry) -> list[object]:
        return [SnapshotSerializer(snapshot).data for snapshot in stats.get_rating_history(entry)]

    @extend_schema_field(OpponentSerializer(many=True))
    def get_opponents(self, entry: Entry) -> list[object]:
        return [OpponentSerializer(opponent).data for opponent in stats.get_opponent_stats(entry)]

    def get_totals(self, entry: Entry) -> dict[str, Any]:
        return msgspec.structs.asdict(entry.player.stats) if entry.player else {}


@extend_schema_serializer(component_name="LadderAct")
class AuditLogEntrySerializer(serializers.ModelSerializer[AuditLogEntry]):
    operator = serializers.CharField(source="operator.username")

    class Meta:
        model = AuditLogEntry
        fields = ["at", "operator", "what", "reason"]


class EnterLadderSerializer(serializers.Serializer[None]):
    bot = serializers.CharField(max_length=40)


class CloseLadderSerializer(serializers.Serializer[None]):
    reason = serializers.CharField(
        max_length=1000, help_text="The reason is shown in the public audit log."
    )


class DisqualifyBotSerializer(CloseLadderSerializer):
    bot = serializers.CharField(max_length=40)


class VoidMatchSerializer(CloseLadderSerializer):
    match = serializers.IntegerField(min_value=1, max_value=2**63 - 1)


class DownloadSerializer(serializers.Serializer[None]):
    after = serializers.IntegerField(
        default=0,
        min_value=0,
        max_value=2**63 - 1,
        help_text="Include only matches with a higher number than this.",
    )
