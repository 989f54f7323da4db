"""Where the marks of the rating charts go, in per cent of their width and height."""

import math
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from arena.ladders.models import Snapshot

# A wider interval says little, and would squeeze everyone else's if the axis had to hold it.
TELLING_MARGIN = 250


class Axis(NamedTuple):
    low: float
    high: float

    @classmethod
    def around(cls, ratings: Iterable[tuple[float, float]]) -> "Axis":
        """For pairs of an Elo and its margin. Vague ones may fall outside."""
        ratings = list(ratings) or [(1500.0, 0.0)]
        telling = [(elo, margin) for elo, margin in ratings if margin <= TELLING_MARGIN]
        if len(telling) < 2:
            telling = ratings
        low = min(elo - margin for elo, margin in telling)
        high = max(elo + margin for elo, margin in telling)
        room = max((high - low) * 0.08, 20)
        return cls(low - room, high + room)

    def at(self, elo: float) -> float:
        return round(100 * min(max((elo - self.low) / (self.high - self.low), 0), 1), 2)

    def ticks(self) -> list[tuple[int, float]]:
        """A few round ratings, each with its place."""
        rough = (self.high - self.low) / 5.5
        power = 10 ** math.floor(math.log10(rough))
        step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough)
        values = range(math.ceil(self.low / step) * step, math.ceil(self.high), step)
        return [(value, self.at(value)) for value in values if 5 < self.at(value) < 95]


class Stretch(NamedTuple):
    """One version's time on the ladder. `line` and `band` are the points of SVG shapes."""

    first: Snapshot
    start: float
    line: str
    band: str
    labelled: bool


class Timeline(NamedTuple):
    stretches: list[Stretch]
    ticks: list[tuple[int, float]]
    first: Snapshot
    last: Snapshot


def timeline(snapshots: Sequence[Snapshot]) -> Timeline | None:
    """Snapshots are evenly spaced: ratings move within minutes, and then lie still for weeks."""
    if not snapshots:
        return None
    # Where each version ended up is always in view, however vague.
    ends = {snapshot.version_id: (snapshot.elo, 0.0) for snapshot in snapshots}
    axis = Axis.around([*((each.elo, each.margin) for each in snapshots), *ends.values()])
    width = 100 / len(snapshots)
    stretches, last_label = [], -math.inf
    for _, group in groupby(enumerate(snapshots), lambda pair: pair[1].version_id):
        run = [(index * width, snapshot) for index, snapshot in group]
        start, first = run[0]
        run.append((run[-1][0] + width, run[-1][1]))
        band = _points(axis, run, +1) + _points(axis, run, -1)[::-1]
        if labelled := start - last_label >= 9:
            last_label = start
        line = " ".join(_points(axis, run, 0))
        stretches.append(Stretch(first, round(start, 2), line, " ".join(band), labelled))
    ticks = [(value, round(100 - place, 2)) for value, place in axis.ticks()]
    return Timeline(stretches, ticks, snapshots[0], snapshots[-1])


def _points(axis: Axis, run: list[tuple[float, Snapshot]], margins: int) -> list[str]:
    return [f"{x:.2f},{100 - axis.at(each.elo + margins * each.margin):.2f}" for x, each in run]
