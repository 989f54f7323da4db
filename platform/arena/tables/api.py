"""The API of live tables. It knows a guest by the session's cookie."""

from http import HTTPStatus
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import path
from django.utils.cache import add_never_cache_headers
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from arena.bots.access import get_bot_or_404, get_owned_bot
from arena.common.api.parsers import JSONParser
from arena.common.api.serializers import get_validated_data
from arena.common.exceptions import UserError
from arena.tables import access, serializers, worker_api
from arena.tables.models import Seat, Table
from arena.tables.players import Player, get_player
from arena.tables.presentation.state import build_state, build_summary
from arena.tables.serializers import PollSerializer, TableSerializer
from arena.tables.services import creation, deals, opponents, play, seating, tries
from matches.replay import encode


class BaseTableView(APIView):
    permission_classes = [AllowAny]
    parser_classes = [JSONParser]

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        response = self.answer_early(request, **kwargs) or super().dispatch(
            request, *args, **kwargs
        )
        add_never_cache_headers(response)
        return response

    def answer_early(self, request: HttpRequest, **route: Any) -> HttpResponse | None:
        """Return a response that needs no authentication, if there is one."""
        return None

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        query = PollSerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        self.query = query.validated_data

    def find(self, key: str, *, sit_down: bool = False) -> tuple[Player, Table]:
        player = get_player(self.request)
        table = access.get_table_or_404(player, key)
        return self.make_player() if sit_down else player, table

    def make_player(self) -> Player:
        # Guests send no CSRF token. Without this, a form on another site could start a new
        # session, and so take a guest's games away. A form cannot send JSON.
        media_type = self.request.content_type.partition(";")[0].strip()
        if not self.request.user.is_authenticated and media_type != JSONParser.media_type:
            raise UserError(
                "Send the header Content-Type: application/json.",
                status=HTTPStatus.UNSUPPORTED_MEDIA_TYPE,
            )
        return get_player(self.request, create=True)

    def show(self, table: Table, player: Player, status: int = HTTPStatus.OK) -> Response:
        return Response(build_state(table, player, self.query.get("since")), status)


class TableListView(BaseTableView, generics.GenericAPIView[Table]):
    serializer_class = serializers.TableSummarySerializer
    filter_backends = []
    queryset = Table.objects.none()

    @extend_schema(operation_id="tables_list", responses=serializer_class(many=True))
    def get(self, request: Request) -> Response:
        """List the tables at which you have a seat, newest first."""
        player = get_player(request)
        tables = self.paginate_queryset(access.get_own_tables(player)) or []
        return self.get_paginated_response([build_summary(table, player) for table in tables])

    @extend_schema(request=serializers.NewTableSerializer, responses={201: TableSerializer})
    def post(self, request: Request) -> Response:
        """Sit down at a new table. By default you get a house partner and house opponents."""
        player = self.make_player()
        data = get_validated_data(serializers.NewTableSerializer, request)
        if deal := data.get("deal"):
            source = deals.find_source(player, deal)
            if "index" in deal:
                table = tries.start_try(player, source, deal["round"], deal["index"])
            else:
                table = deals.play_deal(player, source, deal["round"], deal.get("seat", 0))
        else:
            table = creation.create_table(player, data["rules"], data.get("seats"), data["name"])
        return self.show(table, player, HTTPStatus.CREATED)


class TableDetailView(BaseTableView):
    def answer_early(self, request: HttpRequest, **route: Any) -> HttpResponse | None:
        # Most polls find nothing new, and this answers them with one query.
        if request.method == "GET" and (known := request.GET.get("version")):
            versions = Table.objects.filter(key=route["id"]).values_list("version", flat=True)
            if known in map(str, versions):
                return HttpResponse(status=HTTPStatus.NO_CONTENT)
        return None

    @extend_schema(parameters=[PollSerializer], responses={200: TableSerializer, 204: None})
    def get(self, request: Request, id: str) -> Response:
        """Get a table as you may see it. The status is 204 if it still has the given `version`.

        Without `version`, this also takes your seat back from a stand-in after your time ran out.
        """
        player, table = self.find(id)
        seat = table.get_seat(player)
        if seat and seat.stand_in == Seat.StandIn.AWAY and "version" not in self.query:
            table = seating.come_back(player, table)
        return self.show(table, player)


class ActionsView(BaseTableView):
    @extend_schema(request=serializers.ReplySerializer, responses=TableSerializer)
    def post(self, request: Request, id: str) -> Response:
        """Answer the open request. A stale `id` gets status 409, and an illegal action 400."""
        player, table = self.find(id)
        reply = get_validated_data(serializers.ReplySerializer, request)
        return self.show(play.act(player, table, reply["id"], reply["action"]), player)


class JoinView(BaseTableView):
    @extend_schema(request=serializers.JoinSerializer, responses=TableSerializer)
    def post(self, request: Request, id: str) -> Response:
        """Take an open seat. The game starts when the last one is taken."""
        player, table = self.find(id, sit_down=True)
        data = get_validated_data(serializers.JoinSerializer, request)
        return self.show(seating.join(player, table, **data), player)


class HintView(BaseTableView):
    @extend_schema(request=None, responses=TableSerializer)
    def post(self, request: Request, id: str) -> Response:
        """Ask a house bot what it would do, if you play alone. Poll until `hint` has an action."""
        player, table = self.find(id)
        return self.show(play.ask_for_hint(player, table), player)


class StartView(BaseTableView):
    @extend_schema(request=None, responses=TableSerializer)
    def post(self, request: Request, id: str) -> Response:
        """Fill the open seats of your table with house bots, and start the game."""
        player, table = self.find(id)
        return self.show(seating.start(player, table), player)


class ReturnView(BaseTableView):
    @extend_schema(request=None, responses=TableSerializer)
    def post(self, request: Request, id: str) -> Response:
        """Take your seat back from the stand-in."""
        player, table = self.find(id)
        return self.show(seating.come_back(player, table), player)


class LeaveView(BaseTableView):
    @extend_schema(request=None, responses=TableSerializer)
    def post(self, request: Request, id: str) -> Response:
        """Leave the table. A table that everyone has left is abandoned."""
        player, table = self.find(id)
        return self.show(seating.leave(player, table), player)


class ReplayView(BaseTableView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, id: str) -> HttpResponse:
        """Download the replay, with your own bots' notes. The status is 409 until the game ends."""
        player, table = self.find(id)
        replay = encode(access.read_replay(table, player))
        return _build_download(f"table-{id}.json", "application/json", replay)


class LogView(BaseTableView):
    @extend_schema(responses={(200, "text/plain"): OpenApiTypes.STR})
    def get(self, request: Request, id: str, seat: int) -> HttpResponse:
        """Download your bot's log, and its fault if it had one. The status is 409 until the end."""
        player, table = self.find(id)
        if seat not in access.get_owned_seats(table, player):
            raise PermissionDenied("Only the owners of the bot at this seat may download this.")
        if not table.is_over:
            raise UserError("This game is not over yet.", status=HTTPStatus.CONFLICT)
        log, fault = (
            access.read_logs(table, player)[seat],
            access.read_faults(table, player).get(seat),
        )
        text = f"{log}\n{fault}\n" if fault else log
        return _build_download(f"table-{id}-seat-{seat}.log", "text/plain; charset=utf-8", text)


class BotTablesView(APIView):
    @extend_schema(responses=serializers.BotTablesSerializer)
    def get(self, request: Request, name: str) -> Response:
        """Get whether anyone may seat this bot at a table."""
        return Response({"allowed": not opponents.is_opted_out(get_bot_or_404(name))})

    @extend_schema(
        request=serializers.BotTablesSerializer, responses=serializers.BotTablesSerializer
    )
    def put(self, request: Request, name: str) -> Response:
        """Set whether others may seat your bot at a table. Games that have begun go on."""
        bot = get_owned_bot(request, name)
        data = get_validated_data(serializers.BotTablesSerializer, request)
        opponents.set_opted_out(bot, not data["allowed"])
        return Response(data)


def _build_download(name: str, content_type: str, body: bytes | str) -> HttpResponse:
    response = HttpResponse(body, content_type=content_type)
    response["Content-Disposition"] = content_disposition_header(True, name) or ""
    return response


TABLE_PATH = "tables/<slug:id>/"
urlpatterns = [
    path("tables/", TableListView.as_view(), name="tables"),
    path(TABLE_PATH, TableDetailView.as_view(), name="table"),
    path(TABLE_PATH + "actions/", ActionsView.as_view(), name="table-actions"),
    path(TABLE_PATH + "hint/", HintView.as_view(), name="table-hint"),
    path(TABLE_PATH + "join/", JoinView.as_view(), name="table-join"),
    path(TABLE_PATH + "start/", StartView.as_view(), name="table-start"),
    path(TABLE_PATH + "return/", ReturnView.as_view(), name="table-return"),
    path(TABLE_PATH + "leave/", LeaveView.as_view(), name="table-leave"),
    path(TABLE_PATH + "replay/", ReplayView.as_view(), name="table-replay"),
    path(TABLE_PATH + "seats/<int:seat>/log/", LogView.as_view(), name="table-log"),
    path("bots/<str:name>/tables/", BotTablesView.as_view(), name="bot-tables"),
    *worker_api.urlpatterns,
]
