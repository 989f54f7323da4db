from django.conf import settings
from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import generics, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from arena.accounts.models import User
from arena.common import rate_limits
from arena.common.api.serializers import get_validated_data
from arena.common.request_info import get_client_ip
from arena.ladders import access
from arena.ladders import serializers as shapes
from arena.ladders.models import Act, Entry, Ladder
from arena.ladders.presentation import downloads
from arena.ladders.services import seasons


class Ladders(generics.ListAPIView[Ladder]):
    """Every ladder, finished seasons included."""

    queryset = Ladder.objects.all()
    serializer_class = shapes.LadderSerializer

    @extend_schema(responses={201: shapes.LadderSerializer})
    def post(self, request: Request) -> Response:
        """Open a ladder. For operators."""
        operator = access.require_operator(request)
        given = get_validated_data(shapes.LadderSerializer, request)
        ladder = seasons.create_ladder(operator, **given)
        return Response(shapes.LadderSerializer(ladder).data, status=status.HTTP_201_CREATED)


class OneLadder(generics.RetrieveAPIView[Ladder]):
    queryset = Ladder.objects.all()
    serializer_class = shapes.LadderSerializer
    lookup_field = "slug"


class Standings(generics.ListAPIView[Entry]):
    """Best first. Provisional ratings come after all others."""

    serializer_class = shapes.StandingSerializer
    filter_backends = []

    def get_queryset(self) -> QuerySet[Entry]:
        return access.get_ladder_or_404(self.kwargs["slug"]).entries.standings()


class Record(generics.ListAPIView[Act]):
    """What operators have done to the ladder, and why. Newest first."""

    serializer_class = shapes.LadderActSerializer
    filter_backends = []

    def get_queryset(self) -> QuerySet[Act]:
        return access.get_ladder_or_404(self.kwargs["slug"]).acts.select_related("operator")


class Entries(APIView):
    @extend_schema(
        request=shapes.EnterLadderSerializer, responses={201: shapes.LadderEntrySerializer}
    )
    def post(self, request: Request, slug: str) -> Response:
        """Enter your bot, or give it another try. It plays once its `check` has passed."""
        ladder = access.get_ladder_or_404(slug)
        entry = access.enter_own_bot(
            request, ladder, get_validated_data(shapes.EnterLadderSerializer, request)["bot"]
        )
        shown = shapes.LadderEntrySerializer(entry, context={"request": request})
        return Response(shown.data, status=status.HTTP_201_CREATED)


class OneEntry(APIView):
    @extend_schema(responses=shapes.LadderEntrySerializer)
    def get(self, request: Request, slug: str, name: str) -> Response:
        """A bot's rating on this ladder, and what stands behind it."""
        entry = access.get_entry_or_404(slug, name)
        return Response(shapes.LadderEntrySerializer(entry, context={"request": request}).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, name: str) -> Response:
        """Take your bot off the ladder. Its results stay."""
        access.withdraw_own_bot(request, access.get_entry_or_404(slug, name))
        return Response(status=status.HTTP_204_NO_CONTENT)


class Close(APIView):
    @extend_schema(request=shapes.CloseLadderSerializer, responses=shapes.LadderSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """End the season. A standard ladder gets a new `slug`, and starts afresh under its old."""
        operator, ladder = access.require_operator(request), access.get_ladder_or_404(slug)
        reason = get_validated_data(shapes.CloseLadderSerializer, request)["reason"]
        return Response(
            shapes.LadderSerializer(seasons.close_season(operator, ladder, reason)).data
        )


class Disqualify(APIView):
    @extend_schema(request=shapes.DisqualifyBotSerializer, responses={204: None})
    def post(self, request: Request, slug: str) -> Response:
        """Take a bot off the ladder for good, and void its matches. For operators."""
        operator, ladder = access.require_operator(request), access.get_ladder_or_404(slug)
        given = get_validated_data(shapes.DisqualifyBotSerializer, request)
        seasons.disqualify_bot(operator, ladder, given["bot"], given["reason"])
        return Response(status=status.HTTP_204_NO_CONTENT)


class Void(APIView):
    @extend_schema(request=shapes.VoidMatchSerializer, responses={204: None})
    def post(self, request: Request, slug: str) -> Response:
        """Strike a match from the results. For operators."""
        operator, ladder = access.require_operator(request), access.get_ladder_or_404(slug)
        given = get_validated_data(shapes.VoidMatchSerializer, request)
        seasons.void_match(operator, ladder, given["match"], given["reason"])
        return Response(status=status.HTTP_204_NO_CONTENT)


class Download(APIView):
    def admit(self, request: Request, slug: str) -> tuple[Ladder, int]:
        ladder = access.get_ladder_or_404(slug)
        asked = shapes.DownloadSerializer(data=request.query_params)
        asked.is_valid(raise_exception=True)
        who = request.user if isinstance(request.user, User) else get_client_ip(request)
        rate_limits.hit(
            rate_limits.RateLimit("downloads", settings.SPAR_DOWNLOADS_PER_HOUR, 3600), who
        )
        return ladder, asked.validated_data["after"]


class Results(Download):
    @extend_schema(parameters=[shapes.DownloadSerializer], responses={(200, "text/csv"): str})
    def get(self, request: Request, slug: str) -> StreamingHttpResponse:
        """Every game that counts, one to a row. `spar ratings` gives the ratings from it."""
        return downloads.results_csv(*self.admit(request, slug))


class Replays(Download):
    @extend_schema(
        parameters=[shapes.DownloadSerializer], responses={(200, "application/gzip"): bytes}
    )
    def get(self, request: Request, slug: str) -> StreamingHttpResponse:
        """A folder for each match that counts, with its results and the replays still kept."""
        return downloads.replay_archive(*self.admit(request, slug))


urlpatterns = [
    path("ladders/", Ladders.as_view(), name="ladders"),
    path("ladders/<slug:slug>/", OneLadder.as_view(), name="ladder"),
    path("ladders/<slug:slug>/standings/", Standings.as_view(), name="ladder-standings"),
    path("ladders/<slug:slug>/record/", Record.as_view(), name="ladder-record"),
    path("ladders/<slug:slug>/entries/", Entries.as_view(), name="ladder-entries"),
    path("ladders/<slug:slug>/entries/<str:name>/", OneEntry.as_view(), name="ladder-entry"),
    path("ladders/<slug:slug>/close/", Close.as_view(), name="ladder-close"),
    path("ladders/<slug:slug>/disqualify/", Disqualify.as_view(), name="ladder-disqualify"),
    path("ladders/<slug:slug>/void/", Void.as_view(), name="ladder-void"),
    path("ladders/<slug:slug>/results.csv", Results.as_view(), name="ladder-results"),
    path("ladders/<slug:slug>/replays.tar.gz", Replays.as_view(), name="ladder-replays"),
]
