"""The table of how each bot played, which `spar match` and `spar duel` print."""

from collections.abc import Iterable, Sequence

from rich.table import Table
from rich.text import Text

from matches.local import GameReport
from matches.summary import Stats
from spar.output import escape, make_table
from viewer.formatting import use_minus_sign

_ROW_LABELS = (
    "Games won",
    "Faults",
    "Points per round",
    "Contracts made",
    "Tricks bid / taken",
    "Bags per round",
    "Nils made",
    "Time per decision",
)


def add_stats(totals: Sequence[Stats], games: Sequence[GameReport]) -> list[Stats]:
    """Return each bot's totals with these games added."""
    return [
        sum((game.summary.stats[bot] for game in games), total) for bot, total in enumerate(totals)
    ]


def make_stats_table(
    names: Sequence[str], totals: Sequence[Stats], result_rows: Iterable[Sequence[str]] = ()
) -> Table:
    """Return a table with a column for each bot. `result_rows` go below the games won."""
    table = make_table("", *(f">{escape(name)}" for name in names))
    wins, *others = zip(_ROW_LABELS, *map(_format_stats, totals), strict=True)
    for label, *cells in (wins, *result_rows, *others):
        is_red = label == "Faults" and any(stats.faults for stats in totals)
        table.add_row(label, *map(Text, cells), style="red" if is_red else None)
    return table


def _format_stats(stats: Stats) -> list[str]:
    rounds = stats.rounds
    return [
        f"{stats.wins:,}",
        "\n".join(f"{count:,} {kind}" for kind, count in stats.faults.items()) or "0",
        use_minus_sign(f"{stats.points / rounds:z.1f}") if rounds else "-",
        f"{stats.contracts_made / stats.contracts:.0%}" if stats.contracts else "-",
        f"{stats.bid / rounds:.1f} / {stats.tricks / rounds:.1f}" if rounds else "-",
        f"{stats.bags / rounds:.2f}" if rounds else "-",
        f"{stats.nils_made:,} of {stats.nils:,}" if stats.nils else "-",
        _format_mean_time(stats) if stats.decisions else "-",
    ]


def _format_mean_time(stats: Stats) -> str:
    mean = stats.ms / stats.decisions
    return f"{mean:.0f} ms" if mean >= 1 else "under 1 ms"
