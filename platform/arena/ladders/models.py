"""Ladders, their entries, and the running totals from which ratings are fitted."""

from collections.abc import Collection
from functools import cached_property

import msgspec
from django.conf import settings
from django.db import models
from django.db.models import Exists, F, OuterRef, Q
from django.urls import reverse
from django.utils import timezone

from arena.bots.models import Bot, Check, MatchSettingsModel, Version, VersionFollower
from arena.games.models import Match, Venue
from matches.house_bots import ANCHOR_BOT, COSTLY_BOT
from matches.summary import Stats
from ranking.rating import MIN_ESTABLISHED_BOARDS, UNPLAYED_RATING, Rating
from spades import Rules

# The `source` of the player that stands for every version of the anchor bot.
ANCHOR_SOURCE = "anchor"
# The ladder on the home page, where the house bots get more play than on the others.
MAIN_RULE_SET = "classic"


class Ladder(MatchSettingsModel):
    """A standing competition under one rule set and clock.

    Whatever changes a ladder's entries or totals first locks its row, with `Ladder.lock`.
    """

    slug = models.SlugField(max_length=60, unique=True)
    name = models.CharField(max_length=100)
    description = models.TextField(max_length=2000, blank=True)
    rule_set = models.CharField(
        max_length=40, blank=True, help_text="On a standard ladder: new bots of this set join it."
    )
    venue = models.OneToOneField(Venue, models.PROTECT, related_name="ladder")
    created_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True, blank=True)

    games = models.BigIntegerField(default=0, help_text="How many count towards the ratings.")
    average = models.JSONField(default=dict, blank=True, help_text="Its bots' totals, added up.")
    changes = models.BigIntegerField(default=0, help_text="Counts what calls for a new fit.")
    fitted_changes = models.BigIntegerField(default=0, help_text="How many the ratings hold.")
    fitted_at = models.DateTimeField(null=True, blank=True)
    fit_seconds = models.FloatField(default=0, help_text="A slow fit is repeated less often.")
    rests_with = models.CharField(
        max_length=40,
        blank=True,
        default="",
        help_text="If no match was worth playing: a fingerprint of what the workers could run.",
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
    def summary(self) -> str:
        """What sets its rules apart from the classic game."""
        sentences, classic = self.rules.describe(), Rules().describe()
        return " ".join([each for each in sentences if each not in classic] or sentences[:2])

    def mark_changed(self) -> None:
        Ladder.objects.filter(pk=self.pk).update(changes=F("changes") + 1, rests_with="")

    def get_or_create_player(self, version: Version) -> "Player":
        return self.players.get_or_create(
            source=get_rating_source(version.bot.name, version.digest)
        )[0]

    def get_or_create_player_ids(self, sources: Collection[str]) -> dict[str, int]:
        """The id of each source's player, which is created if it is new."""
        players = self.players.filter(source__in=sources).values_list("source", "pk")
        found = dict(players)
        if new := [Player(ladder=self, source=each) for each in sources if each not in found]:
            Player.objects.bulk_create(new, ignore_conflicts=True)
            found = dict(players.all())
        return found


def get_rating_source(bot_name: str, digest: str) -> str:
    """What a rating belongs to. The anchor stays the anchor if a release rewords its comments."""
    return ANCHOR_SOURCE if bot_name == ANCHOR_BOT else digest


class Player(models.Model):
    """What is rated: a source, under whatever names and version numbers it was uploaded."""

    ladder = models.ForeignKey(Ladder, models.CASCADE, related_name="players", db_index=False)
    source = models.CharField(max_length=64, help_text="Its digest, or `anchor`.")
    boards_played = models.PositiveIntegerField(default=0, help_text="Fitted yet or not.")
    totals = models.JSONField(default=dict, blank=True, help_text="See `stats`.")

    elo = models.FloatField(default=UNPLAYED_RATING.elo)
    margin = models.FloatField(
        null=True,
        blank=True,
        default=UNPLAYED_RATING.margin,
        help_text="Half the 95% interval. Only players in the standings have one.",
    )
    doubt = models.FloatField(default=UNPLAYED_RATING.doubt, help_text="What matchmaking goes by.")
    boards = models.PositiveIntegerField(default=0, help_text="How many the rating rests on.")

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
    def provisional(self) -> bool:
        return self.boards < MIN_ESTABLISHED_BOARDS and not self.is_anchor

    @property
    def rating(self) -> Rating:
        return Rating(self.elo, self.margin, self.doubt, self.boards)

    @property
    def stats(self) -> Stats:
        return msgspec.convert(self.totals, Stats)


class EntryQuerySet(models.QuerySet["Entry"]):
    def playing(self) -> "EntryQuerySet":
        return self.filter(state=Entry.State.ENTERED, player__isnull=False)

    def of_users(self) -> "EntryQuerySet":
        """People's bots that are playing. A ladder without any is house-only."""
        return self.playing().filter(bot__house=False)

    def on_standby(self) -> "EntryQuerySet":
        """Those that are neither checked nor paired until a person's bot plays on their ladder."""
        users = Entry.objects.of_users().filter(ladder=OuterRef("ladder"))
        costly = self.filter(~Exists(users), bot__name=COSTLY_BOT)
        return costly.exclude(ladder__rule_set=MAIN_RULE_SET)

    def standings(self) -> "EntryQuerySet":
        ranked = self.filter(rank__isnull=False).select_related("bot", "version", "player")
        rating = (f"player__{field}" for field in ("source", *Rating._fields))
        shown = ranked.only("ladder", "rank", "bot__name", "version__number", *rating)
        return shown.order_by("rank", "id")


class Entry(VersionFollower):
    """A bot's place on a ladder. It follows the bot's live version, once that has been checked."""

    class State(models.TextChoices):
        ENTERED = "entered"
        LEFT = "left"
        # Its bot is retired, and it comes back if the bot does.
        RETIRED = "retired"
        # It kept faulting. A new version brings it back, and so does entering again.
        BENCHED = "benched"
        DISQUALIFIED = "disqualified"

    ladder = models.ForeignKey(Ladder, models.CASCADE, related_name="entries", db_index=False)
    bot = models.ForeignKey(Bot, models.PROTECT, related_name="entries")
    state = models.CharField(max_length=12, choices=State, default=State.ENTERED)
    reason = models.TextField(blank=True, help_text="Why it was benched or disqualified.")

    player = models.ForeignKey(
        Player, models.PROTECT, null=True, blank=True, related_name="entries"
    )
    rank = models.PositiveIntegerField(null=True, blank=True, help_text="Set by each fit.")

    awaits_debut = models.BooleanField(default=False, help_text="Its first match is still to make.")
    recent_games = models.PositiveIntegerField(default=0, help_text="Not yet judged for faults.")
    recent_faults = models.PositiveIntegerField(default=0)
    charted_boards = models.PositiveIntegerField(default=0, help_text="At its last snapshot.")

    objects = EntryQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "entries"
        constraints = [models.UniqueConstraint(fields=["ladder", "bot"], name="one_entry_a_bot")]
        indexes = [
            models.Index(fields=["ladder", "rank"], name="standings"),
            models.Index(fields=["ladder"], condition=Q(awaits_debut=True), name="debuts"),
        ]

    def __str__(self) -> str:
        return f"{self.bot} on {self.ladder}"

    def get_absolute_url(self) -> str:
        return reverse("ladders:entry", args=[self.ladder.slug, self.bot.name])

    @property
    def games(self) -> int:
        return self.player.boards * self.ladder.sides if self.player else 0

    @property
    def is_in(self) -> bool:
        return self.state == self.State.ENTERED

    @cached_property
    def on_standby(self) -> bool:
        # Only one bot can be, so the others cost no query.
        costly = self.is_in and self.bot.name == COSTLY_BOT
        return costly and Entry.objects.on_standby().filter(pk=self.pk).exists()

    @property
    def checking(self) -> bool:
        return self.is_in and self.check_state == Check.State.WAITING and not self.on_standby

    @property
    def unsettled(self) -> bool:
        """Whether its page is about to change."""
        provisional = self.is_in and self.player is not None and self.player.provisional
        playing = provisional and not self.refused and not self.on_standby
        return not self.ladder.closed_at and (self.checking or playing)

    @property
    def refused(self) -> bool:
        """The live version failed here. An older one may be playing on."""
        return self.is_in and self.check_state == Check.State.FAILED


class Lineup(models.Model):
    """Every counted board of one set of players, so that a fit never reads a game."""

    ladder = models.ForeignKey(Ladder, models.CASCADE, related_name="lineups", db_index=False)
    players = models.CharField(max_length=100, help_text="Their ids, rising, with spaces between.")
    tally = models.TextField(help_text="A ranking.tally.Tally as JSON.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["ladder", "players"], name="one_tally_a_lineup")
        ]

    def __str__(self) -> str:
        return self.players


class Meeting(models.Model):
    """How one player has fared against another. Each pair has a row either way round."""

    player = models.ForeignKey(Player, models.CASCADE, related_name="meetings", db_index=False)
    opponent = models.ForeignKey(Player, models.CASCADE, related_name="+", db_index=False)
    games = models.IntegerField(default=0)
    half_wins = models.IntegerField(default=0, help_text="Two for finishing above, one for a tie.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["player", "opponent"], name="one_meeting_a_pair")
        ]

    def __str__(self) -> str:
        return f"player {self.player_id} against player {self.opponent_id}"


class Counted(models.Model):
    """Says that a match is in the totals, so that voiding it takes out what was put in."""

    match = models.OneToOneField(Match, models.PROTECT, primary_key=True, related_name="counted")

    def __str__(self) -> str:
        return f"match {self.match_id}"


class Snapshot(models.Model):
    """An entry's rating at one time, for its chart."""

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="snapshots")
    version = models.ForeignKey(Version, models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    elo = models.FloatField()
    margin = models.FloatField()
    games = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"{self.elo:.0f} after {self.games} games"


class Act(models.Model):
    """Something that an operator did to a ladder. The record is public."""

    ladder = models.ForeignKey(Ladder, models.CASCADE, related_name="acts")
    operator = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    what = models.CharField(max_length=200)
    reason = models.TextField(max_length=1000, blank=True)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.what
