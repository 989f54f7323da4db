"""What stands behind an entry's rating: its history, its opponents and its style of play."""

from collections.abc import Callable
from typing import NamedTuple

import msgspec

from arena.bots.models import Version
from arena.ladders.models import Entry, Player, Snapshot, get_rating_source
from matches.faults import FAULT_PHRASES
from matches.house_bots import ANCHOR_BOT
from matches.summary import Stats
from ranking.scale import win_chance

MOST_SNAPSHOTS, MOST_VERSIONS, MOST_OPPONENTS = 300, 20, 25


class VersionRating(NamedTuple):
    version: Version
    player: Player
    games: int


class Opponent(NamedTuple):
    bot: str
    version: int
    elo: float
    games: int
    # The share of games in which the entry finished above it, a tie as half, and the share that
    # their ratings foretell.
    won: float
    expected: float


class Trait(NamedTuple):
    name: str
    bot: float | None
    average: float | None
    is_share: bool


def history(entry: Entry) -> list[Snapshot]:
    """Oldest first, and ending with the present rating."""
    newest = entry.snapshots.select_related("version").defer("version__build_log").order_by("-pk")
    snapshots = list(newest[:MOST_SNAPSHOTS])[::-1]
    player = entry.player
    if snapshots and player and player.boards and player.margin is not None:
        now = Snapshot(
            version=entry.version,
            at=entry.ladder.fitted_at or snapshots[-1].at,
            elo=player.elo,
            margin=player.margin,
            games=entry.games,
        )
        if (now.elo, now.games) != (snapshots[-1].elo, snapshots[-1].games):
            snapshots.append(now)
    return snapshots


def versions(entry: Entry) -> list[VersionRating]:
    """The bot's latest versions that are rated here, newest first."""
    fielded = entry.bot.versions.filter(pk__in=entry.snapshots.values("version"))
    latest = list(fielded.defer("build_log").order_by("-number")[:MOST_VERSIONS])
    sources = {version: get_rating_source(entry.bot.name, version.digest) for version in latest}
    rated = entry.ladder.players.filter(source__in=sources.values(), boards__gt=0)
    players = {player.source: player for player in rated}
    return [
        VersionRating(version, players[source], players[source].boards * entry.ladder.sides)
        for version, source in sources.items()
        if source in players
    ]


def opponents(entry: Entry) -> list[Opponent]:
    """Those that the playing version has met most, strongest first."""
    player = entry.player
    if player is None:
        return []
    met = player.meetings.filter(games__gt=0).select_related("opponent").defer("opponent__totals")
    meetings = list(met.order_by("-games", "pk")[:MOST_OPPONENTS])
    names = _names(entry, [meeting.opponent for meeting in meetings])
    rows = [
        Opponent(
            *names[meeting.opponent.source],
            meeting.opponent.elo,
            meeting.games,
            meeting.half_wins / 2 / meeting.games,
            win_chance(player.elo - meeting.opponent.elo),
        )
        for meeting in meetings
        if meeting.opponent.source in names
    ]
    return sorted(rows, key=lambda row: -row.elo)


def get_style_stats(entry: Entry) -> list[Trait]:
    """How the playing version plays, beside the ladder's average."""
    if entry.player is None or not (own := entry.player.stats).games:
        return []
    average = msgspec.convert(entry.ladder.average, Stats)

    def trait(name: str, parts: Callable[[Stats], tuple[int, int]], share: bool = False) -> Trait:
        mine, theirs = (
            part / whole if whole else None for part, whole in map(parts, [own, average])
        )
        return Trait(name, mine, theirs, share)

    def faults(kind: str) -> Trait:
        return trait(
            f"Games in which it {FAULT_PHRASES[kind]}",
            lambda s: (s.faults.get(kind, 0), s.games),
            True,
        )

    return [
        trait("Games won", lambda s: (s.wins, s.games), share=True),
        trait("Contracts made", lambda s: (s.contracts_made, s.contracts), share=True),
        trait("Tricks bid a round", lambda s: (s.bid, s.rounds)),
        trait("Tricks taken a round", lambda s: (s.tricks, s.rounds)),
        trait("Bags a round", lambda s: (s.bags, s.rounds)),
        trait("Nils tried a round", lambda s: (s.nils, s.rounds)),
        trait("Nils made", lambda s: (s.nils_made, s.nils), share=True),
        trait("Milliseconds a decision", lambda s: (s.ms, s.decisions)),
        trait("Games with a fault", lambda s: (sum(s.faults.values()), s.games), share=True),
        *(faults(kind) for kind in FAULT_PHRASES if kind in own.faults),
    ]


def _names(entry: Entry, players: list[Player]) -> dict[str, tuple[str, int]]:
    """For each source, the bot and version that first brought it to this ladder."""
    sources = [player.source for player in players]
    entered = Version.objects.filter(bot__entries__ladder=entry.ladder).order_by("-pk")
    anchors = entered.filter(bot__name=ANCHOR_BOT)
    return {
        get_rating_source(name, digest): (name, number)
        for found in (entered.filter(digest__in=sources), anchors.reverse())
        for name, number, digest in found.values_list("bot__name", "number", "digest")
    }
