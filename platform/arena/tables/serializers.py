"""What the API of tables takes, and the schema of what it returns."""

from dataclasses import replace
from typing import Any

from rest_framework import serializers

from arena.common.api.serializers import RulesField
from arena.tables.models import MAX_GUEST_NAME_LENGTH, Table
from spades import Rules, RulesError

MAX_NUMBER = 2**31 - 1


def _make_number_field(help_text: str, **options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(
        min_value=0, max_value=MAX_NUMBER, help_text=help_text, **options
    )


def _make_name_field() -> serializers.CharField:
    return serializers.CharField(
        max_length=MAX_GUEST_NAME_LENGTH, allow_blank=True, default="", help_text="A guest's name."
    )


class DealSerializer(serializers.Serializer[Any]):
    """A round of a finished game. The game is a table's `id`, or a `match`, `board` and `table`."""

    id = serializers.CharField(max_length=40, required=False)
    match = _make_number_field("The match's id.", required=False)
    board = _make_number_field("The game's board.", default=1)
    table = _make_number_field("The game's table.", default=0)
    round = _make_number_field("Counted from 1.", default=1)
    seat = _make_number_field("The seat whose cards you get. By default 0.", required=False)
    index = _make_number_field(
        "Start at this action of the round, counted from 0, in the seat that made it.",
        required=False,
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("id" in attrs) == ("match" in attrs):
            raise serializers.ValidationError("Give either a table's `id` or a `match`.")
        if "seat" in attrs and "index" in attrs:
            raise serializers.ValidationError(
                "Leave out `seat`: with `index` you get the seat that is due."
            )
        return attrs


class NewTableSerializer(serializers.Serializer[Any]):
    rules = RulesField(required=False)
    target = serializers.IntegerField(required=False, help_text="Replaces the rules' target.")
    seats = serializers.ListField(
        child=serializers.CharField(max_length=60),
        max_length=10,
        required=False,
        help_text='For each seat "me", "open", a bot\'s name, or NAME#NUMBER for your own version.',
    )
    name = _make_name_field()
    deal = DealSerializer(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "deal" in attrs and attrs.keys() & {"rules", "target", "seats"}:
            raise serializers.ValidationError(
                "A deal has the rules and seats of its game. Leave out rules, target and seats."
            )
        rules = attrs.get("rules", Rules())
        try:
            return attrs | {"rules": replace(rules, target=attrs.get("target", rules.target))}
        except RulesError as error:
            raise serializers.ValidationError({"target": str(error)}) from None


class JoinSerializer(serializers.Serializer[Any]):
    seat = _make_number_field("By default, the first open seat.", default=None, allow_null=True)
    name = _make_name_field()


class ReplySerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(help_text="The id of the request.")
    action = serializers.JSONField(help_text="One of the request's `legal` actions.")


class PollSerializer(serializers.Serializer[Any]):
    version = _make_number_field("The version that you have.", required=False)
    since = _make_number_field("The position that you have. It adds `frames`.", required=False)


class BotTablesSerializer(serializers.Serializer[Any]):
    allowed = serializers.BooleanField(help_text="Whether anyone may seat the bot at a table.")


class TableSummarySerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    url = serializers.CharField(help_text="The path of its page, which is also the invitation.")
    state = serializers.ChoiceField(Table.State.choices)
    version = serializers.IntegerField(help_text="Every change raises it.")
    position = serializers.IntegerField(help_text="The number of moves so far.")
    rules = RulesField()
    seat = serializers.IntegerField(allow_null=True, help_text="Yours. Null for a spectator.")
    seats = serializers.ListField(child=serializers.DictField())
    created_at = serializers.DateTimeField()


class TableSerializer(TableSummarySerializer):
    """A table as you may see it. The manual's page on live tables explains every key."""

    poll_ms = serializers.IntegerField(allow_null=True, help_text="When to ask again.")
    rules_text = serializers.ListField(child=serializers.CharField())
    sides = serializers.ListField(child=serializers.ListField(child=serializers.IntegerField()))
    places = serializers.ListField(child=serializers.CharField())
    is_host = serializers.BooleanField()
    can_join = serializers.BooleanField()
    can_hint = serializers.BooleanField()
    request = serializers.DictField(allow_null=True, help_text="As a bot gets it, on your turn.")
    illegal = serializers.DictField(child=serializers.CharField())
    hint = serializers.DictField(allow_null=True)
    timer = serializers.DictField(allow_null=True)
    worker_problem = serializers.CharField(allow_blank=True)
    view = serializers.DictField(allow_null=True)
    frames = serializers.ListField(child=serializers.DictField())
    sheet = serializers.ListField(child=serializers.DictField())
    result = serializers.DictField(allow_null=True)
    next_table = serializers.CharField(allow_null=True)
    deal = serializers.DictField(allow_null=True)
    comparison = serializers.DictField(allow_null=True)
