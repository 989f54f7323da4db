"""The API for bots, their versions and their owners."""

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
from arena.accounts.models import User
from arena.bots import file_deletion, limits, ownership, serializers, uploads
from arena.bots.access import get_bot_or_404, get_owned_bot, get_version_or_404, serve_source
from arena.bots.languages import list_languages
from arena.bots.models import Bot, BotQuerySet, Check, Version
from arena.bots.unpacking import EntryQuestion
from arena.common.api.serializers import get_validated_data
from matches.resource_limits import DEFAULT_LIMITS


def _build_version_response(request: Request, version: Version, code: int = 200) -> Response:
    # Read it again, since the request may have changed its state or its bot's live version.
    version = Version.objects.select_related("bot").get(pk=version.pk)
    context = {"request": request, "is_owner": version.bot.is_owned_by(request.user)}
    return Response(serializers.VersionSerializer(version, context=context).data, status=code)


class BotFilter(filterset.FilterSet):
    name = filters.CharFilter(
        method="filter_by_name", help_text="Any part of the name, in upper or lower case."
    )
    owner = filters.CharFilter(method="filter_owner", help_text="The user name of an owner.")
    retired = filters.BooleanFilter()
    house = filters.BooleanFilter()

    def filter_owner(self, bots: QuerySet[Bot], field: str, username: str) -> QuerySet[Bot]:
        return bots.filter(owners__in=User.objects.named(username))

    def filter_by_name(self, bots: BotQuerySet, field: str, text: str) -> BotQuerySet:
        return bots.with_name_containing(text)


class BaseBotListView(generics.ListAPIView[Bot]):
    serializer_class = serializers.BotSerializer
    queryset = (
        Bot.objects.select_related("live_version")
        .defer("live_version__build_log")
        .prefetch_related("owners")
        .order_by("name")
    )


class BotListView(BaseBotListView):
    """List all bots, sorted by name."""

    parser_classes = [MultiPartParser]
    filterset_class = BotFilter

    @extend_schema(
        request=serializers.UploadSerializer,
        responses={201: serializers.VersionSerializer, 200: serializers.VersionSerializer},
    )
    def post(self, request: Request) -> Response:
        """Upload a new bot, or a new version of one of your bots.

        The status is 201 for a new version, and 200 if the bot already has a version with the same
        source code. If several files could start the bot, it is 400, and `candidates` lists them.
        """
        user = get_signed_in_user(request)
        data = get_validated_data(serializers.UploadSerializer, request)
        bot = uploads.get_bot_for_upload(
            user, data["name"], data["file"].name, data.get("rule_set", "")
        )
        try:
            version, created = uploads.upload_version(
                bot, data["file"], user, data.get("notes", ""), entry=data["entry"]
            )
        except EntryQuestion as question:
            body = {"entry": [question.message], "candidates": question.candidates}
            return Response(body, status=question.status)
        return _build_version_response(request, version, 201 if created else 200)


class InvitationListView(BaseBotListView):
    """List the bots that you are invited to share."""

    permission_classes = [IsAuthenticated]

    def get_queryset(self) -> QuerySet[Bot]:
        return super().get_queryset().filter(invited=self.request.user.pk)


class BotDetailView(generics.GenericAPIView[Bot]):
    serializer_class = serializers.BotSerializer

    def get(self, request: Request, name: str) -> Response:
        """Get a bot."""
        return Response(self.get_serializer(get_bot_or_404(name)).data)

    def patch(self, request: Request, name: str) -> Response:
        """Change the settings of one of your bots."""
        bot = get_owned_bot(request, name)
        data = get_validated_data(serializers.BotSerializer, request, partial=True)
        ownership.update_bot(bot, get_signed_in_user(request), **data)
        return Response(self.get_serializer(bot).data)


class VersionListView(generics.GenericAPIView[Version]):
    serializer_class = serializers.VersionSummarySerializer
    queryset = Version.objects.none()

    @extend_schema(responses=serializers.VersionSummarySerializer(many=True))
    def get(self, request: Request, name: str) -> Response:
        """List a bot's versions, newest first."""
        bot = get_bot_or_404(name)
        page = self.paginate_queryset(bot.versions.defer("build_log").order_by("-number"))
        context = {"request": request, "is_owner": bot.is_owned_by(request.user)}
        return self.get_paginated_response(
            self.get_serializer(page, many=True, context=context).data
        )


@extend_schema(responses=serializers.VersionSerializer)
class VersionDetailView(APIView):
    def get(self, request: Request, name: str, number: int) -> Response:
        """Get a version. After an upload, poll this until `state` is `ready` or `failed`."""
        return _build_version_response(request, get_version_or_404(get_bot_or_404(name), number))

    @extend_schema(request=serializers.NotesSerializer)
    def patch(self, request: Request, name: str, number: int) -> Response:
        """Change a version's notes."""
        version = get_version_or_404(get_owned_bot(request, name), number)
        data = get_validated_data(serializers.NotesSerializer, request)
        Version.objects.filter(pk=version.pk).update(**data)
        return _build_version_response(request, version)


class MakeLiveView(APIView):
    @extend_schema(request=None, responses=serializers.VersionSerializer)
    def post(self, request: Request, name: str, number: int) -> Response:
        """Make this version live. A failed version is tried again, and goes live if it passes."""
        version = get_version_or_404(get_owned_bot(request, name), number)
        uploads.request_live_version(version, get_signed_in_user(request))
        return _build_version_response(request, version)


class SourceDownloadView(APIView):
    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, name: str, number: int) -> FileResponse:
        """Download the source code as a zip file. Only owners may, unless the bot is published."""
        return serve_source(request, name, number)


class VersionFilesView(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, name: str, number: int) -> Response:
        """Delete a version's source code and build, to free space. Its results are kept.

        The status is 409 if the version is live or otherwise in use.
        """
        file_deletion.delete_files(get_version_or_404(get_owned_bot(request, name), number))
        return Response(status=status.HTTP_204_NO_CONTENT)


class CheckListView(generics.ListAPIView[Check]):
    """List a version's checks: one for each combination of settings. For owners only."""

    permission_classes = [IsAuthenticated]
    serializer_class = serializers.CheckSerializer
    filter_backends = []

    def get_queryset(self) -> QuerySet[Check]:
        bot = get_owned_bot(self.request, self.kwargs["name"])
        return get_version_or_404(bot, self.kwargs["number"]).checks.order_by("pk")


class RetryCheckView(APIView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, name: str, number: int, pk: int) -> Response:
        """Run a failed check again."""
        version = get_version_or_404(get_owned_bot(request, name), number)
        check = get_object_or_404(version.checks, pk=pk)
        uploads.request_check_retry(check, get_signed_in_user(request))
        return Response(status=status.HTTP_204_NO_CONTENT)


@extend_schema(responses=serializers.OwnersSerializer)
class OwnerListView(APIView):
    permission_classes = [IsAuthenticated]

    def get(self, request: Request, name: str) -> Response:
        """List a bot's owners in the order they joined, and the invited users. For owners only."""
        bot = get_owned_bot(request, name)
        people: Any = {"owners": ownership.get_owners(bot), "invited": bot.invited.all()}
        return Response(serializers.OwnersSerializer(people).data)

    @extend_schema(request=serializers.OwnerSerializer)
    def post(self, request: Request, name: str) -> Response:
        """Invite someone to share the bot."""
        bot = get_owned_bot(request, name)
        data = get_validated_data(serializers.OwnerSerializer, request)
        ownership.invite_owner(bot, data["username"], get_signed_in_user(request))
        return self.get(request, name)


class RemoveOwnerView(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, name: str, username: str) -> Response:
        """Remove an owner or an invitation.

        Give your own user name to leave the bot or to decline an invitation. An owner may also
        withdraw any invitation, and remove owners who joined later.
        """
        ownership.remove_owner(get_bot_or_404(name), username, get_signed_in_user(request))
        return Response(status=status.HTTP_204_NO_CONTENT)


class AcceptInvitationView(APIView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, name: str) -> Response:
        """Accept an invitation to share the bot."""
        ownership.accept_invitation(get_bot_or_404(name), get_signed_in_user(request))
        return Response(status=status.HTTP_204_NO_CONTENT)


class LanguageListView(generics.ListAPIView[Any]):
    """List the languages that the connected workers have, and the starter bots."""

    serializer_class = serializers.LanguageSerializer
    filter_backends = []

    def get_queryset(self) -> Any:
        return list_languages()


class ArenaLimitsView(APIView):
    @extend_schema(responses=serializers.ArenaLimitsSerializer)
    def get(self, request: Request) -> Response:
        """Get the default limits for bots, and the highest that a ladder or tournament may set."""
        values = {
            "default": DEFAULT_LIMITS,
            "caps": limits.get_caps(),
            "max_upload_mb": limits.get_max_upload_mb(),
        }
        return Response(serializers.ArenaLimitsSerializer(values).data)


bot_patterns = [
    path("", BotDetailView.as_view(), name="bot"),
    path("versions/", VersionListView.as_view(), name="versions"),
    path("versions/<int:number>/", VersionDetailView.as_view(), name="version"),
    path("versions/<int:number>/play/", MakeLiveView.as_view(), name="version-play"),
    path("versions/<int:number>/source/", SourceDownloadView.as_view(), name="version-source"),
    path("versions/<int:number>/files/", VersionFilesView.as_view(), name="version-files"),
    path("versions/<int:number>/checks/", CheckListView.as_view(), name="checks"),
    path(
        "versions/<int:number>/checks/<int:pk>/again/", RetryCheckView.as_view(), name="check-again"
    ),
    path("owners/", OwnerListView.as_view(), name="owners"),
    path("owners/<str:username>/", RemoveOwnerView.as_view(), name="owner"),
    path("accept/", AcceptInvitationView.as_view(), name="bot-accept"),
]

urlpatterns = [
    path("bots/", BotListView.as_view(), name="bots"),
    path("bots/<str:name>/", include(bot_patterns)),
    path("me/invitations/", InvitationListView.as_view(), name="bot-invitations"),
    path("languages/", LanguageListView.as_view(), name="languages"),
    path("limits/", ArenaLimitsView.as_view(), name="limits"),
]
