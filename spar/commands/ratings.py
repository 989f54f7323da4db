"""`spar ratings`: a ladder's published ratings, worked out again from its download."""

import csv
import io
import itertools
import tarfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated, Any

import typer

from spar import options, output
from spar.errors import Failure

if TYPE_CHECKING:
    from ranking.results import LadderResults

LONGEST_LINE = 10_000
Files = Annotated[
    list[Path],
    typer.Argument(metavar="FILE...", help="A ladder's results (.csv) or its replays (.tar.gz)."),
]


def run(files: Files, as_json: options.Json = False) -> None:
    """Recompute a ladder's ratings from its download."""
    from ranking.results import LadderResults, ResultsError

    results = LadderResults()
    try:
        for file in files:
            for rows in _tables(file):
                results.read(rows)
        ratings = _ratings(results)
    except ResultsError as error:
        raise Failure(f"{file}: {error} Download it again from the ladder's page.") from None
    except (csv.Error, tarfile.TarError, zlib.error, EOFError) as error:
        raise Failure(f"{file} is damaged or cut short ({error}). Download it again.") from None

    if as_json:
        output.print_json({"ratings": ratings})
    elif not ratings:
        print("This ladder has no results yet.")
    else:
        _print(ratings)


def _tables(file: Path) -> Iterator[Iterator[list[str]]]:
    """The file's own rows, or those of each results.csv in an archive."""
    from ranking.results import ResultsError

    with file.open("rb") as stream:
        start = stream.peek(512)
        if not start.startswith(b"\x1f\x8b") and start[257:262] != b"ustar":
            yield _rows(stream, start)
            return
        found = False
        with tarfile.open(fileobj=stream, mode="r:*") as archive:
            while member := archive.next():
                # Otherwise the archive remembers every one of a million members.
                vars(archive)["members"].clear()
                wanted = member.isfile() and Path(member.name).name == "results.csv"
                if wanted and (table := archive.extractfile(member)):
                    found = True
                    yield _rows(table)
        if not found and archive.offset:
            raise ResultsError("It holds no results.csv.")


def _rows(stream: IO[bytes], start: bytes = b"") -> Iterator[list[str]]:
    """Also as a spreadsheet saves them again: in UTF-16, or with semicolons or tabs."""
    encoding = "utf-16" if start.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    text = io.TextIOWrapper(stream, encoding, errors="replace", newline="")
    lines = itertools.dropwhile(
        lambda line: not line.strip() or line.startswith("sep="),
        iter(lambda: text.readline(LONGEST_LINE), ""),
    )
    first = next(lines, "")
    return csv.reader(itertools.chain([first], lines), delimiter=max(",;\t", key=first.count))


def _ratings(results: "LadderResults") -> list[dict[str, Any]]:
    """A row for each version that has played, best first."""
    from ranking.elo import fit
    from ranking.rating import MIN_ESTABLISHED_BOARDS, rank_players
    from ranking.results import ANCHOR_ID
    from ranking.tally import merge_tallies

    rows: list[dict[str, Any]] = []
    fitted = fit(merge_tallies(results.tallies()), ANCHOR_ID)
    ratings = {player: exact.rounded() for player, exact in fitted.items()}
    for player in rank_players(ratings, ANCHOR_ID):
        rating = ratings[player]
        rows += (
            {
                "bot": bot,
                "version": version,
                "elo": rating.elo,
                "elo_low": rating.low,
                "elo_high": rating.high,
                "games": rating.boards * results.sides,
                "provisional": rating.boards < MIN_ESTABLISHED_BOARDS and player != ANCHOR_ID,
            }
            for bot, version in sorted(results.names.get(player, ()))
        )
    return rows


def _print(ratings: list[dict[str, Any]]) -> None:
    table = output.table("Bot", ">Version", ">Elo", ">95% interval", ">Games", "")
    for row in ratings:
        table.add_row(
            output.plain(row["bot"]),
            str(row["version"]),
            f"{row['elo']:.0f}",
            f"{row['elo_low']:.0f} to {row['elo_high']:.0f}",
            f"{row['games']:,}",
            "provisional" if row["provisional"] else "",
        )
    output.console().print(table)
