"""Draws the course of a search."""

import math
from pathlib import Path
from statistics import median

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from matches.params import Param
from spar.tuning.outcome import TuningOutcome

COLUMNS = 4
# The parameters that moved furthest are drawn, up to this many.
MAX_PANELS = 24
BLUE, GREY, ORANGE = "#1f5fa8", "#8a8f98", "#c2570c"


def save_plot(outcome: TuningOutcome, path: Path) -> None:
    params = _choose_params(outcome)
    columns = min(len(params), COLUMNS)
    rows = math.ceil(len(params) / columns)
    figure = Figure(figsize=(11, 3.6 + 2.1 * rows), layout="constrained")
    figure.suptitle(outcome.headline, fontweight="bold")
    grid = figure.add_gridspec(1 + rows, columns, height_ratios=[1.6, *[1] * rows])
    top = grid[0, :].subgridspec(1, 2, width_ratios=[5, 1])
    _draw_scores(figure.add_subplot(top[0]), outcome)
    _draw_gain(figure.add_subplot(top[1]), outcome)
    for index, param in enumerate(params):
        _draw_param(figure.add_subplot(grid[1 + index // columns, index % columns]), param, outcome)
    handles, labels = figure.axes[-1].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=3, frameon=False)
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def _choose_params(outcome: TuningOutcome) -> list[Param]:
    def measure_move(param: Param) -> float:
        assert param.range
        move = float(outcome.generations[-1].estimate[param.name]) - float(param.default)
        return abs(move) / (param.range[1] - param.range[0])

    furthest = sorted(outcome.searched, key=measure_move)[-MAX_PANELS:]
    return [param for param in outcome.searched if param in furthest]


def _draw_scores(axes: Axes, outcome: TuningOutcome) -> None:
    scores = [generation.scores for generation in outcome.generations]
    _draw_candidates(axes, scores)
    axes.plot(range(1, len(scores) + 1), [*map(median, scores)], color="black", label="Median")
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.legend(frameon=False, loc="best")
    opponents = ", ".join(outcome.opponents)[:60] or "the defaults"
    axes.set_title(f"The search, against {opponents}", parse_math=False)
    axes.set_ylabel("Points per deal")


def _draw_gain(axes: Axes, outcome: TuningOutcome) -> None:
    if gain := outcome.gain:
        axes.errorbar(0, gain.value, gain.high - gain.value, fmt="o", color=BLUE, capsize=5)
    axes.axhline(0, color=ORANGE, linestyle="--")
    axes.set(title="Gain on fresh deals", xlabel="95% interval", xticks=[])


def _draw_param(axes: Axes, param: Param, outcome: TuningOutcome) -> None:
    assert param.range
    generations, (low, high) = outcome.generations, param.range
    _draw_candidates(axes, [[float(c[param.name]) for c in g.candidates] for g in generations])
    estimates = [param.default, *(generation.estimate[param.name] for generation in generations)]
    axes.plot([*map(float, estimates)], color=BLUE, linewidth=2, label="Best estimate")
    axes.axhline(float(param.default), color=ORANGE, linestyle="--", label="Default")
    margin = (high - low) / 20
    axes.set_ylim(low - margin, high + margin)
    axes.set_title(param.name, fontsize=10)
    if isinstance(param.default, bool):
        axes.set_yticks([0, 1], ["false", "true"])
    elif isinstance(param.default, int):
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))


def _draw_candidates(axes: Axes, values: list[list[float]]) -> None:
    numbers = [number for number, each in enumerate(values, 1) for _ in each]
    flat = [value for each in values for value in each]
    axes.scatter(numbers, flat, s=9, color=GREY, alpha=0.5, linewidths=0, label="Candidate")
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.set_xlabel("Generation")
