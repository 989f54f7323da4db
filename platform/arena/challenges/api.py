from django.db.models import QuerySet
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import generics, status
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response

from arena.accounts.access import get_signed_in_user
from arena.challenges import services
from arena.challenges.models import Challenge
from arena.challenges.serializers import ChallengeSerializer, NewChallengeSerializer
from arena.common.api.serializers import get_validated_data


class BaseChallengeView(generics.GenericAPIView[Challenge]):
    permission_classes = [IsAuthenticated]
    serializer_class = ChallengeSerializer
    filter_backends = []

    def get_queryset(self) -> QuerySet[Challenge]:
        return Challenge.objects.visible_to(get_signed_in_user(self.request))


class ChallengeListView(BaseChallengeView, generics.ListAPIView[Challenge]):
    """List the challenges that you started and those by or against your bots, newest first."""

    @extend_schema(request=NewChallengeSerializer, responses={201: ChallengeSerializer})
    def post(self, request: Request) -> Response:
        """Start a challenge, which plays unrated games until it is clear which version is stronger.

        Poll the challenge until its `ended_at` is set.
        """
        challenge = services.create_challenge(
            get_signed_in_user(request), **get_validated_data(NewChallengeSerializer, request)
        )
        return Response(ChallengeSerializer(challenge).data, status=status.HTTP_201_CREATED)


class ChallengeDetailView(BaseChallengeView, generics.RetrieveAPIView[Challenge]):
    """Get a challenge's result so far. Its intervals are valid however often you read them."""


class StopChallengeView(BaseChallengeView):
    @extend_schema(request=None)
    def post(self, request: Request, pk: int) -> Response:
        """Stop your challenge. Its results so far are kept."""
        return Response(
            ChallengeSerializer(services.stop_own_challenge(get_signed_in_user(request), pk)).data
        )


urlpatterns = [
    path("challenges/", ChallengeListView.as_view(), name="challenges"),
    path("challenges/<int:pk>/", ChallengeDetailView.as_view(), name="challenge"),
    path("challenges/<int:pk>/stop/", StopChallengeView.as_view(), name="challenge-stop"),
]
