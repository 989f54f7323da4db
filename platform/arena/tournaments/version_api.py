"""The route that says whether a version plays in its owner's tournaments. `spar submit` asks it."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from arena.accounts.access import get_signed_in_user
from arena.bots.access import get_owned_bot, get_version_or_404
from arena.common.request_info import get_site_url
from arena.tournaments.presentation.version_status import (
    Outcome,
    VersionStatus,
    get_version_statuses,
)


class VersionStatusSerializer(serializers.Serializer[Any]):
    tournament = serializers.SlugField(source="tournament.slug")
    outcome = serializers.CharField(help_text=f"One of {', '.join(f'`{o}`' for o in Outcome)}.")
    message = serializers.CharField()
    page = serializers.SerializerMethodField(help_text="The entry's page, or the page to enter.")

    def get_page(self, status: VersionStatus) -> str:
        return get_site_url(self.context["request"]) + status.path


class VersionStatusView(APIView):
    """Say whether your version plays in each unfinished tournament that you take part in."""

    permission_classes = [IsAuthenticated]

    @extend_schema(responses=VersionStatusSerializer(many=True))
    def get(self, request: Request, name: str, number: int) -> Response:
        version = get_version_or_404(get_owned_bot(request, name), number)
        statuses = get_version_statuses(version, get_signed_in_user(request))
        context = {"request": request}
        return Response(VersionStatusSerializer(statuses, many=True, context=context).data)
