from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse
from django.shortcuts import get_object_or_404
from django.urls import include, path
from django_filters import filters, filterset
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics, status
from rest_framework.parsers import MultiPartParser
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from arena.accounts.access import get_signed_in_user
from arena.bots import ownership, serializers, uploads
from arena.bots.access import get_bot_or_404, get_owned_bot, get_version_or_404, serve_source
from arena.bots.models import Bot, Check, Version
from arena.bots.queue_status import languages
from arena.common.api.serializers import get_validated_data


def _version_response(request: Request, version: Version, code: int = 200) -> Response:
    # Afresh, since the act may have changed its state and its bot's live version.
    version = Version.objects.select_related("bot").get(pk=version.pk)
    context = {"request": request, "owned": version.bot.is_owned_by(request.user)}
    return Response(serializers.VersionSerializer(version, context=context).data, status=code)


class BotFilter(filterset.FilterSet):
    name = filters.CharFilter(lookup_expr="icontains", help_text="A part of the name.")
    owner = filters.CharFilter("owners__username")
    retired = filters.BooleanFilter()
    house = filters.BooleanFilter()


class BotList(generics.ListAPIView[Bot]):
    serializer_class = serializers.BotSerializer
    queryset = (
        Bot.objects.select_related("live_version")
        .defer("live_version__build_log")
        .prefetch_related("owners")
        .order_by("name")
    )


class Bots(BotList):
    """Every bot, by name."""

    parser_classes = [MultiPartParser]
    filterset_class = BotFilter

    @extend_schema(
        request=serializers.UploadSerializer,
        responses={201: serializers.VersionSerializer, 200: serializers.VersionSerializer},
    )
    def post(self, request: Request) -> Response:
        """Upload a new bot, or a version of one of yours. 200 means a source that it has had."""
        user, given = (
            get_signed_in_user(request),
            get_validated_data(serializers.UploadSerializer, request),
        )
        bot = uploads.get_bot_for_upload(
            user, given["name"], given["file"].name, given.get("rule_set", "")
        )
        version, new = uploads.upload_version(bot, given["file"], user, given.get("notes", ""))
        return _version_response(request, version, 201 if new else 200)


class Invitations(BotList):
    """The bots that you are invited to share."""

    permission_classes = [IsAuthenticated]

    def get_queryset(self) -> QuerySet[Bot]:
        return super().get_queryset().filter(invited=self.request.user.pk)


class OneBot(generics.GenericAPIView[Bot]):
    serializer_class = serializers.BotSerializer

    def get(self, request: Request, name: str) -> Response:
        return Response(self.get_serializer(get_bot_or_404(name)).data)

    def patch(self, request: Request, name: str) -> Response:
        """Describe, publish, retire or bring back a bot of yours."""
        bot = get_owned_bot(request, name)
        given = get_validated_data(serializers.BotSerializer, request, partial=True)
        ownership.update_bot(bot, get_signed_in_user(request), **given)
        return Response(self.get_serializer(bot).data)


class Versions(generics.GenericAPIView[Version]):
    serializer_class = serializers.VersionSummarySerializer
    queryset = Version.objects.none()

    @extend_schema(responses=serializers.VersionSummarySerializer(many=True))
    def get(self, request: Request, name: str) -> Response:
        """A bot's versions, newest first."""
        bot = get_bot_or_404(name)
        page = self.paginate_queryset(bot.versions.defer("build_log").order_by("-number"))
        context = {"request": request, "owned": bot.is_owned_by(request.user)}
        return self.get_paginated_response(
            self.get_serializer(page, many=True, context=context).data
        )


@extend_schema(responses=serializers.VersionSerializer)
class OneVersion(APIView):
    def get(self, request: Request, name: str, number: int) -> Response:
        """A version. Ask again until its state is ready or failed."""
        return _version_response(request, get_version_or_404(get_bot_or_404(name), number))

    @extend_schema(request=serializers.NotesSerializer)
    def patch(self, request: Request, name: str, number: int) -> Response:
        """Change a version's notes."""
        version = get_version_or_404(get_owned_bot(request, name), number)
        given = get_validated_data(serializers.NotesSerializer, request)
        Version.objects.filter(pk=version.pk).update(**given)
        return _version_response(request, version)


class Play(APIView):
    @extend_schema(request=None, responses=serializers.VersionSerializer)
    def post(self, request: Request, name: str, number: int) -> Response:
        """Make this the live version. One that failed is tried again first."""
        version = get_version_or_404(get_owned_bot(request, name), number)
        uploads.request_live_version(version, get_signed_in_user(request))
        return _version_response(request, version)


class Source(APIView):
    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, name: str, number: int) -> FileResponse:
        """The source as a zip: for owners, and for everyone if the bot is published."""
        return serve_source(request, name, number)


class Checks(generics.ListAPIView[Check]):
    """A version's checks, one for each rules and clock. For its owners."""

    permission_classes = [IsAuthenticated]
    serializer_class = serializers.CheckSerializer
    filter_backends = []

    def get_queryset(self) -> QuerySet[Check]:
        bot = get_owned_bot(self.request, self.kwargs["name"])
        return get_version_or_404(bot, self.kwargs["number"]).checks.order_by("pk")


class CheckAgain(APIView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, name: str, number: int, pk: int) -> Response:
        """Run a failed check again."""
        version = get_version_or_404(get_owned_bot(request, name), number)
        uploads.request_check_retry(
            get_object_or_404(version.checks, pk=pk), get_signed_in_user(request)
        )
        return Response(status=status.HTTP_204_NO_CONTENT)


@extend_schema(responses=serializers.OwnersSerializer)
class Owners(APIView):
    permission_classes = [IsAuthenticated]

    def get(self, request: Request, name: str) -> Response:
        """A bot's owners in the order that they joined, and who is invited. For its owners."""
        bot = get_owned_bot(request, name)
        people: Any = {"owners": ownership.get_owners(bot), "invited": bot.invited.all()}
        return Response(serializers.OwnersSerializer(people).data)

    @extend_schema(request=serializers.OwnerSerializer)
    def post(self, request: Request, name: str) -> Response:
        """Invite someone to share the bot."""
        bot = get_owned_bot(request, name)
        given = get_validated_data(serializers.OwnerSerializer, request)
        ownership.invite_owner(bot, given["username"], get_signed_in_user(request))
        return self.get(request, name)


class Owner(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, name: str, username: str) -> Response:
        """Leave, decline, withdraw an invitation, or remove an owner who joined after you."""
        ownership.remove_owner(get_bot_or_404(name), username, get_signed_in_user(request))
        return Response(status=status.HTTP_204_NO_CONTENT)


class Accept(APIView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, name: str) -> Response:
        """Accept an invitation to share the bot."""
        ownership.accept_invitation(get_bot_or_404(name), get_signed_in_user(request))
        return Response(status=status.HTTP_204_NO_CONTENT)


class Languages(generics.ListAPIView[Any]):
    """The languages that the connected workers have, and the starter bots."""

    serializer_class = serializers.LanguageSerializer
    filter_backends = []

    def get_queryset(self) -> Any:
        return languages()


of_a_bot = [
    path("", OneBot.as_view(), name="bot"),
    path("versions/", Versions.as_view(), name="versions"),
    path("versions/<int:number>/", OneVersion.as_view(), name="version"),
    path("versions/<int:number>/play/", Play.as_view(), name="version-play"),
    path("versions/<int:number>/source/", Source.as_view(), name="version-source"),
    path("versions/<int:number>/checks/", Checks.as_view(), name="checks"),
    path("versions/<int:number>/checks/<int:pk>/again/", CheckAgain.as_view(), name="check-again"),
    path("owners/", Owners.as_view(), name="owners"),
    path("owners/<str:username>/", Owner.as_view(), name="owner"),
    path("accept/", Accept.as_view(), name="bot-accept"),
]

urlpatterns = [
    path("bots/", Bots.as_view(), name="bots"),
    path("bots/<str:name>/", include(of_a_bot)),
    path("me/invitations/", Invitations.as_view(), name="bot-invitations"),
    path("languages/", Languages.as_view(), name="languages"),
]
