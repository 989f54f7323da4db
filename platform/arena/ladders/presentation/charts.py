"""Computes the coordinates for the rating charts, as percentages of their width and height."""

import math
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from arena.ladders.models import RatingSnapshot
from ranking.scale import ANCHOR_ELO

# An axis does not stretch to fit an interval with a larger margin, which would squeeze the others.
MAX_AXIS_MARGIN = 250
# Version labels that are closer than this percentage of the chart's width would overlap.
MIN_LABEL_DISTANCE = 9
# An axis extends beyond its ratings by this share of their range, and by at least this much Elo.
PADDING_SHARE = 0.08
MIN_PADDING = 20


class Axis(NamedTuple):
    low: float
    high: float

    @classmethod
    def for_ratings(cls, ratings: Iterable[tuple[float, float]]) -> "Axis":
        """Return an axis that fits the (Elo, margin) pairs. Imprecise ones may lie outside it."""
        ratings = list(ratings) or [(ANCHOR_ELO, 0.0)]
        precise = [(elo, margin) for elo, margin in ratings if margin <= MAX_AXIS_MARGIN]
        included = precise if len(precise) >= 2 else ratings
        low = min(elo - margin for elo, margin in included)
        high = max(elo + margin for elo, margin in included)
        padding = max((high - low) * PADDING_SHARE, MIN_PADDING)
        return cls(low - padding, high + padding)

    def position(self, value: float) -> float:
        """Return the value's position from 0 to 100. A value outside the axis goes at its end."""
        return round(100 * min(max((value - self.low) / (self.high - self.low), 0), 1), 2)

    def ticks(self) -> list[tuple[int, float]]:
        """Return about five round values, each with its position. None is close to either end."""
        min_step = (self.high - self.low) / 5.5
        power = 10 ** math.floor(math.log10(min_step))
        step = next(size * power for size in (1, 2, 5, 10) if size * power >= min_step)
        values = range(math.ceil(self.low / step) * step, math.ceil(self.high), step)
        return [(value, self.position(value)) for value in values if 5 < self.position(value) < 95]


class VersionSegment(NamedTuple):
    """The part of the chart for one version. `line` and `band` are the points of SVG shapes."""

    first: RatingSnapshot
    start: float
    line: str
    band: str
    has_label: bool


class Timeline(NamedTuple):
    segments: list[VersionSegment]
    ticks: list[tuple[int, float]]
    first: RatingSnapshot
    last: RatingSnapshot


def build_timeline(snapshots: Sequence[RatingSnapshot]) -> Timeline | None:
    """Return the chart of an entry's Elo over time, or None if there are no snapshots.

    The snapshots are evenly spaced, because a rating moves for minutes and then stays for weeks.
    """
    if not snapshots:
        return None
    # A margin of 0 keeps each version's final rating on the chart, however imprecise it is.
    final_ratings = {snapshot.version_id: (snapshot.elo, 0.0) for snapshot in snapshots}
    ratings = [(snapshot.elo, snapshot.margin) for snapshot in snapshots]
    axis = Axis.for_ratings([*ratings, *final_ratings.values()])
    step = 100 / len(snapshots)
    segments, last_label_x = [], -math.inf
    for _, group in groupby(enumerate(snapshots), lambda pair: pair[1].version_id):
        points = [(index * step, snapshot) for index, snapshot in group]
        (start, first), (end, last) = points[0], points[-1]
        points.append((end + step, last))
        line = " ".join(_format_svg_points(axis, points, 0))
        band = " ".join(
            _format_svg_points(axis, points, +1) + _format_svg_points(axis, points, -1)[::-1]
        )
        if has_label := start - last_label_x >= MIN_LABEL_DISTANCE:
            last_label_x = start
        segments.append(VersionSegment(first, round(start, 2), line, band, has_label))
    ticks = [(value, round(100 - position, 2)) for value, position in axis.ticks()]
    return Timeline(segments, ticks, snapshots[0], snapshots[-1])


def _format_svg_points(
    axis: Axis, points: list[tuple[float, RatingSnapshot]], sign: int
) -> list[str]:
    """Return "x,y" for each Elo (sign 0), or for the top (+1) or bottom (-1) of its interval."""
    return [
        f"{x:.2f},{100 - axis.position(snapshot.elo + sign * snapshot.margin):.2f}"
        for x, snapshot in points
    ]
