from django.db.models import QuerySet
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers, status
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response

from arena.accounts.access import get_signed_in_user
from arena.challenges import services
from arena.challenges.models import Challenge
from arena.common.api.serializers import ClockField, RulesField, get_validated_data
from ranking.sequential import UNBOUNDED_ELO, Estimate

LAST_VERSION = 10**9


class NewChallengeSerializer(serializers.Serializer[None]):
    bot = serializers.CharField(max_length=40, help_text="One of your own.")
    version = serializers.IntegerField(
        default=None, min_value=1, max_value=LAST_VERSION, help_text="Else the live one."
    )
    opponent = serializers.CharField(max_length=40)
    opponent_version = serializers.IntegerField(
        default=None, min_value=1, max_value=LAST_VERSION, help_text="Of your own bots only."
    )
    ladder = serializers.SlugField(
        default=None, help_text="Whose rules and clock to use. Else those of your bot's rule set."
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
    match = serializers.IntegerField(source="match_id", allow_null=True)
    created_at = serializers.DateTimeField()
    ended_at = serializers.DateTimeField(allow_null=True)
    ending = serializers.CharField(help_text="Why it ended, if the answer was not clear.")
    verdict = serializers.CharField(
        source="duel.verdict", help_text="stronger, weaker or undecided."
    )
    games = serializers.IntegerField(source="duel.games")
    elo = EstimateSerializer(
        source="duel.elo", help_text=f"The gap. A bound of ±{UNBOUNDED_ELO:.0f} is no bound."
    )
    points = EstimateSerializer(source="duel.points", allow_null=True, help_text="The gain a deal.")
    sentences = serializers.ListField(child=serializers.CharField(), help_text="In plain words.")


class OwnChallenges(generics.GenericAPIView[Challenge]):
    permission_classes = [IsAuthenticated]
    serializer_class = ChallengeSerializer
    filter_backends = []

    def get_queryset(self) -> QuerySet[Challenge]:
        return Challenge.objects.visible_to(get_signed_in_user(self.request))


class Challenges(OwnChallenges, generics.ListAPIView[Challenge]):
    """Challenges by or against your bots, newest first."""

    @extend_schema(request=NewChallengeSerializer, responses={201: ChallengeSerializer})
    def post(self, request: Request) -> Response:
        """Play unrated until it is clear which version is stronger. Poll for `ended_at`."""
        challenge = services.create_challenge(
            get_signed_in_user(request), **get_validated_data(NewChallengeSerializer, request)
        )
        return Response(ChallengeSerializer(challenge).data, status=status.HTTP_201_CREATED)


class OneChallenge(OwnChallenges, generics.RetrieveAPIView[Challenge]):
    """The verdict so far. It is valid whenever it is read."""


class Stop(OwnChallenges):
    @extend_schema(request=None)
    def post(self, request: Request, pk: int) -> Response:
        """Stop your challenge, and keep what it has shown."""
        return Response(
            ChallengeSerializer(services.stop_own_challenge(get_signed_in_user(request), pk)).data
        )


urlpatterns = [
    path("challenges/", Challenges.as_view(), name="challenges"),
    path("challenges/<int:pk>/", OneChallenge.as_view(), name="challenge"),
    path("challenges/<int:pk>/stop/", Stop.as_view(), name="challenge-stop"),
]
