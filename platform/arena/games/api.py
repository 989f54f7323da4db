"""Matches, their games, and what may be downloaded of each."""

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
from arena.games.urls import GAME
from matches.replay import encode


class MatchList(generics.ListAPIView[Match]):
    """The matches that you may see, the newest first.

    `lost` and `faulted` are said of `bot`. Without a bot, `faulted` finds a fault by any.
    """

    serializer_class = MatchSerializer
    filterset_class = MatchFilter

    def get_queryset(self) -> QuerySet[Match]:
        return access.get_visible_matches(self.request.user)


class MatchDetail(generics.RetrieveAPIView[Match]):
    """One match, with its place in the queue while it waits."""

    serializer_class = MatchDetailSerializer

    def get_object(self) -> Match:
        return access.get_match_or_404(self.request.user, self.kwargs["pk"])


class GameList(generics.ListAPIView[Game]):
    """The games of a match that have been played so far, by board and table."""

    serializer_class = GameSerializer
    filter_backends = []

    def get_queryset(self) -> QuerySet[Game]:
        return access.get_match_or_404(self.request.user, self.kwargs["pk"]).games.all()


class GameDetail(generics.RetrieveAPIView[Game]):
    """One game's result."""

    serializer_class = GameSerializer

    def get_object(self) -> Game:
        return access.get_game_or_404(self.request.user, **self.kwargs)


class Download(APIView):
    def file(self, game: Game, ending: str, content_type: str, body: bytes | str) -> HttpResponse:
        name = f"match-{game.match_id}-board-{game.board}-table-{game.table}{ending}"
        response = HttpResponse(body, content_type=content_type)
        response["Content-Disposition"] = content_disposition_header(True, name) or ""
        patch_cache_control(response, private=True)
        return response


class ReplayDownload(Download):
    """The replay, with the notes of your own bots only.

    The status is 409 until the match is over, and 410 once the replay has expired.
    """

    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, **where: int) -> HttpResponse:
        game = access.get_game_or_404(request.user, **where)
        replay = access.read_replay(game, access.get_owned_positions(request.user, game.match))
        return self.file(game, ".json", "application/json", encode(replay))


class LogDownload(Download):
    """What your bot logged at this seat. The statuses are as for the replay."""

    permission_classes = [IsAuthenticated]

    @extend_schema(responses={(200, "text/plain"): OpenApiTypes.STR})
    def get(self, request: Request, seat: int, **where: int) -> HttpResponse:
        game = access.get_game_or_404(request.user, **where)
        log = access.read_seat_log(request.user, game, seat)
        return self.file(game, f"-seat-{seat}.log", "text/plain; charset=utf-8", log)


class RequestsDownload(Download):
    """The exact lines that your bot was sent at this seat. The statuses are as for the replay."""

    permission_classes = [IsAuthenticated]

    @extend_schema(responses={(200, "text/plain"): OpenApiTypes.STR})
    def get(self, request: Request, seat: int, **where: int) -> HttpResponse:
        game = access.get_game_or_404(request.user, **where)
        lines = access.read_seat_requests(request.user, game, seat)
        return self.file(game, f"-seat-{seat}-requests.txt", "text/plain; charset=utf-8", lines)


urlpatterns = [
    path("matches/", MatchList.as_view(), name="matches"),
    path("matches/<int:pk>/", MatchDetail.as_view(), name="match"),
    path("matches/<int:pk>/games/", GameList.as_view(), name="match-games"),
    path(GAME, GameDetail.as_view(), name="game"),
    path(f"{GAME}replay/", ReplayDownload.as_view(), name="game-replay"),
    path(f"{GAME}seats/<int:seat>/log/", LogDownload.as_view(), name="game-log"),
    path(f"{GAME}seats/<int:seat>/requests/", RequestsDownload.as_view(), name="game-requests"),
]
