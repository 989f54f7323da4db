"""Ladders, their entries, and the running totals from which ratings are fitted."""

from collections.abc import Collection
from functools import cached_property

import msgspec
from django.conf import settings
from django.db import models
from django.db.models import Exists, F, OuterRef, Q
from django.urls import reverse
from django.utils import timezone

from arena.accounts.notices import send_notice
from arena.bots.models import Bot, Check, MatchSettingsModel, Version, VersionFollower
from arena.games.models import Match, Venue
from matches.house_bots import ANCHOR_BOT, COSTLY_BOTS
from matches.summary import Stats
from ranking.points_fit import PointsRating
from ranking.rating import MIN_ESTABLISHED_BOARDS, UNPLAYED_RATING, Rating
from spades import Rules

# The `source` of the player that stands for every version of the anchor bot.
ANCHOR_SOURCE = "anchor"
# The rule set of the ladder on the home page, where the house bots play more than on the others.
MAIN_RULE_SET = "classic"
# The columns of RatedPlayer that store a Rating, in the order of its fields.
RATING_COLUMNS = ("elo", "margin", "standard_error", "boards")
# The same for a PointsRating.
POINTS_COLUMNS = ("points", "points_margin")


class Ladder(MatchSettingsModel):
    """A continuous competition that rates bots under one set of rules, clock and limits.

    Code that changes a ladder's entries or totals must first lock its row with `Ladder.lock`.
    """

    slug = models.SlugField(max_length=60, unique=True)
    name = models.CharField(max_length=100)
    description = models.TextField(max_length=2000, blank=True)
    rule_set = models.CharField(
        max_length=40,
        blank=True,
        help_text="New bots with this rule set join automatically. It is empty on a custom ladder.",
    )
    venue = models.OneToOneField(Venue, models.PROTECT, related_name="ladder")
    created_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True, blank=True)

    games = models.BigIntegerField(
        default=0, help_text="The number of games that count towards the ratings."
    )
    average = models.JSONField(
        default=dict, blank=True, help_text="The sum of the bots' statistics, for showing averages."
    )
    changes = models.BigIntegerField(
        default=0, help_text="A counter that rises whenever the ratings need to be refitted."
    )
    fitted_changes = models.BigIntegerField(
        default=0, help_text="The value of that counter when the last fit started."
    )
    fitted_at = models.DateTimeField(null=True, blank=True)
    fit_seconds = models.FloatField(
        default=0, help_text="How long the last fit took. A slow fit is repeated less often."
    )
    idle_fingerprint = models.CharField(
        max_length=40,
        blank=True,
        default="",
        help_text="If the ladder needed no more matches: a hash of what the workers could run.",
    )

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("ladders:detail", args=[self.slug])

    @classmethod
    def lock(cls, pk: int) -> "Ladder":
        return cls.objects.select_for_update(no_key=True).get(pk=pk)

    @property
    def sides(self) -> int:
        return len(self.rules.sides)

    @property
    def established_games(self) -> int:
        """The number of games after which a rating is no longer provisional."""
        return MIN_ESTABLISHED_BOARDS * self.sides

    @property
    def summary(self) -> str:
        """A description of how the ladder's rules differ from the classic game."""
        sentences, classic = self.rules.describe(), Rules().describe()
        differences = [sentence for sentence in sentences if sentence not in classic]
        return " ".join(differences or sentences[:2])

    def mark_changed(self) -> None:
        """Make the scheduler refit the ratings and look for new matches."""
        Ladder.objects.filter(pk=self.pk).update(changes=F("changes") + 1, idle_fingerprint="")

    def get_or_create_player_ids(self, sources: Collection[str]) -> dict[str, int]:
        """Return the id of each source's player, and create the players that do not exist yet."""
        players = self.players.filter(source__in=sources).values_list("source", "pk")
        ids = dict(players)
        if missing := [source for source in sources if source not in ids]:
            new_players = [RatedPlayer(ladder=self, source=source) for source in missing]
            RatedPlayer.objects.bulk_create(new_players, ignore_conflicts=True)
            ids = dict(players.all())
        return ids


def get_rating_source(bot_name: str, digest: str) -> str:
    """Return the key that a version is rated under, which is normally the digest of its source.

    All versions of the anchor share one key, so that editing its comments does not move the scale.
    """
    return ANCHOR_SOURCE if bot_name == ANCHOR_BOT else digest


class RatedPlayer(models.Model):
    """The holder of a rating. All versions with the same source code share one, on each ladder."""

    ladder = models.ForeignKey(Ladder, models.CASCADE, related_name="players", db_index=False)
    source = models.CharField(
        max_length=64, help_text="The digest of the source code, or `anchor`."
    )
    boards_played = models.PositiveIntegerField(
        default=0, help_text="All counted boards, including those that are not fitted yet."
    )
    totals = models.JSONField(
        default=dict, blank=True, help_text="Its playing statistics, which `stats` decodes."
    )

    # These four fields have the same names as those of `Rating`.
    elo = models.FloatField(default=UNPLAYED_RATING.elo)
    margin = models.FloatField(
        null=True,
        blank=True,
        default=UNPLAYED_RATING.margin,
        help_text="Half the 95% interval. Only players in the standings have one.",
    )
    standard_error = models.FloatField(
        default=UNPLAYED_RATING.doubt,
        help_text="The standard error against its own opponents, which matchmaking uses.",
    )
    boards = models.PositiveIntegerField(
        default=0, help_text="The number of boards that the rating is based on."
    )

    points = models.FloatField(
        null=True,
        blank=True,
        help_text="Points per deal relative to the anchor, once boards link it to the anchor.",
    )
    points_margin = models.FloatField(
        null=True, blank=True, help_text="Half the 95% interval of `points`."
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["ladder", "source"], name="one_player_a_source")
        ]

    def __str__(self) -> str:
        return f"player {self.pk}"

    @property
    def is_anchor(self) -> bool:
        return self.source == ANCHOR_SOURCE

    @property
    def is_provisional(self) -> bool:
        return self.boards < MIN_ESTABLISHED_BOARDS and not self.is_anchor

    @property
    def rating(self) -> Rating:
        return Rating(self.elo, self.margin, self.standard_error, self.boards)

    @property
    def points_rating(self) -> PointsRating | None:
        return None if self.points is None else PointsRating(self.points, self.points_margin)

    @property
    def stats(self) -> Stats:
        return msgspec.convert(self.totals, Stats)


class LadderEntryQuerySet(models.QuerySet["Entry"]):
    def playing(self) -> "LadderEntryQuerySet":
        """Return the active entries that have a version that passed its check on the ladder."""
        # An entry that comes back after a break may have a version whose files were deleted.
        built = self.exclude(version__package="")
        return built.filter(state=Entry.State.ENTERED, player__isnull=False)

    def user_bots(self) -> "LadderEntryQuerySet":
        """Return the playing entries of users' bots. A ladder without any is called house-only."""
        return self.playing().filter(bot__house=False)

    def on_standby(self) -> "LadderEntryQuerySet":
        """Return the costly bots' entries on house-only ladders, except on the main ladder.

        They are not checked or paired until a user's bot plays on their ladder.
        """
        user_entries = Entry.objects.user_bots().filter(ladder=OuterRef("ladder"))
        costly = self.filter(~Exists(user_entries), bot__name__in=COSTLY_BOTS)
        return costly.exclude(ladder__rule_set=MAIN_RULE_SET)

    def standings(self) -> "LadderEntryQuerySet":
        """Return the ranked entries, best first, with only the fields that the standings show."""
        ranked = self.filter(rank__isnull=False).select_related("bot", "version", "player")
        rating_fields = (f"player__{name}" for name in ("source", *RATING_COLUMNS, *POINTS_COLUMNS))
        ranked = ranked.only("ladder", "rank", "bot__name", "version__number", *rating_fields)
        return ranked.order_by("rank", "id")


class Entry(VersionFollower):
    """A bot's place on a ladder. It plays the bot's live version once that has passed here."""

    class State(models.TextChoices):
        ENTERED = "entered"
        LEFT = "left"
        # The bot is retired. The entry becomes active again if the bot comes back.
        RETIRED = "retired"
        # The bot faulted too often. It plays again with a new version, or if it is entered again.
        BENCHED = "benched"
        DISQUALIFIED = "disqualified"

    ladder = models.ForeignKey(Ladder, models.CASCADE, related_name="entries", db_index=False)
    bot = models.ForeignKey(Bot, models.PROTECT, related_name="entries")
    state = models.CharField(max_length=12, choices=State, default=State.ENTERED)
    reason = models.TextField(blank=True, help_text="Why it was benched or disqualified.")

    player = models.ForeignKey(
        RatedPlayer, models.PROTECT, null=True, blank=True, related_name="entries"
    )
    rank = models.PositiveIntegerField(
        null=True, blank=True, help_text="Its place in the standings, which each fit sets."
    )

    needs_placement = models.BooleanField(
        default=False, help_text="Whether its placement match has still to be queued."
    )
    recent_games = models.PositiveIntegerField(
        default=0, help_text="The games played since its fault rate was last reviewed."
    )
    recent_faults = models.PositiveIntegerField(default=0)
    charted_boards = models.PositiveIntegerField(
        default=0, help_text="The number of boards at its latest rating snapshot."
    )

    objects = LadderEntryQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "entries"
        constraints = [models.UniqueConstraint(fields=["ladder", "bot"], name="one_entry_a_bot")]
        indexes = [
            models.Index(fields=["ladder", "rank"], name="standings"),
            models.Index(
                fields=["ladder"], condition=Q(needs_placement=True), name="unplaced_entries"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.bot} on {self.ladder}"

    def get_absolute_url(self) -> str:
        return reverse("ladders:entry", args=[self.ladder.slug, self.bot.name])

    @property
    def games(self) -> int:
        return self.player.boards * self.ladder.sides if self.player else 0

    @property
    def is_active(self) -> bool:
        return self.state == self.State.ENTERED

    @cached_property
    def is_on_standby(self) -> bool:
        # Only a costly bot can be on standby, so the other entries need no query.
        is_costly = self.is_active and self.bot.name in COSTLY_BOTS
        return is_costly and Entry.objects.on_standby().filter(pk=self.pk).exists()

    @property
    def is_being_checked(self) -> bool:
        return self.is_active and self.check_state == Check.State.WAITING and not self.is_on_standby

    @property
    def check_failed(self) -> bool:
        """Whether the live version failed its check here. An older one may still be playing."""
        return self.is_active and self.check_state == Check.State.FAILED

    @property
    def may_change_soon(self) -> bool:
        """Whether pages that show this entry should poll for updates."""
        provisional = self.is_active and self.player is not None and self.player.is_provisional
        being_rated = provisional and not self.check_failed and not self.is_on_standby
        return not self.ladder.closed_at and (self.is_being_checked or being_rated)

    def reset(self, state: "Entry.State", reason: str = "") -> None:
        """Set the state, and clear the rank and the count of recent faults. The caller saves."""
        self.state, self.reason, self.rank = state, reason, None
        self.recent_games = self.recent_faults = 0

    def notify_owners(self, text: str) -> None:
        send_notice(self.bot.owners.all(), text, self.get_absolute_url())


class Lineup(models.Model):
    """The totals of all counted boards between the same players. A fit reads these, not games."""

    ladder = models.ForeignKey(Ladder, models.CASCADE, related_name="lineups", db_index=False)
    players = models.CharField(
        max_length=100, help_text="The players' ids in ascending order, separated by spaces."
    )
    tally = models.TextField(help_text="The totals that the Elo fit needs, as JSON.")
    points_tally = models.TextField(help_text="The same for the fit of points per deal.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["ladder", "players"], name="one_tally_a_lineup")
        ]

    def __str__(self) -> str:
        return self.players


class HeadToHead(models.Model):
    """One player's results against one opponent. Each pair has two rows, one for each player."""

    player = models.ForeignKey(
        RatedPlayer, models.CASCADE, related_name="head_to_heads", db_index=False
    )
    opponent = models.ForeignKey(RatedPlayer, models.CASCADE, related_name="+", db_index=False)
    games = models.IntegerField(default=0)
    half_wins = models.IntegerField(
        default=0, help_text="Two for each game finished above the opponent, and one for each tie."
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["player", "opponent"], name="one_meeting_a_pair")
        ]

    def __str__(self) -> str:
        return f"player {self.player_id} against player {self.opponent_id}"


class CountedMatch(models.Model):
    """Marks a match as included in the totals. A voided match is subtracted only if it has this."""

    match = models.OneToOneField(Match, models.PROTECT, primary_key=True, related_name="counted")

    def __str__(self) -> str:
        return f"match {self.match_id}"


class RatingSnapshot(models.Model):
    """An entry's rating at one moment, which is one point on its chart."""

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="snapshots")
    version = models.ForeignKey(Version, models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    elo = models.FloatField()
    margin = models.FloatField()
    games = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"{self.elo:.0f} after {self.games} games"


class AuditLogEntry(models.Model):
    """An action that an operator took on a ladder. The audit log is public."""

    ladder = models.ForeignKey(Ladder, models.CASCADE, related_name="audit_log")
    operator = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    what = models.CharField(max_length=200)
    reason = models.TextField(max_length=1000, blank=True)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]
        verbose_name_plural = "audit log entries"

    def __str__(self) -> str:
        return self.what
