"""Matches and games as the API gives them."""

from functools import cached_property

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.reverse import reverse

from arena.common.api.serializers import ClockField, RulesField
from arena.games import access, lifecycle
from arena.games.models import Game, Match, Participant
from arena.jobs import queue


def _numbers(source: str, help_text: str) -> serializers.ListField:
    return serializers.ListField(
        child=serializers.IntegerField(), source=source, help_text=help_text
    )


class MatchAddress(serializers.URLField):
    """An address below a list's. The list's is found once for a whole page of matches."""

    def __init__(self, list_name: str, ending: str = "") -> None:
        super().__init__(source="pk", read_only=True)
        self.list_name = list_name
        self.ending = ending

    @cached_property
    def start(self) -> str:
        return reverse(self.list_name, request=self.context["request"])

    def to_representation(self, value: object) -> str:
        return f"{self.start}{value}/{self.ending}"


class ParticipantSerializer(serializers.ModelSerializer[Participant]):
    bot = serializers.CharField(source="bot.name")
    version = serializers.IntegerField(source="version.number")

    class Meta:
        model = Participant
        fields = ["bot", "version", "rank", "wins", "faults", "points"]


class MatchSerializer(serializers.ModelSerializer[Match]):
    url = MatchAddress("api:matches")
    page = MatchAddress("games:list")
    games = MatchAddress("api:matches", "games/")
    venue = serializers.CharField(allow_null=True, help_text="Its ladder's or tournament's name.")
    bots = ParticipantSerializer(source="participants", many=True)
    rules = RulesField()
    clock = ClockField()
    seed = serializers.CharField(
        source="public_seed", allow_null=True, help_text="Null until the match is over."
    )

    class Meta:
        model = Match
        fields = [
            *(
                "id",
                "url",
                "page",
                "games",
                "kind",
                "venue",
                "venue_id",
                "label",
                "state",
                "reason",
            ),
            *("bots", "rules", "clock", "boards", "boards_done", "seed_hash", "seed"),
            *("replays_expired", "created_at", "finished_at"),
        ]


class MatchDetailSerializer(MatchSerializer):
    queue_position = serializers.SerializerMethodField(
        help_text="1 is next, 0 is being played, and null is not in line."
    )

    class Meta(MatchSerializer.Meta):
        fields = [*MatchSerializer.Meta.fields, "queue_position"]

    def get_queue_position(self, match: Match) -> int | None:
        return None if match.is_over else queue.get_position(lifecycle.get_jobs(match))


class GameFaultSerializer(serializers.Serializer[None]):
    bot = serializers.IntegerField()
    kind = serializers.CharField()


class GameSerializer(serializers.ModelSerializer[Game]):
    """A bot is given by its place in the match's `bots`."""

    seating = _numbers("summary.seating", "The bot at each seat.")
    scores = _numbers("summary.scores", "For each bot.")
    ranks = _numbers("summary.ranks", "For each bot.")
    reason = serializers.CharField(source="summary.reason", help_text="As in the replay's result.")
    rounds = serializers.IntegerField(source="summary.rounds", help_text="That were played out.")
    deal_points = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()),
        source="summary.deal_points",
        help_text="For each round and bot, with each bag charged its share of a penalty.",
    )
    faults = serializers.SerializerMethodField()
    page = serializers.SerializerMethodField()
    replay = serializers.SerializerMethodField(
        help_text="Null until the match is over, and once the replay has expired."
    )

    class Meta:
        model = Game
        fields = [
            *("board", "table", "seating", "scores", "ranks", "reason", "rounds", "deal_points"),
            *("faults", "page", "replay"),
        ]

    @extend_schema_field(GameFaultSerializer(many=True))
    def get_faults(self, game: Game) -> list[dict[str, object]]:
        return [{"bot": bot, "kind": kind} for bot, kind in game.summary.faults]

    def get_page(self, game: Game) -> str:
        return self._address("games:game", game)

    def get_replay(self, game: Game) -> str | None:
        return None if access.get_replay_error(game) else self._address("api:game-replay", game)

    def _address(self, name: str, game: Game) -> str:
        where = [game.match_id, game.board, game.table]
        return reverse(name, where, request=self.context["request"])
