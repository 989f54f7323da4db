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
from arena.bots.access import get_bot_or_404
from arena.common import rate_limits
from arena.common.api.serializers import get_validated_data
from arena.common.request_info import get_client_ip
from arena.ladders import access, serializers
from arena.ladders.models import AuditLogEntry, Entry, Ladder
from arena.ladders.presentation import downloads
from arena.ladders.services import moderation, seasons


class LadderListView(generics.ListAPIView[Ladder]):
    """List all ladders, including finished seasons."""

    queryset = Ladder.objects.all()
    serializer_class = serializers.LadderSerializer

    @extend_schema(responses={201: serializers.LadderSerializer})
    def post(self, request: Request) -> Response:
        """Open a new ladder. Only operators can do this."""
        operator = access.require_operator(request)
        data = get_validated_data(serializers.LadderSerializer, request)
        ladder = seasons.create_ladder(operator, **data)
        return Response(serializers.LadderSerializer(ladder).data, status=status.HTTP_201_CREATED)


class LadderDetailView(generics.RetrieveAPIView[Ladder]):
    """Get one ladder, with its rules, clock and limits."""

    queryset = Ladder.objects.all()
    serializer_class = serializers.LadderSerializer
    lookup_field = "slug"


class StandingsView(generics.ListAPIView[Entry]):
    """List the ladder's bots, best first. Provisional ratings come after all the others."""

    serializer_class = serializers.StandingSerializer
    filter_backends = []

    def get_queryset(self) -> QuerySet[Entry]:
        return access.get_ladder_or_404(self.kwargs["slug"]).entries.standings()


class BotEntryListView(generics.ListAPIView[Entry]):
    """List a bot's place on each ladder, with the ratings of its latest versions there."""

    serializer_class = serializers.BotEntrySerializer
    filter_backends = []

    def get_queryset(self) -> QuerySet[Entry]:
        entries = get_bot_or_404(self.kwargs["name"]).entries
        return entries.select_related("ladder", "player", "version").order_by("ladder")


class AuditLogView(generics.ListAPIView[AuditLogEntry]):
    """List the ladder's audit log, newest first: what operators have done to it, and why."""

    serializer_class = serializers.AuditLogEntrySerializer
    filter_backends = []

    def get_queryset(self) -> QuerySet[AuditLogEntry]:
        return access.get_ladder_or_404(self.kwargs["slug"]).audit_log.select_related("operator")


class EnterLadderView(APIView):
    @extend_schema(
        request=serializers.EnterLadderSerializer,
        responses={201: serializers.LadderEntrySerializer},
    )
    def post(self, request: Request, slug: str) -> Response:
        """Enter your bot, or retry one that failed its check or was benched.

        The bot starts to play when its `check` has passed.
        """
        ladder = access.get_ladder_or_404(slug)
        bot_name = get_validated_data(serializers.EnterLadderSerializer, request)["bot"]
        entry = access.enter_own_bot(request, ladder, bot_name)
        serializer = serializers.LadderEntrySerializer(entry, context={"request": request})
        return Response(serializer.data, status=status.HTTP_201_CREATED)


class EntryDetailView(APIView):
    @extend_schema(responses=serializers.LadderEntrySerializer)
    def get(self, request: Request, slug: str, name: str) -> Response:
        """Get a bot's rating on this ladder, with its history, opponents and statistics."""
        entry = access.get_entry_or_404(slug, name)
        return Response(serializers.LadderEntrySerializer(entry, context={"request": request}).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, name: str) -> Response:
        """Take your bot off the ladder. Its results still count."""
        access.withdraw_own_bot(request, access.get_entry_or_404(slug, name))
        return Response(status=status.HTTP_204_NO_CONTENT)


class CloseLadderView(APIView):
    @extend_schema(
        request=serializers.CloseLadderSerializer, responses=serializers.LadderSerializer
    )
    def post(self, request: Request, slug: str) -> Response:
        """End the season. Only operators can do this.

        A standard ladder gets a new `slug`, and its next season starts under the old one.
        """
        operator = access.require_operator(request)
        ladder = access.get_ladder_or_404(slug)
        reason = get_validated_data(serializers.CloseLadderSerializer, request)["reason"]
        ladder = seasons.close_season(operator, ladder, reason)
        return Response(serializers.LadderSerializer(ladder).data)


class DisqualifyBotView(APIView):
    @extend_schema(request=serializers.DisqualifyBotSerializer, responses={204: None})
    def post(self, request: Request, slug: str) -> Response:
        """Remove a bot permanently and void its matches. Only operators can do this."""
        operator = access.require_operator(request)
        ladder = access.get_ladder_or_404(slug)
        data = get_validated_data(serializers.DisqualifyBotSerializer, request)
        moderation.disqualify_bot(operator, ladder, data["bot"], data["reason"])
        return Response(status=status.HTTP_204_NO_CONTENT)


class VoidMatchView(APIView):
    @extend_schema(request=serializers.VoidMatchSerializer, responses={204: None})
    def post(self, request: Request, slug: str) -> Response:
        """Void a match, so that it no longer counts. Only operators can do this."""
        operator = access.require_operator(request)
        ladder = access.get_ladder_or_404(slug)
        data = get_validated_data(serializers.VoidMatchSerializer, request)
        moderation.void_match(operator, ladder, data["match"], data["reason"])
        return Response(status=status.HTTP_204_NO_CONTENT)


class ResultsDownloadView(APIView):
    @extend_schema(parameters=[serializers.DownloadSerializer], responses={(200, "text/csv"): str})
    def get(self, request: Request, slug: str) -> StreamingHttpResponse:
        """Download one row for each game that counts. `spar ratings` computes ratings from it."""
        return downloads.stream_results_csv(*_authorise_download(request, slug))


class DealsDownloadView(APIView):
    @extend_schema(parameters=[serializers.DownloadSerializer], responses={(200, "text/csv"): str})
    def get(self, request: Request, slug: str) -> StreamingHttpResponse:
        """Download one row for each deal of those games, with each seat's bid and tricks."""
        return downloads.stream_deals_csv(*_authorise_download(request, slug))


class ReplaysDownloadView(APIView):
    @extend_schema(
        parameters=[serializers.DownloadSerializer], responses={(200, "application/gzip"): bytes}
    )
    def get(self, request: Request, slug: str) -> StreamingHttpResponse:
        """Download a folder for each match that counts, with its results and unexpired replays."""
        return downloads.stream_replay_archive(*_authorise_download(request, slug))


def _authorise_download(request: Request, slug: str) -> tuple[Ladder, int]:
    """Apply the rate limit on downloads, and return the ladder and the `after` parameter."""
    ladder = access.get_ladder_or_404(slug)
    query = serializers.DownloadSerializer(data=request.query_params)
    query.is_valid(raise_exception=True)
    client = request.user if isinstance(request.user, User) else get_client_ip(request)
    limit = rate_limits.RateLimit("downloads", settings.SPAR_DOWNLOADS_PER_HOUR, 3600)
    rate_limits.hit(limit, client)
    return ladder, query.validated_data["after"]


urlpatterns = [
    path("bots/<str:name>/ladders/", BotEntryListView.as_view(), name="bot-ladders"),
    path("ladders/", LadderListView.as_view(), name="ladders"),
    path("ladders/<slug:slug>/", LadderDetailView.as_view(), name="ladder"),
    path("ladders/<slug:slug>/standings/", StandingsView.as_view(), name="ladder-standings"),
    path("ladders/<slug:slug>/record/", AuditLogView.as_view(), name="ladder-audit-log"),
    path("ladders/<slug:slug>/entries/", EnterLadderView.as_view(), name="ladder-entries"),
    path("ladders/<slug:slug>/entries/<str:name>/", EntryDetailView.as_view(), name="ladder-entry"),
    path("ladders/<slug:slug>/close/", CloseLadderView.as_view(), name="ladder-close"),
    path("ladders/<slug:slug>/disqualify/", DisqualifyBotView.as_view(), name="ladder-disqualify"),
    path("ladders/<slug:slug>/void/", VoidMatchView.as_view(), name="ladder-void"),
    path("ladders/<slug:slug>/results.csv", ResultsDownloadView.as_view(), name="ladder-results"),
    path("ladders/<slug:slug>/deals.csv", DealsDownloadView.as_view(), name="ladder-deals"),
    path(
        "ladders/<slug:slug>/replays.tar.gz", ReplaysDownloadView.as_view(), name="ladder-replays"
    ),
]
