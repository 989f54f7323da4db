"""Splits a score into the points from bids, sets, nils and bags, and names what decided it."""

from typing import NamedTuple

from msgspec.structs import replace

from matches.summary import Stats
from matches.wording import pluralise
from spades import scoring


class Side(NamedTuple):
    name: str
    stats: Stats


class Nils(NamedTuple):
    """A number of nils that all had the same result."""

    total: int
    blind: int

    @property
    def points(self) -> int:
        ordinary = self.total - self.blind
        return ordinary * scoring.NIL_POINTS + self.blind * scoring.BLIND_NIL_POINTS

    def __str__(self) -> str:
        counts = {"nil": self.total - self.blind, "blind nil": self.blind}
        parts = [pluralise(count, kind) for kind, count in counts.items() if count]
        return " and ".join(parts) or "none"


def describe_advantages(
    winner_name: str, winner_stats: Stats, loser_name: str, loser_stats: Stats
) -> list[str]:
    """Describe the winner's largest advantage, and the next if it is worth over half as much."""
    winner = Side(winner_name, _estimate_missing_counts(winner_stats))
    loser = Side(loser_name, _estimate_missing_counts(loser_stats))
    winner_points, loser_points = split_points(winner.stats), split_points(loser.stats)
    gains = {cause: points - loser_points[cause] for cause, points in winner_points.items()}
    causes = sorted(gains, key=gains.__getitem__, reverse=True)[:2]
    threshold = max(0, gains[causes[0]] / 2)
    return [_DESCRIBERS[cause](winner, loser) for cause in causes if gains[cause] > threshold]


def split_points(stats: Stats) -> dict[str, int]:
    """Return the points from each cause. They add up to the score.

    Every bid is credited as if it were made. So a set costs twice its bid: that credit, and the
    points that the rules take away.
    """
    return {
        "bids": stats.bid * scoring.POINTS_PER_TRICK,
        "sets": -2 * stats.bid_set * scoring.POINTS_PER_TRICK,
        "nils": _count_made_nils(stats).points - _count_failed_nils(stats).points,
        "bags": stats.bags * scoring.POINTS_PER_BAG - stats.bag_penalties * scoring.BAG_PENALTY,
    }


def _estimate_missing_counts(stats: Stats) -> Stats:
    """Fill in what a match from release 0.1 did not store. No sentence quotes these estimates."""
    if sum(split_points(stats).values()) == stats.points:
        return stats
    return replace(
        stats,
        bid_set=stats.bid * _count_sets(stats) // max(1, stats.contracts),
        bag_penalties=stats.bags // scoring.BAG_LIMIT,
    )


def _count_sets(stats: Stats) -> int:
    return stats.contracts - stats.contracts_made


def _count_made_nils(stats: Stats) -> Nils:
    return Nils(stats.nils_made, stats.blind_nils_made)


def _count_failed_nils(stats: Stats) -> Nils:
    return Nils(stats.nils - stats.nils_made, stats.blind_nils - stats.blind_nils_made)


def _describe_bids(winner: Side, loser: Side) -> str:
    return (
        f"{winner.name} bid {pluralise(winner.stats.bid, 'trick')} in all, "
        f"and {loser.name} bid {loser.stats.bid:,}."
    )


def _describe_sets(winner: Side, loser: Side) -> str:
    winner_sets, loser_sets = _count_sets(winner.stats), _count_sets(loser.stats)
    if loser_sets <= winner_sets:
        return f"{loser.name} was set on higher bids than {winner.name}."
    return (
        f"{loser.name} was {_format_sets(loser_sets)}, "
        f"and {winner.name} was {_format_sets(winner_sets)}."
    )


def _format_sets(count: int) -> str:
    return {0: "never set", 1: "set once", 2: "set twice"}.get(count, f"set {count:,} times")


def _describe_nils(winner: Side, loser: Side) -> str:
    """Compare the made nils or the failed nils, whichever differ by more points."""
    winner_made, loser_made = _count_made_nils(winner.stats), _count_made_nils(loser.stats)
    winner_failed, loser_failed = _count_failed_nils(winner.stats), _count_failed_nils(loser.stats)
    if winner_made.points - loser_made.points >= loser_failed.points - winner_failed.points:
        return f"{winner.name} made {winner_made}, and {loser.name} made {loser_made}."
    return f"{loser.name} failed {loser_failed}, and {winner.name} failed {winner_failed}."


def _describe_bags(winner: Side, loser: Side) -> str:
    if loser.stats.bags > winner.stats.bags:
        return (
            f"{loser.name} took {loser.stats.bags:,} bags, "
            f"and {winner.name} took {winner.stats.bags:,}."
        )
    if loser.stats.bag_penalties > winner.stats.bag_penalties:
        return f"{loser.name} had more bag penalties than {winner.name}."
    return f"{winner.name} scored more points for bags than {loser.name}."


_DESCRIBERS = {
    "bids": _describe_bids,
    "sets": _describe_sets,
    "nils": _describe_nils,
    "bags": _describe_bags,
}
