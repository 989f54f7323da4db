from typing import Any

from rest_framework import serializers

from arena.assignments.forms import SEPARATOR_CHOICES
from arena.assignments.importing.cells import ENCODINGS
from arena.assignments.importing.columns import MAX_KEPT_COLUMNS, Role
from arena.assignments.models import MAX_NUMBER_LENGTH, MAX_TEXT_LENGTH, RosterMember
from arena.assignments.presentation.submissions import Status, Submission
from arena.assignments.services.links import get_link_path
from arena.common.request_info import get_site_url


class DetailsSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=MAX_TEXT_LENGTH, allow_blank=True)
    email = serializers.EmailField(max_length=MAX_TEXT_LENGTH, allow_blank=True)
    student_number = serializers.CharField(max_length=MAX_NUMBER_LENGTH, allow_blank=True)


class RosterMemberSerializer(DetailsSerializer):
    id = serializers.IntegerField(read_only=True)
    columns = serializers.DictField(
        child=serializers.CharField(),
        source="details.columns",
        read_only=True,
        help_text="The list's other columns, by heading.",
    )
    username = serializers.CharField(
        source="user.username",
        max_length=150,
        allow_null=True,
        allow_blank=True,
        help_text="Their account. It is null until they have joined.",
    )
    link = serializers.SerializerMethodField(help_text="Their personal link.")
    emailed_at = serializers.DateTimeField(read_only=True, allow_null=True)

    def get_link(self, member: RosterMember) -> str:
        return get_site_url(self.context["request"]) + get_link_path(member)


class RosterImportSerializer(serializers.Serializer[None]):
    file = serializers.FileField(required=False, help_text="CSV or .xlsx.")
    text = serializers.CharField(default="", allow_blank=True, trim_whitespace=False)
    preview = serializers.BooleanField(default=False, help_text="If true, nothing is changed.")
    remove_absent = serializers.BooleanField(
        default=False, help_text="Whether to remove the people who are not in the list."
    )
    encoding = serializers.ChoiceField(list(ENCODINGS), required=False)
    separator = serializers.ChoiceField(SEPARATOR_CHOICES, required=False)
    header_row = serializers.IntegerField(
        min_value=0, required=False, help_text="Counted from 1. 0 means that there are no headings."
    )
    columns = serializers.ListField(
        child=serializers.ChoiceField(Role.choices),
        required=False,
        help_text=f"What each column is. At most {MAX_KEPT_COLUMNS} may be `keep`.",
    )


class ImportedRowSerializer(DetailsSerializer):
    row = serializers.IntegerField()
    action = serializers.CharField(help_text="One of add, update and keep.")
    note = serializers.CharField()


class LeftOutRowSerializer(serializers.Serializer[Any]):
    row = serializers.IntegerField(source="number")
    text = serializers.CharField()
    note = serializers.CharField()
    problem = serializers.BooleanField(source="is_problem", help_text="Whether it may be a person.")


class ImportResultSerializer(serializers.Serializer[Any]):
    encoding = serializers.CharField()
    separator = serializers.CharField()
    header_row = serializers.IntegerField()
    headings = serializers.ListField(child=serializers.CharField())
    columns = serializers.ListField(child=serializers.CharField())
    warnings = serializers.ListField(child=serializers.CharField())
    people = ImportedRowSerializer(many=True)
    left_out = LeftOutRowSerializer(many=True)
    absent = DetailsSerializer(many=True, help_text="On the roster, but not in the list.")


class MailingResultSerializer(serializers.Serializer[Any]):
    sent = serializers.IntegerField()
    refused = serializers.ListField(child=serializers.CharField())
    remaining = serializers.IntegerField(help_text="If this is not 0, call again.")


class SubmissionSerializer(serializers.Serializer[Submission]):
    person = DetailsSerializer(source="member", allow_null=True)
    username = serializers.CharField(source="user.username", allow_null=True)
    status = serializers.CharField(help_text=f"One of {', '.join(Status.values)}.")
    bot = serializers.CharField(source="entry.bot.name", allow_null=True)
    version = serializers.IntegerField(source="version.number", allow_null=True)
    uploaded_at = serializers.DateTimeField(source="version.created_at", allow_null=True)
    extended_until = serializers.DateTimeField(allow_null=True)
    digest = serializers.CharField(source="version.digest", allow_null=True)
    identical_to = serializers.ListField(child=serializers.CharField())


class SubmissionLogsSerializer(serializers.Serializer[Any]):
    version = serializers.IntegerField()
    build_log = serializers.CharField()
    checklist = serializers.JSONField(allow_null=True, help_text="The report of its check.")


class SourcesQuerySerializer(serializers.Serializer[None]):
    flat = serializers.BooleanField(
        default=False, help_text="Only code, and no subdirectories, as MOSS needs."
    )
