"""A ladder's results.csv, which has a row for each game and is enough to recompute the ratings."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from operator import add

from ranking.points_tally import BoardPoints, PointsTally
from ranking.tally import Tally

GAME_COLUMNS = ("match", "board", "table", "finished_at", "seed", "rounds", "reason")
SIDE_COLUMNS = ("bot", "version", "player", "rank", "score", "fault")
# In the `player` columns, this stands for the player that is fixed at 1500.
ANCHOR_LABEL = "anchor"
ANCHOR_ID = 0
# Any number of this many digits fits the 64-bit integers of the Elo fit.
_MAX_DIGITS = 18
# Most boards have no fault, and share this one set.
_NOBODY = frozenset[int]()


class ResultsError(ValueError):
    """The rows are not valid results of a ladder. The message says why."""


def csv_header(sides: int) -> list[str]:
    return [*GAME_COLUMNS, *(f"{name}_{side}" for side in range(sides) for name in SIDE_COLUMNS)]


def points_header(sides: int) -> list[str]:
    """Return the columns that follow those of `csv_header`. Release 0.1 did not have them."""
    return ["shared_deals", "fault_points", *(f"points_{side}" for side in range(sides))]


@dataclass
class LadderResults:
    """Collects rows in any order. A repeated row, as from overlapping downloads, counts once."""

    sides: int = 0
    # The bot names and version numbers under which each player has played, such as ("mybot", 2).
    names: dict[int, set[tuple[str, int]]] = field(default_factory=dict)
    _lineups: dict[int, tuple[int, ...]] = field(default_factory=dict)
    _ranks: dict[tuple[int, int], list[tuple[int, ...] | None]] = field(default_factory=dict)
    # There are few ways to rank a table, so a million games share a handful of tuples.
    _outcomes: dict[tuple[int, ...], tuple[int, ...]] = field(default_factory=dict)
    # What a board with a fault counts as under the ladder's rules.
    fault_points: int = 0
    # By match and board: the sum of the tables that have points, and a bit for each such table.
    _points: dict[tuple[int, int], tuple[BoardPoints, int]] = field(default_factory=dict)

    def read(self, rows: Iterable[Sequence[str]]) -> None:
        """Add the rows of one CSV file, beginning with its header."""
        lines = ((number, row) for number, row in enumerate(rows, 1) if any(map(str.strip, row)))
        columns = [name.strip().lower() for name in next(lines, (0, ()))[1]]
        sides = next(side for side in count() if f"player_{side}" not in columns)
        if "tricks_0" in columns and not sides:
            raise ResultsError("It has a ladder's bids and tricks, but ratings need results.csv.")
        if not 2 <= sides <= 4:
            raise ResultsError("Its first line does not name the columns of a ladder's results.")
        if self.sides not in (0, sides):
            raise ResultsError("It has results from more than one ladder.")
        self.sides = sides
        for number, row in lines:
            try:
                if len(row) < len(columns):
                    raise ResultsError("it has too few columns")
                self._add_row(dict(zip(columns, map(str.strip, row), strict=False)))
            except KeyError as error:
                raise ResultsError(f"The column {error} is missing.") from None
            except ResultsError as error:
                raise ResultsError(f"Line {number} cannot be used: {error}.") from None

    def tallies(self) -> Iterator[Tally]:
        for (match, board), tables in self._ranks.items():
            ranks = [table for table in tables if table is not None]
            if len(ranks) < self.sides:
                raise ResultsError(
                    f"Board {board} of match {match} is missing the game of one table."
                )
            yield Tally.of_board(self._lineups[match], ranks)

    @property
    def has_points(self) -> bool:
        """Whether every game has its points. Those in a download from release 0.1 do not."""
        complete = sum(seen.bit_count() == self.sides for _, seen in self._points.values())
        return complete == len(self._ranks)

    def points_tallies(self) -> Iterator[PointsTally]:
        boards_by_match = defaultdict(list)
        for (match, _), (points, _) in self._points.items():
            boards_by_match[match].append(points)
        for match, boards in boards_by_match.items():
            yield PointsTally.from_boards(self._lineups[match], boards)

    def _add_row(self, row: Mapping[str, str]) -> None:
        match, board, table = (_read_number(row, name) for name in ("match", "board", "table"))
        sides = range(self.sides)
        lineup = tuple(
            ANCHOR_ID
            if row[f"player_{side}"] == ANCHOR_LABEL
            else _read_number(row, f"player_{side}")
            for side in sides
        )
        ranks = tuple(_read_number(row, f"rank_{side}") for side in sides)
        if table >= self.sides:
            raise ResultsError(f"there is no table {table}")
        tables = self._ranks.setdefault((match, board), [None] * self.sides)
        if self._lineups.setdefault(match, lineup) != lineup or tables[table] not in (None, ranks):
            raise ResultsError(f"it contradicts an earlier line about match {match}")
        tables[table] = self._outcomes.setdefault(ranks, ranks)
        for side, player in enumerate(lineup):
            name = row[f"bot_{side}"], _read_number(row, f"version_{side}")
            self.names.setdefault(player, set()).add(name)
        if "shared_deals" in row:
            self._add_points(row, match, board, table)

    def _add_points(self, row: Mapping[str, str], match: int, board: int, table: int) -> None:
        sides = range(self.sides)
        deals = _read_number(row, "shared_deals")
        totals = [_read_number(row, f"points_{side}", signed=True) for side in sides]
        self.fault_points = _read_number(row, "fault_points", signed=True)
        empty = BoardPoints(deals, [0] * self.sides, _NOBODY)
        earlier, seen = self._points.get((match, board), (empty, 0))
        if earlier.deals != deals:
            raise ResultsError(f"it contradicts an earlier line about match {match}")
        if not seen & 1 << table:
            faulted = earlier.faulted.union(side for side in sides if row[f"fault_{side}"])
            points = BoardPoints(deals, tuple(map(add, earlier.totals, totals)), faulted or _NOBODY)
            self._points[match, board] = points, seen | 1 << table


def _read_number(row: Mapping[str, str], column: str, signed: bool = False) -> int:
    # Where the minus sign is the convention, a spreadsheet may save one in place of a hyphen.
    text = row[column].replace("\N{MINUS SIGN}", "-")
    digits = text.removeprefix("-") if signed else text
    if not (digits.isascii() and digits.isdigit() and len(digits) <= _MAX_DIGITS):
        raise ResultsError(f"its {column} is {text[:20]!r}, which is not a whole number")
    return int(text)


# Names from release 0.1, kept for programs that use them.
Results = LadderResults
header = csv_header
