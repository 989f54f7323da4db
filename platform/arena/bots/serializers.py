"""The API's serializers. Their class names are the names of released OpenAPI components."""

from typing import Any

from django.urls import reverse
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from arena.bots.forms import MAX_TEXT_LENGTH
from arena.bots.languages import LanguageInfo
from arena.bots.limit_fields import LimitsSerializerField
from arena.bots.models import Bot, Check, Version
from arena.bots.names import MAX_NAME_LENGTH
from arena.bots.queue_status import get_version_queue_status
from arena.common.api.serializers import ClockField, RulesField
from arena.common.forms import RULE_SET_CHOICES
from matches.packages.limits import MAX_PATH_BYTES

OWNERS_ONLY = "It is null unless you own the bot."


def _build_url(serializer: serializers.BaseSerializer[Any], route: str, *args: object) -> str:
    return str(serializer.context["request"].build_absolute_uri(reverse(route, args=args)))


class BotSerializer(serializers.ModelSerializer[Bot]):
    owners = serializers.SlugRelatedField[Any](many=True, read_only=True, slug_field="username")
    live_version = serializers.IntegerField(
        source="live_version.number", read_only=True, allow_null=True
    )
    rule_set = serializers.ChoiceField(RULE_SET_CHOICES)
    page = serializers.SerializerMethodField(help_text="The URL of the bot's page.")

    class Meta:
        model = Bot
        read_only_fields = ["name", "house", "created_at"]
        fields = [
            *read_only_fields,
            *["description", "owners", "rule_set", "live_version", "retired", "published", "page"],
        ]

    def get_page(self, bot: Bot) -> str:
        return _build_url(self, "bots:detail", bot.name)


class StepSerializer(serializers.Serializer[Any]):
    """One step of a check."""

    name = serializers.CharField()
    ok = serializers.BooleanField()
    detail = serializers.CharField()


class FailureSerializer(serializers.Serializer[Any]):
    """The reason why a check failed."""

    kind = serializers.CharField()
    message = serializers.CharField(help_text="What went wrong.")
    mend = serializers.CharField(help_text="A hint on how to fix it.")
    request = serializers.CharField(help_text="The request that the bot failed to answer.")
    reply = serializers.CharField(help_text="What the bot replied.")
    stderr = serializers.CharField(help_text="The end of the bot's log.")


class ChecklistSerializer(serializers.Serializer[Any]):
    ok = serializers.BooleanField()
    steps = StepSerializer(many=True)
    failure = FailureSerializer(allow_null=True)
    seconds_per_game = serializers.FloatField()
    seconds_to_start = serializers.FloatField(required=False)


class CheckSerializer(serializers.ModelSerializer[Check]):
    rules = RulesField()
    clock = ClockField()
    limits = LimitsSerializerField()
    admits = serializers.BooleanField(
        source="is_initial",
        required=False,
        help_text="Whether this is the check that decides if the version goes live.",
    )
    checklist = ChecklistSerializer(allow_null=True)

    class Meta:
        model = Check
        fields = ["id", "rules", "clock", "limits", "admits", "state", "checklist"]


class VersionSummarySerializer(serializers.ModelSerializer[Version]):
    """One version of a bot."""

    bot = serializers.CharField(source="bot.name", read_only=True)
    live = serializers.SerializerMethodField()
    notes = serializers.SerializerMethodField(
        help_text="It is null unless you may read the source code."
    )
    url = serializers.SerializerMethodField()
    stored_bytes = serializers.IntegerField(
        read_only=True, help_text="What its source code and build count against the storage limit."
    )

    class Meta:
        model = Version
        read_only_fields = [
            "number",
            "state",
            "language",
            "digest",
            "size",
            "created_at",
            "files_deleted_at",
        ]
        fields = ["bot", *read_only_fields, "live", "notes", "url", "stored_bytes"]

    def get_live(self, version: Version) -> bool:
        return version.pk == version.bot.live_version_id

    def get_notes(self, version: Version) -> str | None:
        return version.notes if self.context["is_owner"] or version.bot.published else None

    def get_url(self, version: Version) -> str:
        return _build_url(self, "api:version", version.bot.name, version.number)


class VersionSerializer(VersionSummarySerializer):
    """One version of a bot, with the results of its build and its check."""

    page = serializers.SerializerMethodField(help_text="The URL of the bot's page.")
    queue_position = serializers.SerializerMethodField(
        help_text="1 means next, 0 means running, and null means not in the queue."
    )
    obstacle = serializers.SerializerMethodField(
        help_text="Why its build or check cannot run. It is empty if nothing blocks them."
    )
    build_log = serializers.SerializerMethodField(help_text=OWNERS_ONLY)
    checklist = serializers.SerializerMethodField(help_text=OWNERS_ONLY)
    entry = serializers.SerializerMethodField(
        help_text=f"The file that starts the bot. It is empty if unknown. {OWNERS_ONLY}"
    )
    upload_notes = serializers.SerializerMethodField(
        help_text=f"Sentences on the files that were left out or renamed. {OWNERS_ONLY}"
    )
    pins = serializers.SerializerMethodField(
        help_text=f"The Python packages that it has, such as numpy==2.2.1. {OWNERS_ONLY}"
    )

    class Meta(VersionSummarySerializer.Meta):
        fields = [
            *VersionSummarySerializer.Meta.fields,
            *["page", "queue_position", "obstacle", "build_log", "checklist"],
            *["entry", "upload_notes", "pins"],
        ]

    def to_representation(self, instance: Version) -> dict[str, Any]:
        self.queue_status = get_version_queue_status(instance)
        return super().to_representation(instance)

    def get_page(self, version: Version) -> str:
        return _build_url(self, "bots:detail", version.bot.name)

    def get_queue_position(self, version: Version) -> int | None:
        return self.queue_status.position

    def get_obstacle(self, version: Version) -> str:
        return self.queue_status.blocked_reason

    def get_build_log(self, version: Version) -> str | None:
        return version.build_log if self.context["is_owner"] else None

    def get_entry(self, version: Version) -> str | None:
        return version.entry if self.context["is_owner"] else None

    def get_upload_notes(self, version: Version) -> list[str] | None:
        return version.upload_notes if self.context["is_owner"] else None

    def get_pins(self, version: Version) -> list[str] | None:
        return version.pins if self.context["is_owner"] else None

    @extend_schema_field(ChecklistSerializer(allow_null=True))
    def get_checklist(self, version: Version) -> object:
        check = version.checks.filter(is_initial=True).first() if self.context["is_owner"] else None
        return check.report if check else None


class NotesSerializer(serializers.Serializer[None]):
    notes = serializers.CharField(max_length=MAX_TEXT_LENGTH, allow_blank=True, required=False)


class UploadSerializer(NotesSerializer):
    file = serializers.FileField(
        allow_empty_file=True, help_text="A source file, a .zip file or a .tar.gz file."
    )
    name = serializers.CharField(
        max_length=MAX_NAME_LENGTH,
        allow_blank=True,
        default="",
        help_text="The bot's name. By default, the bot is named after the file.",
    )
    rule_set = serializers.ChoiceField(
        RULE_SET_CHOICES,
        required=False,
        help_text="The rule set of the ladder that a new bot joins.",
    )
    entry = serializers.CharField(
        max_length=MAX_PATH_BYTES,
        allow_blank=True,
        default="",
        help_text="The path of the file that starts the bot. It is remembered for later versions.",
    )


class ArenaLimitsSerializer(serializers.Serializer[Any]):
    default = LimitsSerializerField()
    caps = LimitsSerializerField()
    max_upload_mb = serializers.IntegerField(
        help_text="The largest upload that an open ladder or tournament allows, in MiB."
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
        child=serializers.CharField(),
        help_text="It is empty if no connected worker has the language.",
    )
    starter = serializers.SerializerMethodField(
        help_text="The URL of the starter bot, if there is one."
    )

    def get_starter(self, language: LanguageInfo) -> str | None:
        return _build_url(self, "bots:starter", language.key) if language.has_starter else None
