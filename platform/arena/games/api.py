"""The API for matches and games, and for downloading replays, logs and requests."""

from django.db.models import QuerySet
from django.http import HttpResponse
from django.urls import path
from django.utils.cache import patch_cache_control
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.views import APIView

from arena.games import access
from arena.games.filters import MatchFilter
from arena.games.models import Game, Match
from arena.games.serializers import GameSerializer, MatchDetailSerializer, MatchSerializer
from arena.games.urls import GAME_PATH
from matches.replay import encode


class MatchListView(generics.ListAPIView[Match]):
    """List the matches that you may see, newest first.

    The filters `lost` and `faulted` apply to the bot given in `bot`. Without `bot`, `faulted` finds
    the matches in which any bot had a fault.
    """

    serializer_class = MatchSerializer
    filterset_class = MatchFilter

    def get_queryset(self) -> QuerySet[Match]:
        return access.get_visible_matches(self.request.user)


class MatchDetailView(generics.RetrieveAPIView[Match]):
    """Get a match, with its position in the queue if it is waiting."""

    serializer_class = MatchDetailSerializer

    def get_object(self) -> Match:
        return access.get_match_or_404(self.request.user, self.kwargs["pk"])


class GameListView(generics.ListAPIView[Game]):
    """List the games of a match that have been played so far, sorted by board and table."""

    serializer_class = GameSerializer
    filter_backends = []

    def get_queryset(self) -> QuerySet[Game]:
        return access.get_match_or_404(self.request.user, self.kwargs["pk"]).games.all()


class GameDetailView(generics.RetrieveAPIView[Game]):
    """Get a game's result."""

    serializer_class = GameSerializer

    def get_object(self) -> Game:
        return access.get_game_or_404(self.request.user, **self.kwargs)


class BaseDownloadView(APIView):
    def build_download(
        self, game: Game, suffix: str, content_type: str, body: bytes | str
    ) -> HttpResponse:
        name = f"match-{game.match_id}-board-{game.board}-table-{game.table}{suffix}"
        response = HttpResponse(body, content_type=content_type)
        response["Content-Disposition"] = content_disposition_header(True, name) or ""
        patch_cache_control(response, private=True)
        return response


class ReplayDownloadView(BaseDownloadView):
    """Download a replay. It includes the notes of your own bots only.

    The status is 409 until the match is over, and 410 once the replay has expired.
    """

    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, **game_key: int) -> HttpResponse:
        game = access.get_game_or_404(request.user, **game_key)
        replay = access.read_replay(game, access.get_owned_positions(request.user, game.match))
        return self.build_download(game, ".json", "application/json", encode(replay))


class LogDownloadView(BaseDownloadView):
    """Download the log that your bot wrote at this seat.

    The status is 409 until the match is over, and 410 once the log has expired.
    """

    permission_classes = [IsAuthenticated]

    @extend_schema(responses={(200, "text/plain"): OpenApiTypes.STR})
    def get(self, request: Request, seat: int, **game_key: int) -> HttpResponse:
        game = access.get_game_or_404(request.user, **game_key)
        log = access.read_seat_log(request.user, game, seat)
        return self.build_download(game, f"-seat-{seat}.log", "text/plain; charset=utf-8", log)


class RequestsDownloadView(BaseDownloadView):
    """Download the exact lines that your bot received at this seat.

    The status is 409 until the match is over, and 410 once the replay has expired.
    """

    permission_classes = [IsAuthenticated]

    @extend_schema(responses={(200, "text/plain"): OpenApiTypes.STR})
    def get(self, request: Request, seat: int, **game_key: int) -> HttpResponse:
        game = access.get_game_or_404(request.user, **game_key)
        lines = access.read_seat_requests(request.user, game, seat)
        return self.build_download(
            game, f"-seat-{seat}-requests.txt", "text/plain; charset=utf-8", lines
        )


urlpatterns = [
    path("matches/", MatchListView.as_view(), name="matches"),
    path("matches/<int:pk>/", MatchDetailView.as_view(), name="match"),
    path("matches/<int:pk>/games/", GameListView.as_view(), name="match-games"),
    path(GAME_PATH, GameDetailView.as_view(), name="game"),
    path(f"{GAME_PATH}replay/", ReplayDownloadView.as_view(), name="game-replay"),
    path(f"{GAME_PATH}seats/<int:seat>/log/", LogDownloadView.as_view(), name="game-log"),
    path(
        f"{GAME_PATH}seats/<int:seat>/requests/",
        RequestsDownloadView.as_view(),
        name="game-requests",
    ),
]
