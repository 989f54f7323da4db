"""The statistics on an entry's page: its rating history, opponents and playing style."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import msgspec

from arena.bots.models import Version
from arena.ladders.models import Entry, Lineup, RatedPlayer, RatingSnapshot, get_rating_source
from matches.faults import FAULT_PHRASES
from matches.house_bots import ANCHOR_BOT
from matches.summary import Stats
from ranking.points_tally import UNITS_PER_POINT, PointsTally
from ranking.scale import win_chance

MAX_SNAPSHOTS = 300
MAX_VERSIONS = 20
MAX_OPPONENTS = 25


class VersionRating(NamedTuple):
    entry: Entry
    version: Version
    player: RatedPlayer

    @property
    def games(self) -> int:
        return self.player.boards * self.entry.ladder.sides


class OpponentStats(NamedTuple):
    bot: str
    version: int
    elo: float
    games: int
    # The share of games in which the entry finished above this opponent. A tie counts as half.
    won: float
    # The share that the two ratings predict.
    expected: float
    # The entry's lead in points per deal, on their boards without a fault. Only with two sides.
    points: float | None


class StyleStat(NamedTuple):
    name: str
    value: float | None
    average: float | None
    is_percentage: bool


def get_rating_history(entry: Entry) -> list[RatingSnapshot]:
    """Return the entry's snapshots, oldest first, ending with its current rating."""
    newest = entry.snapshots.select_related("version").defer("version__build_log").order_by("-pk")
    snapshots = list(newest[:MAX_SNAPSHOTS])[::-1]
    player = entry.player
    if snapshots and player and player.boards and player.margin is not None:
        current = RatingSnapshot(
            version=entry.version,
            at=entry.ladder.fitted_at or snapshots[-1].at,
            elo=player.elo,
            margin=player.margin,
            games=entry.games,
        )
        if (current.elo, current.games) != (snapshots[-1].elo, snapshots[-1].games):
            snapshots.append(current)
    return snapshots


def get_version_ratings(
    entries: Sequence[Entry], version: Version | None = None
) -> list[VersionRating]:
    """Return the ratings of one bot's latest rated versions, or of one version, on these entries.

    They are in the order of the entries, and then newest first.
    """
    snapshots = RatingSnapshot.objects.filter(entry__in=entries)
    if version:
        snapshots = snapshots.filter(version=version)
    played = set(snapshots.values_list("entry", "version").distinct())
    versions = Version.objects.filter(pk__in=snapshots.values("version")).defer("build_log")
    latest = versions.order_by("-number")[:MAX_VERSIONS]
    sources = {each: get_rating_source(entries[0].bot.name, each.digest) for each in latest}
    rated = RatedPlayer.objects.filter(
        ladder__in=[entry.ladder_id for entry in entries], source__in=sources.values(), boards__gt=0
    )
    players = {(player.ladder_id, player.source): player for player in rated}
    return [
        VersionRating(entry, each, player)
        for entry in entries
        for each, source in sources.items()
        if (entry.pk, each.pk) in played and (player := players.get((entry.ladder_id, source)))
    ]


def get_opponent_stats(entry: Entry) -> list[OpponentStats]:
    """Return the current version's results against its most frequent opponents, strongest first."""
    player = entry.player
    if player is None:
        return []
    played = player.head_to_heads.filter(games__gt=0).order_by("-games", "pk")
    results = list(played.select_related("opponent").defer("opponent__totals")[:MAX_OPPONENTS])
    names = _get_player_names(entry, [result.opponent for result in results])
    leads = _get_leads(player, [result.opponent_id for result in results])
    rows = [
        OpponentStats(
            *names[result.opponent.source],
            elo=result.opponent.elo,
            games=result.games,
            won=result.half_wins / 2 / result.games,
            expected=win_chance(player.elo - result.opponent.elo),
            points=leads.get(result.opponent_id),
        )
        for result in results
        if result.opponent.source in names
    ]
    return sorted(rows, key=lambda row: -row.elo)


def get_style_stats(entry: Entry) -> list[StyleStat]:
    """Return statistics on how the current version plays, each with the ladder's average."""
    if entry.player is None or not (bot_stats := entry.player.stats).games:
        return []
    ladder_stats = msgspec.convert(entry.ladder.average, Stats)

    def ratio(name: str, get_fraction: Callable[[Stats], tuple[int, int]]) -> StyleStat:
        value, average = (
            numerator / denominator if denominator else None
            for numerator, denominator in map(get_fraction, [bot_stats, ladder_stats])
        )
        return StyleStat(name, value, average, is_percentage=False)

    def percentage(name: str, get_fraction: Callable[[Stats], tuple[int, int]]) -> StyleStat:
        return ratio(name, get_fraction)._replace(is_percentage=True)

    def fault_rate(kind: str) -> StyleStat:
        name = f"Games in which it {FAULT_PHRASES[kind]}"
        return percentage(name, lambda s: (s.faults.get(kind, 0), s.games))

    return [
        percentage("Games won", lambda s: (s.wins, s.games)),
        percentage("Contracts made", lambda s: (s.contracts_made, s.contracts)),
        ratio("Tricks bid per round", lambda s: (s.bid, s.rounds)),
        ratio("Tricks won per round", lambda s: (s.tricks, s.rounds)),
        ratio("Bags per round", lambda s: (s.bags, s.rounds)),
        ratio("Nil bids per round", lambda s: (s.nils, s.rounds)),
        percentage("Nil bids made", lambda s: (s.nils_made, s.nils)),
        ratio("Milliseconds per decision", lambda s: (s.ms, s.decisions)),
        percentage("Games with a fault", lambda s: (sum(s.faults.values()), s.games)),
        *(fault_rate(kind) for kind in FAULT_PHRASES if kind in bot_stats.faults),
    ]


def _get_leads(player: RatedPlayer, opponent_ids: list[int]) -> dict[int, float]:
    """Return the player's lead in points per deal over each opponent that it has played alone."""
    ids = {" ".join(map(str, sorted([player.pk, other]))): other for other in opponent_ids}
    lineups = Lineup.objects.filter(ladder=player.ladder_id, players__in=ids)
    leads = {}
    for key, stored in lineups.values_list("players", "points_tally"):
        tally = msgspec.json.decode(stored, type=PointsTally)
        if tally.boards:
            total = tally.leads[tally.players.index(player.pk)]
            leads[ids[key]] = round(total / tally.boards / UNITS_PER_POINT, 1)
    return leads


def _get_player_names(entry: Entry, players: list[RatedPlayer]) -> dict[str, tuple[str, int]]:
    """Return a bot name and version number for each player, by its source.

    Several versions can share a source. The oldest is used, but the anchor gets its newest version.
    """
    sources = [player.source for player in players]
    newest_first = Version.objects.filter(bot__entries__ladder=entry.ladder).order_by("-pk")
    anchor_versions = newest_first.filter(bot__name=ANCHOR_BOT).reverse()
    return {
        get_rating_source(name, digest): (name, number)
        for versions in (newest_first.filter(digest__in=sources), anchor_versions)
        for name, number, digest in versions.values_list("bot__name", "number", "digest")
    }
