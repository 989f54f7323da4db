"""`spar ratings`: recomputes a ladder's published ratings from its download."""

import csv
import io
import itertools
import sys
import tarfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated, Any

import typer

from spar import options, output
from spar.errors import CommandError
from spar.rating_output import RATING_HEADINGS, format_rating

if TYPE_CHECKING:
    from ranking.points_fit import PointsRating
    from ranking.rating import Rating
    from ranking.results import LadderResults
    from ranking.tally import Tally

MAX_LINE_LENGTH = 10_000
# With more players than this, the fit takes over ten seconds without SciPy.
MAX_QUICK_PLAYERS = 500
NO_POINTS_NOTE = (
    "Points per deal are left out, because some of these results were downloaded from an arena "
    "that did not publish them yet. Download them again to get the points."
)
Files = Annotated[
    list[Path],
    typer.Argument(metavar="FILE...", help="A ladder's results (.csv) or its replays (.tar.gz)."),
]


def run(files: Files, as_json: options.Json = False) -> None:
    """Recompute a ladder's ratings from its download.

    Anyone can use this to check the ratings that an arena publishes. The downloads are on the
    ladder's page.
    """
    from ranking.results import LadderResults, ResultsError

    results = LadderResults()
    try:
        for file in files:
            for rows in _read_csv_files(file):
                results.read(rows)
        ratings = _fit_ratings(results)
    except ResultsError as error:
        raise CommandError(f"{file}: {error} Download it again from the ladder's page.") from None
    except (csv.Error, tarfile.TarError, zlib.error, EOFError) as error:
        raise CommandError(
            f"{file} is damaged or incomplete ({error}). Download it again."
        ) from None

    if not results.has_points:
        print(NO_POINTS_NOTE, file=sys.stderr)
    if as_json:
        output.print_json({"ratings": ratings})
    elif not ratings:
        print("This ladder has no results yet.")
    else:
        _print_ratings(ratings)


def _read_csv_files(file: Path) -> Iterator[Iterator[list[str]]]:
    """Yield the rows of the file itself, or of each results.csv in an archive."""
    from ranking.results import ResultsError

    with file.open("rb") as stream:
        start = stream.peek(512)
        # These are the magic numbers of gzip and tar.
        if not start.startswith(b"\x1f\x8b") and start[257:262] != b"ustar":
            yield _read_rows(stream, start)
            return
        found = False
        with tarfile.open(fileobj=stream, mode="r:*") as archive:
            while member := archive.next():
                # Otherwise the archive remembers every one of a million members.
                vars(archive)["members"].clear()
                is_results = member.isfile() and Path(member.name).name == "results.csv"
                if is_results and (table := archive.extractfile(member)):
                    found = True
                    yield _read_rows(table)
        if not found and archive.offset:
            raise ResultsError("It contains no results.csv.")


def _read_rows(stream: IO[bytes], start: bytes = b"") -> Iterator[list[str]]:
    """Parse CSV, including what spreadsheets save: UTF-16, semicolons or tabs."""
    encoding = "utf-16" if start.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    text = io.TextIOWrapper(stream, encoding, errors="replace", newline="")
    lines = itertools.dropwhile(
        lambda line: not line.strip() or line.startswith("sep="),
        iter(lambda: text.readline(MAX_LINE_LENGTH), ""),
    )
    first = next(lines, "")
    return csv.reader(itertools.chain([first], lines), delimiter=max(",;\t", key=first.count))


def _choose_fit(players: int) -> Callable[[list["Tally"], int], dict[int, "Rating"]]:
    try:
        from ranking.elo import fit
    except ImportError:
        from ranking import plain_elo

        if players > MAX_QUICK_PLAYERS:
            hint = "To get the same result in seconds, run: pip install scipy"
            print(f"Rating {players:,} versions may take minutes. {hint}", file=sys.stderr)
        return plain_elo.fit
    return fit


def _fit_points(results: "LadderResults") -> dict[int, "PointsRating"]:
    from ranking.points_fit import fit_points
    from ranking.results import ANCHOR_ID
    from ranking.tally import merge_tallies

    if not results.has_points:
        return {}
    tallies = merge_tallies(results.points_tallies())
    try:
        from ranking.algebra import Laplacian
    except ImportError:
        return fit_points(tallies, ANCHOR_ID, results.fault_points)
    return fit_points(tallies, ANCHOR_ID, results.fault_points, make_solver=Laplacian)


def _fit_ratings(results: "LadderResults") -> list[dict[str, Any]]:
    """Return a row for each version that has played, best first."""
    from ranking.rating import MIN_ESTABLISHED_BOARDS, rank_players
    from ranking.results import ANCHOR_ID
    from ranking.tally import merge_tallies

    rows: list[dict[str, Any]] = []
    fitted = _choose_fit(len(results.names))(merge_tallies(results.tallies()), ANCHOR_ID)
    ratings = {player: exact.rounded() for player, exact in fitted.items()}
    points_by_player = _fit_points(results)
    for player in rank_players(ratings, ANCHOR_ID):
        rating, points = ratings[player], points_by_player.get(player)
        rows += (
            {
                "bot": bot,
                "version": version,
                "elo": rating.elo,
                "elo_low": rating.low,
                "elo_high": rating.high,
                "points": points and points.value,
                "points_low": points and points.low,
                "points_high": points and points.high,
                "games": rating.boards * results.sides,
                "provisional": rating.boards < MIN_ESTABLISHED_BOARDS and player != ANCHOR_ID,
            }
            for bot, version in sorted(results.names.get(player, ()))
        )
    return rows


def _print_ratings(ratings: list[dict[str, Any]]) -> None:
    table = output.make_table("Bot", ">Version", *RATING_HEADINGS, "")
    for row in ratings:
        note = "provisional" if row["provisional"] else ""
        table.add_row(output.escape(row["bot"]), str(row["version"]), *format_rating(row), note)
    output.make_console().print(table)
