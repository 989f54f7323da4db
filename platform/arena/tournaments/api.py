"""Tournaments through the API. Every act is the one that the pages use."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, routers, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response

from arena.accounts.access import get_signed_in_user
from arena.accounts.models import User
from arena.common.api.serializers import get_validated_data
from arena.common.request_info import get_site_url
from arena.tournaments import serializers as forms
from arena.tournaments.models import Entry, Tournament
from arena.tournaments.presentation.dashboard import build_dashboard
from arena.tournaments.presentation.spectator_view import SpectatorView
from arena.tournaments.services import creation, entries, start

View = TypeVar("View", bound=Callable[..., Any])
Form = type[serializers.Serializer[Any]]
ENTRY = r"entries/(?P<bot>[^/]+)"


def act(
    path: str, sends: Form | None = None, *named: str, method: Any = "post"
) -> Callable[[View], View]:
    """An act on one tournament, which answers with the tournament as it then is."""
    parameters = [OpenApiParameter(name, str, OpenApiParameter.PATH) for name in named]
    described = extend_schema(
        request=sends, responses={200: forms.TournamentSerializer}, parameters=parameters
    )

    def decorate(view: View) -> View:
        return cast(View, described(action([method], True, path)(view)))

    return decorate


class Tournaments(
    mixins.ListModelMixin,
    mixins.CreateModelMixin,
    mixins.RetrieveModelMixin,
    mixins.UpdateModelMixin,
    viewsets.GenericViewSet[Tournament],
):
    """Tournaments and their settings. `revision` rises whenever spectators can see more."""

    serializer_class = forms.TournamentSerializer
    queryset = Tournament.objects.all()
    lookup_field = "slug"
    filter_backends = []
    http_method_names = ["get", "head", "options", "post", "patch", "delete"]

    def get_queryset(self) -> QuerySet[Tournament]:
        visible = Tournament.objects.visible_to(self.request.user).select_related("venue")
        return visible.defer("snapshot").order_by("-pk")

    def _paged(self, rows: Any, form: Form, read: Callable[[Any], Any] = list) -> Response:
        return self.get_paginated_response(form(read(self.paginate_queryset(rows)), many=True).data)

    def _do(self, deed: Callable[..., None], form: Form | None = None, **known: str) -> Response:
        tournament, user = self.get_object(), get_signed_in_user(self.request)
        creation.require_organiser(tournament, user)
        deed(tournament, user, **known, **(get_validated_data(form, self.request) if form else {}))
        return Response(forms.TournamentSerializer(tournament).data)

    def _do_to_entry(self, bot: str, deed: Callable[[Entry, User], None]) -> Response:
        tournament = self.get_object()
        deed(get_object_or_404(tournament.entries, bot__name=bot), get_signed_in_user(self.request))
        return Response(forms.TournamentSerializer(tournament).data)

    @extend_schema(responses=forms.TournamentStandingSerializer(many=True))
    @action(["get"], True)
    def standings(self, request: Request, slug: str) -> Response:
        """The standings, without any result that is held back."""
        return self._paged(
            SpectatorView(self.get_object()).standings, forms.TournamentStandingSerializer
        )

    @extend_schema(
        parameters=[forms.FixtureQuerySerializer], responses=forms.FixtureSerializer(many=True)
    )
    @action(["get"], True)
    def fixtures(self, request: Request, slug: str) -> Response:
        """Who meets whom, and how it ended."""
        tournament = self.get_object()
        query = forms.FixtureQuerySerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        asked = query.validated_data
        if asked["everything"]:
            creation.require_organiser(tournament, get_signed_in_user(request))
        shown = SpectatorView(tournament, asked["everything"])
        rows = shown.fixtures()
        if "round" in asked:
            rows = rows.filter(round=asked["round"])
        if "bot" in asked:
            rows = rows.filter(entries__in=tournament.entries.filter(bot__name=asked["bot"]))
        return self._paged(rows, forms.FixtureSerializer, shown.pairings)

    @extend_schema(responses=forms.DeedSerializer(many=True))
    @action(["get"], True)
    def record(self, request: Request, slug: str) -> Response:
        """What has been done to the tournament, the latest first."""
        shown = SpectatorView(self.get_object())
        return self._paged(shown.acts(), forms.DeedSerializer, shown.record)

    @extend_schema(responses=forms.TournamentEntrySerializer(many=True))
    @action(["get"], True)
    def entries(self, request: Request, slug: str) -> Response:
        """The entrants."""
        return self._paged(self.get_object().entries.listed(), forms.TournamentEntrySerializer)

    @extend_schema(
        request=forms.TournamentEntrySerializer, responses={201: forms.TournamentEntrySerializer}
    )
    @entries.mapping.post
    def enter(self, request: Request, slug: str) -> Response:
        """Enter a bot of one's own or, as an organiser, a house bot."""
        tournament, sent = (
            self.get_object(),
            get_validated_data(forms.TournamentEntrySerializer, request),
        )
        entry = entries.enter_bot(tournament, get_signed_in_user(request), sent["bot"])
        return Response(forms.TournamentEntrySerializer(entry).data, status.HTTP_201_CREATED)

    @act(f"{ENTRY}/withdraw", forms.ActReasonSerializer, "bot")
    def withdraw(self, request: Request, slug: str, bot: str) -> Response:
        """Withdraw an entry, as an owner of its bot or as an organiser."""
        reason = get_validated_data(forms.ActReasonSerializer, request)["reason"]
        return self._do_to_entry(
            bot, lambda entry, user: entries.withdraw_entry(entry, user, reason)
        )

    @act(f"{ENTRY}/disqualify", forms.ActReasonSerializer, "bot")
    def disqualify(self, request: Request, slug: str, bot: str) -> Response:
        """Take an entry out and place it last. It needs a reason."""
        why = get_validated_data(forms.ActReasonSerializer, request)["reason"]
        return self._do_to_entry(
            bot, lambda entry, user: entries.withdraw_entry(entry, user, why, True)
        )

    @act(f"{ENTRY}/check-again", None, "bot")
    def check_again(self, request: Request, slug: str, bot: str) -> Response:
        """Give a version that failed its check another try."""
        return self._do_to_entry(bot, entries.retry_check)

    @act("accept", forms.AcceptanceSerializer)
    def accept(self, request: Request, slug: str) -> Response:
        """Accept an invitation, by the code that ends its link."""
        tournament = creation.invited_to(
            slug, get_validated_data(forms.AcceptanceSerializer, request)["code"]
        )
        tournament.venue.watchers.add(get_signed_in_user(request))
        return Response(forms.TournamentSerializer(tournament).data)

    @extend_schema(responses=forms.DeskSerializer)
    @action(["get"], True, permission_classes=[IsAuthenticated])
    def desk(self, request: Request, slug: str) -> Response:
        """For organisers: the invitation, who is not ready, the time left and what is amiss."""
        tournament = self.get_object()
        creation.require_organiser(tournament, get_signed_in_user(request))
        facts = {
            "desk": build_dashboard(tournament),
            "invitation": get_site_url(request) + creation.get_invitation_path(tournament),
            "organisers": [
                host.username for host in tournament.venue.organisers.order_by("username")
            ],
        }
        return Response(forms.DeskSerializer(facts).data)

    @act("start")
    def start(self, request: Request, slug: str) -> Response:
        """Close the entries. Play begins as soon as their checks are done."""
        return self._do(start.request_start)

    @act("pause")
    def pause(self, request: Request, slug: str) -> Response:
        """Boards in play are played out. The rest wait, and nothing is drawn."""
        return self._do(start.pause_tournament)

    @act("resume")
    def resume(self, request: Request, slug: str) -> Response:
        """Go on after a pause."""
        return self._do(start.resume_tournament)

    @act("cancel", forms.ActReasonSerializer)
    def cancel(self, request: Request, slug: str) -> Response:
        """End the tournament for good, with no winner."""
        return self._do(start.cancel_tournament, forms.ActReasonSerializer)

    @act("reveal", forms.RevealSerializer)
    def reveal(self, request: Request, slug: str) -> Response:
        """Reveal the next round. Setting `hold_back` to false reveals them all."""
        return self._do(start.reveal_next_round, forms.RevealSerializer)

    @act("retry")
    def retry(self, request: Request, slug: str) -> Response:
        """Put jobs that kept failing on the arena's side back in line."""
        return self._do(start.retry)

    @act(r"fixtures/(?P<key>[^/]+)/play-again", forms.ActReasonSerializer, "key")
    def play_again(self, request: Request, slug: str, key: str) -> Response:
        """Strike a match and play it on new deals, while nothing depends on it."""
        return self._do(start.play_match_again, forms.ActReasonSerializer, key=key)

    @act("seeding", forms.SeedingSerializer)
    def seed(self, request: Request, slug: str) -> Response:
        """Seed these bots first, in this order. Any others follow by lot."""
        return self._do(creation.set_manual_seeding, forms.SeedingSerializer)

    @act("renew-invitation")
    def renew_invitation(self, request: Request, slug: str) -> Response:
        """Make a new invitation link. The old one stops working."""
        return self._do(creation.renew_invitation)

    @act("organisers", forms.OrganiserSerializer)
    def add_organiser(self, request: Request, slug: str) -> Response:
        """Add a co-organiser."""
        return self._do(creation.add_organiser, forms.OrganiserSerializer)

    @act(r"organisers/(?P<username>[^/]+)", None, "username", method="delete")
    def remove_organiser(self, request: Request, slug: str, username: str) -> Response:
        """Remove a co-organiser."""
        return self._do(creation.remove_organiser, username=username)


router = routers.SimpleRouter()
router.register("tournaments", Tournaments, basename="tournament")
urlpatterns = router.urls
