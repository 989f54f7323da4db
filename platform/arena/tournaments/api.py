"""The tournament API. It calls the same services as the pages."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import path
from django.utils import timezone
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from rest_framework import mixins, routers, status, viewsets
from rest_framework.decorators import action
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from arena.accounts.access import get_signed_in_user
from arena.common.api.serializers import get_validated_data
from arena.common.request_info import get_site_url
from arena.tournaments.models import Tournament
from arena.tournaments.presentation.dashboard import build_dashboard
from arena.tournaments.presentation.practice_results import get_entry_practice
from arena.tournaments.presentation.spectator_view import SpectatorView
from arena.tournaments.serializers import (
    AcceptanceSerializer,
    AuditLogSerializer,
    DashboardSerializer,
    ExtensionSerializer,
    FixtureQuerySerializer,
    FixtureSerializer,
    OrganiserSerializer,
    PracticeSerializer,
    ReasonSerializer,
    RevealSerializer,
    SeedingSerializer,
    TournamentEntrySerializer,
    TournamentSerializer,
    TournamentStandingSerializer,
)
from arena.tournaments.services import extensions, invitations, opponents, organisers
from arena.tournaments.services.cancellation import cancel_tournament
from arena.tournaments.services.deletion import delete_tournament
from arena.tournaments.services.entries import enter_bot
from arena.tournaments.services.entry_checks import retry_check
from arena.tournaments.services.jobs import retry_failed_jobs
from arena.tournaments.services.pause import pause_tournament, resume_tournament
from arena.tournaments.services.permissions import require_organiser, require_owner_or_organiser
from arena.tournaments.services.play_again import play_match_again
from arena.tournaments.services.reveal import reveal_next_round
from arena.tournaments.services.seeding import set_manual_seeding
from arena.tournaments.services.start import request_start
from arena.tournaments.services.withdrawals import disqualify_entry, withdraw_entry
from arena.tournaments.version_api import VersionStatusView

Handler = TypeVar("Handler", bound=Callable[..., Any])
SerializerClass = type[Serializer[Any]]
ENTRY_PATH = r"entries/(?P<bot>[^/]+)"


def tournament_action(
    path: str, body: SerializerClass | None = None, *path_parameters: str, method: Any = "post"
) -> Callable[[Handler], Handler]:
    """Route and document an action that changes one tournament, and responds with it."""
    parameters = [OpenApiParameter(name, str, OpenApiParameter.PATH) for name in path_parameters]
    document = extend_schema(
        request=body, responses={200: TournamentSerializer}, parameters=parameters
    )

    def decorate(handler: Handler) -> Handler:
        return cast(Handler, document(action([method], detail=True, url_path=path)(handler)))

    return decorate


@extend_schema_view(destroy=extend_schema(description="Delete a tournament that never started."))
class TournamentViewSet(
    mixins.ListModelMixin,
    mixins.CreateModelMixin,
    mixins.RetrieveModelMixin,
    mixins.UpdateModelMixin,
    mixins.DestroyModelMixin,
    viewsets.GenericViewSet[Tournament],
):
    """Tournaments and their settings. `revision` increases whenever spectators can see more."""

    serializer_class = TournamentSerializer
    queryset = Tournament.objects.all()
    lookup_field = "slug"
    filter_backends = []
    http_method_names = ["get", "head", "options", "post", "patch", "delete"]

    def get_queryset(self) -> QuerySet[Tournament]:
        visible = Tournament.objects.visible_to(self.request.user).select_related("venue")
        if self.action == "list":
            visible = visible.prefetch_related("opponent_set")
        return visible.defer("snapshot").order_by("-pk")

    def perform_destroy(self, instance: Tournament) -> None:
        delete_tournament(instance, get_signed_in_user(self.request))

    def _paginate(
        self, rows: Any, serializer: SerializerClass, convert: Callable[[Any], Any] = list
    ) -> Response:
        page = convert(self.paginate_queryset(rows))
        return self.get_paginated_response(serializer(page, many=True).data)

    def _run_as_organiser(
        self, service: Callable[..., None], body: SerializerClass | None = None, **arguments: str
    ) -> Response:
        """Call a service with the tournament, the user, `arguments` and the request's body."""
        tournament, user = self.get_object(), get_signed_in_user(self.request)
        require_organiser(tournament, user)
        data = get_validated_data(body, self.request) if body else {}
        service(tournament, user, **arguments, **data)
        return Response(TournamentSerializer(tournament).data)

    def _run_on_entry(
        self, service: Callable[..., None], bot: str, body: SerializerClass | None = None
    ) -> Response:
        """Call a service with the bot's entry, the user and the request's body."""
        data = get_validated_data(body, self.request) if body else {}
        tournament = self.get_object()
        entry = get_object_or_404(tournament.entries, bot__name=bot)
        service(entry, get_signed_in_user(self.request), **data)
        return Response(TournamentSerializer(tournament).data)

    @extend_schema(responses=TournamentStandingSerializer(many=True))
    @action(["get"], detail=True)
    def standings(self, request: Request, slug: str) -> Response:
        """List the standings, without any result that is held back."""
        rows = SpectatorView(self.get_object()).standings
        return self._paginate(rows, TournamentStandingSerializer)

    @extend_schema(parameters=[FixtureQuerySerializer], responses=FixtureSerializer(many=True))
    @action(["get"], detail=True)
    def fixtures(self, request: Request, slug: str) -> Response:
        """List the pairings and their results."""
        tournament = self.get_object()
        serializer = FixtureQuerySerializer(data=request.query_params)
        serializer.is_valid(raise_exception=True)
        query = serializer.validated_data
        if query["everything"]:
            require_organiser(tournament, get_signed_in_user(request))
        view = SpectatorView(tournament, include_held_back=query["everything"])
        rows = view.get_fixtures()
        if "round" in query:
            rows = rows.filter(round=query["round"])
        if "bot" in query:
            rows = rows.filter(entries__in=tournament.entries.filter(bot__name=query["bot"]))
        return self._paginate(rows, FixtureSerializer, view.build_pairings)

    @extend_schema(responses=AuditLogSerializer(many=True))
    @action(["get"], detail=True, url_path="record")
    def audit_log(self, request: Request, slug: str) -> Response:
        """List the audit log: what has been done to the tournament, newest first."""
        view = SpectatorView(self.get_object())
        return self._paginate(view.get_audit_log(), AuditLogSerializer, view.build_audit_log_rows)

    @extend_schema(responses=TournamentEntrySerializer(many=True))
    @action(["get"], detail=True)
    def entries(self, request: Request, slug: str) -> Response:
        """List the entries."""
        return self._paginate(self.get_object().entries.for_list(), TournamentEntrySerializer)

    @extend_schema(request=TournamentEntrySerializer, responses={201: TournamentEntrySerializer})
    @entries.mapping.post
    def enter(self, request: Request, slug: str) -> Response:
        """Enter one of your bots. An organiser can also enter a house bot."""
        tournament = self.get_object()
        bot = get_validated_data(TournamentEntrySerializer, request)["bot"]
        entry = enter_bot(tournament, get_signed_in_user(request), bot)
        return Response(TournamentEntrySerializer(entry).data, status.HTTP_201_CREATED)

    @tournament_action(f"{ENTRY_PATH}/withdraw", ReasonSerializer, "bot")
    def withdraw(self, request: Request, slug: str, bot: str) -> Response:
        """Withdraw an entry, as an owner of its bot or as an organiser."""
        return self._run_on_entry(withdraw_entry, bot, ReasonSerializer)

    @tournament_action(f"{ENTRY_PATH}/disqualify", ReasonSerializer, "bot")
    def disqualify(self, request: Request, slug: str, bot: str) -> Response:
        """Disqualify an entry, which places it last. A reason is required."""
        return self._run_on_entry(disqualify_entry, bot, ReasonSerializer)

    @tournament_action(f"{ENTRY_PATH}/check-again", None, "bot")
    def check_again(self, request: Request, slug: str, bot: str) -> Response:
        """Run an entry's failed check again."""
        return self._run_on_entry(retry_check, bot)

    @extend_schema(
        responses=PracticeSerializer(many=True),
        parameters=[OpenApiParameter("bot", str, OpenApiParameter.PATH)],
    )
    @action(
        ["get"],
        detail=True,
        url_path=f"{ENTRY_PATH}/practice",
        permission_classes=[IsAuthenticated],
    )
    def practice(self, request: Request, slug: str, bot: str) -> Response:
        """List the practice results of an entry's latest versions, for its owners or organisers."""
        entry = get_object_or_404(self.get_object().entries, bot__name=bot)
        user = get_signed_in_user(request)
        require_owner_or_organiser(entry, user)
        return self._paginate(get_entry_practice(entry, user), PracticeSerializer)

    @extend_schema(responses=ExtensionSerializer(many=True))
    @action(["get"], detail=True, url_path="extensions", permission_classes=[IsAuthenticated])
    def list_extensions(self, request: Request, slug: str) -> Response:
        """List the extensions, for organisers."""
        tournament = self.get_object()
        require_organiser(tournament, get_signed_in_user(request))
        rows = tournament.extensions.select_related("user").order_by("pk")
        return self._paginate(rows, ExtensionSerializer)

    @extend_schema(request=ExtensionSerializer, responses={200: TournamentSerializer})
    @list_extensions.mapping.post
    def grant_extension(self, request: Request, slug: str) -> Response:
        """Let one user enter and upload after the deadline. After the start, only in a gauntlet."""
        tournament, user = self.get_object(), get_signed_in_user(request)
        require_organiser(tournament, user)
        with timezone.override(tournament.time_zone):
            data = get_validated_data(ExtensionSerializer, request)
        username = data["user"]["username"]
        extensions.grant_extension(tournament, user, username, data["until"], data["reason"])
        return Response(TournamentSerializer(tournament).data)

    @tournament_action(r"extensions/(?P<username>[^/]+)", None, "username", method="delete")
    def end_extension(self, request: Request, slug: str, username: str) -> Response:
        """End a user's extension now. What has been uploaded so far counts."""
        return self._run_as_organiser(extensions.end_extension, username=username)

    @tournament_action("update-opponents")
    def update_opponents(self, request: Request, slug: str) -> Response:
        """Before the start, move a gauntlet's opponents to their bots' live versions."""
        return self._run_as_organiser(opponents.update_versions)

    @extend_schema(
        request=TournamentSerializer(partial=True), responses={201: TournamentSerializer}
    )
    @action(["post"], detail=True)
    def clone(self, request: Request, slug: str) -> Response:
        """Create a tournament with the same settings, except its times and those that you give."""
        original = self.get_object()
        require_organiser(original, get_signed_in_user(request))
        serializer = TournamentSerializer(
            original, request.data, partial=True, context={"request": request}
        )
        serializer.is_valid(raise_exception=True)
        clone = serializer.clone(original)
        return Response(TournamentSerializer(clone).data, status.HTTP_201_CREATED)

    @tournament_action("accept", AcceptanceSerializer)
    def accept(self, request: Request, slug: str) -> Response:
        """Accept an invitation. The code is the last part of the invitation link."""
        code = get_validated_data(AcceptanceSerializer, request)["code"]
        tournament = invitations.get_tournament_by_invitation(slug, code)
        invitations.accept_invitation(tournament, get_signed_in_user(request))
        return Response(TournamentSerializer(tournament).data)

    @extend_schema(responses=DashboardSerializer)
    @action(["get"], detail=True, url_path="desk", permission_classes=[IsAuthenticated])
    def dashboard(self, request: Request, slug: str) -> Response:
        """Show an organiser the invitation link, who is not ready, the time left and problems."""
        tournament = self.get_object()
        require_organiser(tournament, get_signed_in_user(request))
        data = {
            "dashboard": build_dashboard(tournament),
            "invitation": get_site_url(request) + invitations.get_invitation_path(tournament),
            "organisers": [
                user.username for user in tournament.venue.organisers.order_by("username")
            ],
        }
        return Response(DashboardSerializer(data).data)

    @tournament_action("start")
    def start(self, request: Request, slug: str) -> Response:
        """Close the entries. The tournament starts as soon as their checks have finished."""
        return self._run_as_organiser(request_start)

    @tournament_action("pause")
    def pause(self, request: Request, slug: str) -> Response:
        """Pause the tournament. Boards that are being played finish, and no round is drawn."""
        return self._run_as_organiser(pause_tournament)

    @tournament_action("resume")
    def resume(self, request: Request, slug: str) -> Response:
        """Resume a paused tournament."""
        return self._run_as_organiser(resume_tournament)

    @tournament_action("cancel", ReasonSerializer)
    def cancel(self, request: Request, slug: str) -> Response:
        """End the tournament with no winner. This cannot be undone."""
        return self._run_as_organiser(cancel_tournament, ReasonSerializer)

    @tournament_action("reveal", RevealSerializer)
    def reveal(self, request: Request, slug: str) -> Response:
        """Reveal the next round. To reveal all rounds, set `hold_back` to false."""
        return self._run_as_organiser(reveal_next_round, RevealSerializer)

    @tournament_action("retry")
    def retry(self, request: Request, slug: str) -> Response:
        """Put the tournament's failed jobs back in the queue."""
        return self._run_as_organiser(retry_failed_jobs)

    @tournament_action(r"fixtures/(?P<key>[^/]+)/play-again", ReasonSerializer, "key")
    def play_again(self, request: Request, slug: str, key: str) -> Response:
        """Void a match and play it again with new deals, unless a later match depends on it."""
        return self._run_as_organiser(play_match_again, ReasonSerializer, key=key)

    @tournament_action("seeding", SeedingSerializer)
    def set_seeding(self, request: Request, slug: str) -> Response:
        """Give the best seeds to these bots, in this order. Any others follow in random order."""
        return self._run_as_organiser(set_manual_seeding, SeedingSerializer)

    @tournament_action("renew-invitation")
    def renew_invitation(self, request: Request, slug: str) -> Response:
        """Make a new invitation link. The old one stops working."""
        return self._run_as_organiser(invitations.renew_invitation)

    @tournament_action("organisers", OrganiserSerializer)
    def add_organiser(self, request: Request, slug: str) -> Response:
        """Add an organiser."""
        return self._run_as_organiser(organisers.add_organiser, OrganiserSerializer)

    @tournament_action(r"organisers/(?P<username>[^/]+)", None, "username", method="delete")
    def remove_organiser(self, request: Request, slug: str, username: str) -> Response:
        """Remove an organiser other than the tournament's creator."""
        return self._run_as_organiser(organisers.remove_organiser, username=username)


router = routers.SimpleRouter()
router.register("tournaments", TournamentViewSet, basename="tournament")
urlpatterns = [
    path(
        "bots/<str:name>/versions/<int:number>/tournaments/",
        VersionStatusView.as_view(),
        name="version-tournaments",
    ),
    *router.urls,
]
