"""The API for rosters, submissions and marks. All but joining is for a tournament's organisers."""

from dataclasses import asdict, replace
from typing import Any

from django.http import FileResponse, StreamingHttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics, status
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from arena.accounts.access import get_signed_in_user
from arena.assignments import serializers
from arena.assignments.importing.cells import clean_cell, get_list_bytes, read_sheet
from arena.assignments.importing.columns import Role
from arena.assignments.importing.people import get_layout, read_people
from arena.assignments.models import RosterMember
from arena.assignments.presentation import marks, sources
from arena.assignments.presentation.submissions import list_submissions
from arena.assignments.services import collection, links, mailing, roster
from arena.common.api.serializers import get_validated_data
from arena.common.request_info import get_site_url
from arena.tournaments.models import Tournament
from arena.tournaments.serializers import TournamentSerializer
from arena.tournaments.views.shortcuts import get_managed_tournament


class OrganiserView(generics.GenericAPIView[Any]):
    permission_classes = [IsAuthenticated]
    filter_backends = []

    def get_tournament(self) -> Tournament:
        return get_managed_tournament(self.request, self.kwargs["slug"])

    def get_member(self) -> RosterMember:
        return roster.get_member(self.get_tournament(), self.kwargs["pk"])


class RosterView(OrganiserView, generics.ListAPIView[Any]):
    """List the people on the roster, with their personal links."""

    serializer_class = serializers.RosterMemberSerializer
    queryset = RosterMember.objects.none()

    def get_queryset(self) -> Any:
        return self.get_tournament().roster.select_related("user")


class RosterImportView(OrganiserView):
    """Add and update people from a `file` or `text`. The response says how it was read."""

    serializer_class = serializers.RosterImportSerializer

    @extend_schema(responses=serializers.ImportResultSerializer)
    def post(self, request: Request, slug: str) -> Response:
        tournament = self.get_tournament()
        data = get_validated_data(serializers.RosterImportSerializer, request)
        content = get_list_bytes(data.get("file"), data["text"])
        sheet = read_sheet(content, data.get("encoding", ""), data.get("separator", ""))
        roles = [Role(each) for each in data.get("columns", [])]
        layout = get_layout(sheet, data.get("header_row"), roles)
        rows, user = read_people(sheet, layout), get_signed_in_user(request)
        if data["preview"]:
            plan = roster.preview_import(tournament, rows)
        else:
            plan = roster.import_people(tournament, user, rows, data["remove_absent"])
        result = {
            "encoding": sheet.encoding,
            "separator": sheet.separator,
            "header_row": layout.header_row,
            "headings": layout.headings,
            "columns": layout.roles,
            "warnings": sheet.notes,
            "people": [
                asdict(each.details)
                | {"row": each.row.number, "action": each.action, "note": each.row.note.strip()}
                for each in plan.changes
            ],
            "left_out": plan.left_out,
            "absent": plan.absent,
        }
        return Response(serializers.ImportResultSerializer(result).data)


class RosterMemberView(OrganiserView):
    serializer_class = serializers.RosterMemberSerializer

    def get(self, request: Request, slug: str, pk: int) -> Response:
        """Get one person."""
        return Response(self.get_serializer(self.get_member()).data)

    def patch(self, request: Request, slug: str, pk: int) -> Response:
        """Change a person's details, or which account is theirs."""
        member = self.get_member()
        data = get_validated_data(serializers.RosterMemberSerializer, request, partial=True)
        account = data.pop("user", {"username": member.user and member.user.username})
        changes: dict[str, Any] = {name: clean_cell(value) for name, value in data.items()}
        details = replace(member.details, **changes)
        roster.update_member(
            member, get_signed_in_user(request), details, account["username"] or ""
        )
        return Response(self.get_serializer(member).data)

    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """Remove a person from the roster. A bot that they have entered stays in the tournament."""
        roster.remove_member(self.get_member(), get_signed_in_user(request))
        return Response(status=status.HTTP_204_NO_CONTENT)


class RenewLinkView(OrganiserView):
    """Replace a personal link. The account that used the old one is no longer this person's."""

    serializer_class = serializers.RosterMemberSerializer

    @extend_schema(request=None)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        member = self.get_member()
        links.renew_link(member, get_signed_in_user(request))
        return Response(self.get_serializer(member).data)


class SendLinksView(OrganiserView):
    """E-mail each personal link that is unused and has not been sent."""

    serializer_class = serializers.MailingResultSerializer

    @extend_schema(request=None)
    def post(self, request: Request, slug: str) -> Response:
        user = get_signed_in_user(request)
        result = mailing.send_links(self.get_tournament(), user, get_site_url(request))
        return Response(self.get_serializer(result).data)


class SubmissionListView(OrganiserView, generics.ListAPIView[Any]):
    """List what each person on the roster, and each other entrant, has handed in."""

    serializer_class = serializers.SubmissionSerializer
    queryset = RosterMember.objects.none()

    def get_queryset(self) -> Any:
        return list_submissions(self.get_tournament())


class SubmissionLogsView(OrganiserView):
    """Get the build log and the check of an entered version, if the tournament collects sources."""

    serializer_class = serializers.SubmissionLogsSerializer

    def get(self, request: Request, slug: str, bot: str) -> Response:
        tournament = self.get_tournament()
        version = collection.get_collected_version(tournament, bot)
        check = collection.get_check(tournament, version)
        logs = {
            "version": version.number,
            "build_log": version.build_log,
            "checklist": check.report if check else None,
        }
        return Response(self.get_serializer(logs).data)


class SourcesView(OrganiserView):
    """Download the entered versions, if the tournament collects sources: a directory for each."""

    @extend_schema(
        parameters=[serializers.SourcesQuerySerializer],
        responses={(200, "application/zip"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, slug: str) -> StreamingHttpResponse:
        tournament = self.get_tournament()
        query = serializers.SourcesQuerySerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        return sources.serve_sources(tournament, query.validated_data["flat"])


class MarksCsvView(OrganiserView):
    """Download the marks: the roster's columns, what was handed in, and the scores."""

    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request, slug: str) -> StreamingHttpResponse:
        return marks.serve_csv(self.get_tournament())


class MarksWorkbookView(OrganiserView):
    """Download the marks as an Excel workbook."""

    @extend_schema(responses={(200, marks.XLSX_TYPE): OpenApiTypes.BINARY})
    def get(self, request: Request, slug: str) -> FileResponse:
        return marks.serve_workbook(self.get_tournament())


class JoinView(APIView):
    """Use a personal link. The code is its last part."""

    permission_classes = [IsAuthenticated]

    @extend_schema(request=None, responses=TournamentSerializer)
    def post(self, request: Request, code: str) -> Response:
        member = links.get_member_by_code(code)
        links.join(member, get_signed_in_user(request))
        return Response(TournamentSerializer(member.tournament).data)


BASE = "tournaments/<slug:slug>/"
urlpatterns = [
    path(f"{BASE}roster/", RosterView.as_view(), name="roster"),
    path(f"{BASE}roster/import/", RosterImportView.as_view(), name="roster-import"),
    path(f"{BASE}roster/send-links/", SendLinksView.as_view(), name="roster-send-links"),
    path(f"{BASE}roster/<int:pk>/", RosterMemberView.as_view(), name="roster-member"),
    path(f"{BASE}roster/<int:pk>/renew-link/", RenewLinkView.as_view(), name="roster-renew-link"),
    path(f"{BASE}submissions/", SubmissionListView.as_view(), name="submissions"),
    path(
        f"{BASE}submissions/<str:bot>/logs/", SubmissionLogsView.as_view(), name="submission-logs"
    ),
    path(f"{BASE}sources.zip", SourcesView.as_view(), name="sources"),
    path(f"{BASE}marks.csv", MarksCsvView.as_view(), name="marks-csv"),
    path(f"{BASE}marks.xlsx", MarksWorkbookView.as_view(), name="marks-xlsx"),
    path("join/<str:code>/", JoinView.as_view(), name="join"),
]
