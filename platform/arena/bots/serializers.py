from typing import Any

from django.urls import reverse
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from arena.bots.forms import MAX_TEXT_LENGTH
from arena.bots.models import Bot, Check, Version
from arena.bots.queue_status import LanguageInfo, get_version_queue_status
from arena.bots.uploads import MAX_NAME_LENGTH
from arena.common.api.serializers import ClockField, RulesField
from arena.common.forms import RULE_SET_CHOICES

OWNERS_ONLY = "Null for all but the bot's owners."


def _address(serializer: serializers.BaseSerializer[Any], route: str, *args: object) -> str:
    return str(serializer.context["request"].build_absolute_uri(reverse(route, args=args)))


class BotSerializer(serializers.ModelSerializer[Bot]):
    owners = serializers.SlugRelatedField[Any](many=True, read_only=True, slug_field="username")
    live_version = serializers.IntegerField(
        source="live_version.number", read_only=True, allow_null=True
    )
    rule_set = serializers.ChoiceField(RULE_SET_CHOICES)
    page = serializers.SerializerMethodField()

    class Meta:
        model = Bot
        read_only_fields = ["name", "house", "created_at"]
        fields = [
            *read_only_fields,
            *["description", "owners", "rule_set", "live_version", "retired", "published", "page"],
        ]

    def get_page(self, bot: Bot) -> str:
        return _address(self, "bots:detail", bot.name)


class StepSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    ok = serializers.BooleanField()
    detail = serializers.CharField()


class FailureSerializer(serializers.Serializer[Any]):
    kind = serializers.CharField()
    message = serializers.CharField()
    mend = serializers.CharField()
    request = serializers.CharField()
    reply = serializers.CharField()
    stderr = serializers.CharField()


class ChecklistSerializer(serializers.Serializer[Any]):
    ok = serializers.BooleanField()
    steps = StepSerializer(many=True)
    failure = FailureSerializer(allow_null=True)
    seconds_per_game = serializers.FloatField()


class CheckSerializer(serializers.ModelSerializer[Check]):
    rules = RulesField()
    clock = ClockField()
    admits = serializers.BooleanField(
        source="is_initial",
        required=False,
        help_text="Whether this is the check that decides if the version goes live.",
    )
    checklist = ChecklistSerializer(allow_null=True)

    class Meta:
        model = Check
        fields = ["id", "rules", "clock", "admits", "state", "checklist"]


class VersionSummarySerializer(serializers.ModelSerializer[Version]):
    """One upload."""

    bot = serializers.CharField(source="bot.name", read_only=True)
    live = serializers.SerializerMethodField()
    notes = serializers.SerializerMethodField(help_text="Null unless you may read the source.")
    url = serializers.SerializerMethodField()

    class Meta:
        model = Version
        read_only_fields = ["number", "state", "language", "digest", "size", "created_at"]
        fields = ["bot", *read_only_fields, "live", "notes", "url"]

    def get_live(self, version: Version) -> bool:
        return version.pk == version.bot.live_version_id

    def get_notes(self, version: Version) -> str | None:
        return version.notes if self.context["owned"] or version.bot.published else None

    def get_url(self, version: Version) -> str:
        return _address(self, "api:version", version.bot.name, version.number)


class VersionSerializer(VersionSummarySerializer):
    """One upload, with its build and its check."""

    page = serializers.SerializerMethodField(help_text="The bot's page.")
    queue_position = serializers.SerializerMethodField(
        help_text="1 is next, 0 is being run, and null is not in line."
    )
    obstacle = serializers.SerializerMethodField(help_text="Why it is not moving, or empty.")
    build_log = serializers.SerializerMethodField(help_text=OWNERS_ONLY)
    checklist = serializers.SerializerMethodField(help_text=OWNERS_ONLY)

    class Meta(VersionSummarySerializer.Meta):
        fields = [
            *VersionSummarySerializer.Meta.fields,
            *["page", "queue_position", "obstacle", "build_log", "checklist"],
        ]

    def to_representation(self, instance: Version) -> dict[str, Any]:
        self.wait = get_version_queue_status(instance)
        return super().to_representation(instance)

    def get_page(self, version: Version) -> str:
        return _address(self, "bots:detail", version.bot.name)

    def get_queue_position(self, version: Version) -> int | None:
        return self.wait.position

    def get_obstacle(self, version: Version) -> str:
        return self.wait.blocked_reason

    def get_build_log(self, version: Version) -> str | None:
        return version.build_log if self.context["owned"] else None

    @extend_schema_field(ChecklistSerializer(allow_null=True))
    def get_checklist(self, version: Version) -> object:
        check = version.checks.filter(is_initial=True).first() if self.context["owned"] else None
        return check.report if check else None


class NotesSerializer(serializers.Serializer[None]):
    notes = serializers.CharField(max_length=MAX_TEXT_LENGTH, allow_blank=True, required=False)


class UploadSerializer(NotesSerializer):
    file = serializers.FileField(
        allow_empty_file=True, help_text="A source file, a zip or a tar.gz."
    )
    name = serializers.CharField(
        max_length=MAX_NAME_LENGTH, allow_blank=True, default="", help_text="Else the file's stem."
    )
    rule_set = serializers.ChoiceField(
        RULE_SET_CHOICES, required=False, help_text="For a new bot: the ladder that it joins."
    )


class OwnerSerializer(serializers.Serializer[None]):
    username = serializers.CharField(max_length=150)


class OwnersSerializer(serializers.Serializer[Any]):
    owners = serializers.ListField(child=serializers.CharField())
    invited = serializers.ListField(child=serializers.CharField())


class LanguageSerializer(serializers.Serializer[LanguageInfo]):
    key = serializers.CharField()
    name = serializers.CharField()
    versions = serializers.ListField(
        child=serializers.CharField(), help_text="Empty if no connected worker has the language."
    )
    starter = serializers.SerializerMethodField(help_text="The address of a starter bot.")

    def get_starter(self, offer: LanguageInfo) -> str | None:
        return _address(self, "bots:starter", offer.key) if offer.has_starter else None
