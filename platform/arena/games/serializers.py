"""The API's serializers. Their class names are the names of released OpenAPI components."""

from functools import cached_property

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.reverse import reverse

from arena.bots.limit_fields import LimitsSerializerField
from arena.common.api.serializers import ClockField, RulesField
from arena.games import access, lifecycle
from arena.games.models import Game, Match, Participant
from arena.jobs import queue
from spades.game import RoundResult
from spades.state import NIL


def _build_integer_list(source: str, help_text: str) -> serializers.ListField:
    return serializers.ListField(
        child=serializers.IntegerField(), source=source, help_text=help_text
    )


class MatchURLField(serializers.URLField):
    """A URL below that of a list of matches. It calls `reverse` only once for a whole page."""

    def __init__(self, list_name: str, suffix: str = "") -> None:
        super().__init__(source="pk", read_only=True)
        self.list_name = list_name
        self.suffix = suffix

    @cached_property
    def list_url(self) -> str:
        return reverse(self.list_name, request=self.context["request"])

    def to_representation(self, value: object) -> str:
        return f"{self.list_url}{value}/{self.suffix}"


class ParticipantSerializer(serializers.ModelSerializer[Participant]):
    bot = serializers.CharField(source="bot.name")
    version = serializers.IntegerField(source="version.number")

    class Meta:
        model = Participant
        fields = ["bot", "version", "rank", "wins", "faults", "points"]


class MatchSerializer(serializers.ModelSerializer[Match]):
    url = MatchURLField("api:matches")
    page = MatchURLField("games:list")
    games = MatchURLField("api:matches", "games/")
    venue = serializers.CharField(
        allow_null=True, help_text="The name of its ladder or tournament."
    )
    bots = ParticipantSerializer(source="participants", many=True)
    rules = RulesField()
    clock = ClockField()
    limits = LimitsSerializerField()
    seed = serializers.CharField(
        source="public_seed", allow_null=True, help_text="It is null until the match is over."
    )

    class Meta:
        model = Match
        fields = [
            *("id", "url", "page", "games", "kind", "venue", "venue_id"),
            *("label", "state", "reason"),
            *("bots", "rules", "clock", "limits", "boards", "boards_done", "seed_hash", "seed"),
            *("replays_expired", "created_at", "finished_at"),
        ]


class MatchDetailSerializer(MatchSerializer):
    queue_position = serializers.SerializerMethodField(
        help_text="An estimate. 1 means next, 0 means running, and null means not in the queue."
    )

    class Meta(MatchSerializer.Meta):
        fields = [*MatchSerializer.Meta.fields, "queue_position"]

    def get_queue_position(self, match: Match) -> int | None:
        return None if match.is_over else queue.get_position(lifecycle.get_jobs(match))


class GameFaultSerializer(serializers.Serializer[None]):
    bot = serializers.IntegerField()
    kind = serializers.CharField()


class DealSerializer(serializers.Serializer[RoundResult]):
    """What each seat bid and took in one deal."""

    bids = serializers.ListField(
        child=serializers.IntegerField(allow_null=True),
        help_text="By seat. In team bidding, it is null for a seat whose partner bid for it.",
    )
    tricks = serializers.ListField(child=serializers.IntegerField(), help_text="By seat.")
    nils = serializers.ListField(
        child=serializers.IntegerField(), help_text="The seats that bid nil, blind or not."
    )
    blind = serializers.ListField(
        child=serializers.IntegerField(), help_text="The seats that bid blind nil."
    )

    def to_representation(self, instance: RoundResult) -> dict[str, object]:
        # A page has thousands of these numbers, which are too many to pass through the fields.
        nils = [seat for seat, bid in enumerate(instance.bids) if bid == NIL]
        return instance._asdict() | {"nils": nils}


class GameSerializer(serializers.ModelSerializer[Game]):
    """A game's result. It refers to each bot by its index in the match's `bots`."""

    seating = _build_integer_list("summary.seating", "The bot at each seat.")
    scores = _build_integer_list("summary.scores", "The final score of each bot.")
    ranks = _build_integer_list("summary.ranks", "The rank of each bot. 1 is the winner.")
    reason = serializers.CharField(
        source="summary.reason", help_text="Why the game ended, as in the replay's result."
    )
    rounds = serializers.IntegerField(
        source="summary.rounds", help_text="The number of completed rounds."
    )
    deal_points = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()),
        source="summary.deal_points",
        help_text="The points of each bot in each round. Each bag costs its share of the penalty.",
    )
    deals = serializers.SerializerMethodField(
        help_text="The bids and tricks of each round. They are kept after the replay expires. "
        "It is null until the match is over, and for a game played before the arena kept them."
    )
    faults = serializers.SerializerMethodField()
    page = serializers.SerializerMethodField()
    replay = serializers.SerializerMethodField(
        help_text="The URL of the replay. It is null until the match is over, and after it expires."
    )

    class Meta:
        model = Game
        fields = [
            *("board", "table", "seating", "scores", "ranks", "reason", "rounds", "deal_points"),
            *("deals", "faults", "page", "replay"),
        ]

    @extend_schema_field(DealSerializer(many=True, allow_null=True))
    def get_deals(self, game: Game) -> list[dict[str, object]] | None:
        # Bids say something about the cards, which are secret until the match is over.
        deals = game.deals if game.match.is_over else None
        return None if deals is None else list(map(DealSerializer().to_representation, deals))

    @extend_schema_field(GameFaultSerializer(many=True))
    def get_faults(self, game: Game) -> list[dict[str, object]]:
        return [{"bot": bot, "kind": kind} for bot, kind in game.summary.faults]

    def get_page(self, game: Game) -> str:
        return self._build_url("games:game", game)

    def get_replay(self, game: Game) -> str | None:
        return None if access.get_replay_error(game) else self._build_url("api:game-replay", game)

    def _build_url(self, name: str, game: Game) -> str:
        args = [game.match_id, game.board, game.table]
        return reverse(name, args, request=self.context["request"])
