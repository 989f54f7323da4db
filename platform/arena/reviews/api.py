"""The API for asking for a game's review, and reading it. The viewer uses it too."""

from http import HTTPStatus
from typing import Any

import msgspec
from django.http import HttpResponse
from django.urls import path, reverse
from django.utils.decorators import method_decorator
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page
from drf_spectacular.utils import extend_schema
from rest_framework.authentication import SessionAuthentication
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.views import APIView

from arena.games.access import get_game_or_404
from arena.games.urls import GAME_PATH
from arena.reviews import limits, services, sources
from arena.reviews.serializers import ReviewQuerySerializer, ReviewStatusSerializer
from arena.reviews.status import State, get_status
from arena.tables.access import get_table_or_404
from arena.tables.api import TABLE_PATH
from arena.tables.players import Player, get_player

PARAMETERS = [ReviewQuerySerializer]


@method_decorator([gzip_page, never_cache], name="dispatch")
class BaseReviewView(APIView):
    permission_classes = [AllowAny]

    def find_source(self, player: Player) -> sources.ReviewSource:
        raise NotImplementedError

    @extend_schema(parameters=PARAMETERS, responses=ReviewStatusSerializer)
    def get(self, request: Request, **route: Any) -> HttpResponse:
        """Get the game's review, or as much of it as is ready.

        Whoever may download the replay may read it, and the errors are those of the replay.
        """
        return self._answer(request, start=False)

    @extend_schema(
        parameters=PARAMETERS,
        request=None,
        responses={200: ReviewStatusSerializer, 202: ReviewStatusSerializer},
    )
    def post(self, request: Request, **route: Any) -> HttpResponse:
        """Ask for the game's review, or retry one that has failed.

        A game is reviewed once, so asking again is harmless and does not count towards the rate
        limit. The status is 202 until the review is done, and 409 if the arena cannot make one.
        """
        # Otherwise another site could spend the limits of its visitors. Scripts send no origin.
        if not request.user.is_authenticated and "Origin" in request.headers:
            SessionAuthentication().enforce_csrf(request)
        return self._answer(request, start=True)

    def _answer(self, request: Request, *, start: bool) -> HttpResponse:
        query = ReviewQuerySerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        player = get_player(request)
        source = self.find_source(player)
        if start:
            services.request_review(source, player)
        status = get_status(source, query.validated_data["rounds"])
        if status.state in (State.NONE, State.FAILED) and limits.must_sign_in(player):
            query_string = {"next": f"{source.page_url}#review=start"}
            status.sign_in_url = reverse("account_login", query=query_string)
        code = HTTPStatus.ACCEPTED if start and status.state != State.DONE else HTTPStatus.OK
        return HttpResponse(msgspec.json.encode(status), "application/json", code)


class GameReviewView(BaseReviewView):
    def find_source(self, player: Player) -> sources.ReviewSource:
        return sources.get_game_source(get_game_or_404(self.request.user, **self.kwargs))


class TableReviewView(BaseReviewView):
    def find_source(self, player: Player) -> sources.ReviewSource:
        return sources.get_table_source(get_table_or_404(player, self.kwargs["id"]))


urlpatterns = [
    path(f"{GAME_PATH}review/", GameReviewView.as_view(), name="game-review"),
    path(f"{TABLE_PATH}review/", TableReviewView.as_view(), name="table-review"),
]
