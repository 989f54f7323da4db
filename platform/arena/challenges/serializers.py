from rest_framework import serializers

from arena.bots.limit_fields import LimitsSerializerField
from arena.challenges.models import MEASURE_CHOICES, Challenge
from arena.common.api.serializers import ClockField, RulesField
from ranking.sequential import UNBOUNDED_ELO, UNBOUNDED_POINTS, Estimate

MAX_VERSION_NUMBER = 10**9


class NewChallengeSerializer(serializers.Serializer[None]):
    bot = serializers.CharField(max_length=40, help_text="The name of one of your own bots.")
    version = serializers.IntegerField(
        default=None,
        min_value=1,
        max_value=MAX_VERSION_NUMBER,
        help_text="The default is the live version.",
    )
    opponent = serializers.CharField(max_length=40)
    opponent_version = serializers.IntegerField(
        default=None,
        min_value=1,
        max_value=MAX_VERSION_NUMBER,
        help_text="The default is the live version. You can choose another only for your own bots.",
    )
    ladder = serializers.SlugField(
        default=None,
        help_text="The ladder whose rules, clock and limits are used. "
        "The default is the ladder for your bot's rule set.",
    )
    by = serializers.ChoiceField(
        MEASURE_CHOICES,
        default="wins",
        help_text="What the verdict rests on. Points per deal usually needs fewer games.",
    )


class EstimateSerializer(serializers.Serializer[Estimate]):
    value = serializers.FloatField()
    low = serializers.FloatField()
    high = serializers.FloatField()


class ChallengeSerializer(serializers.Serializer[Challenge]):
    id = serializers.IntegerField()
    challenger = serializers.CharField(source="challenger.username")
    bot = serializers.CharField(source="new.bot.name")
    version = serializers.IntegerField(source="new.number")
    opponent = serializers.CharField(source="old.bot.name")
    opponent_version = serializers.IntegerField(source="old.number")
    rules = RulesField()
    clock = ClockField()
    limits = LimitsSerializerField()
    match = serializers.IntegerField(source="match_id", allow_null=True)
    created_at = serializers.DateTimeField()
    ended_at = serializers.DateTimeField(allow_null=True)
    ending = serializers.CharField(help_text="Why it ended, if it ended without a clear result.")
    by = serializers.CharField(
        source="duel.by", help_text="What the verdict rests on: wins or points."
    )
    verdict = serializers.CharField(
        source="duel.verdict", help_text="One of stronger, weaker or undecided."
    )
    games = serializers.IntegerField(source="duel.games")
    elo = EstimateSerializer(
        source="duel.elo",
        help_text="The difference in Elo, with its 95% interval. "
        f"A bound of ±{UNBOUNDED_ELO:.0f} means that the interval is unbounded at that end.",
    )
    points = EstimateSerializer(
        source="duel.points",
        allow_null=True,
        help_text="The difference in points per deal. "
        f"A bound of ±{UNBOUNDED_POINTS:.0f} means that the interval is unbounded at that end.",
    )
    sentences = serializers.ListField(
        child=serializers.CharField(), help_text="The result, described in words."
    )
