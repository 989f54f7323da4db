"""A ladder's results and replays, streamed so that their size does not matter."""

import csv
import io
import logging
import tarfile
import zlib
from collections.abc import Iterable, Iterator, Sequence

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from arena.common.csv_export import csv_response
from arena.games.models import FILE_READ_ERRORS
from arena.ladders.models import Ladder
from arena.ladders.ratings import match_results
from matches import replay
from ranking.results import ANCHOR_LABEL, csv_header

log = logging.getLogger(__name__)


def results_csv(ladder: Ladder, after: int) -> StreamingHttpResponse:
    rows = (
        row for result in match_results.iter_counted_matches(ladder, after) for row in _rows(result)
    )
    return csv_response(f"{ladder.slug}-results.csv", csv_header(ladder.sides), rows)


def replay_archive(ladder: Ladder, after: int) -> StreamingHttpResponse:
    name = f"{ladder.slug}-replays.tar.gz"
    return StreamingHttpResponse(
        _gzipped(_tar(_files(ladder, after))),
        content_type="application/gzip",
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )


def _rows(result: match_results.Result) -> Iterator[list[object]]:
    match = result.match
    finished = match.finished_at.isoformat(timespec="seconds") if match.finished_at else ""
    for game in result.games:
        summary = game.summary
        row: list[object] = [match.pk, game.board, game.table, finished, match.seed]
        row += [summary.rounds, summary.reason]
        faults = dict(reversed(summary.faults))
        for position, side in enumerate(result.sides):
            row += [side.bot, side.version, ANCHOR_LABEL if side.anchor else side.player]
            row += [summary.ranks[position], summary.scores[position], faults.get(position, "")]
        yield row


def _files(ladder: Ladder, after: int) -> Iterator[tuple[str, float, bytes]]:
    """A folder for each match, with its results, which outlive its replays."""
    columns = csv_header(ladder.sides)
    for result in match_results.iter_counted_matches(ladder, after):
        folder = f"{ladder.slug}/match-{result.match.pk}"
        when = (result.match.finished_at or result.match.created_at).timestamp()
        yield f"{folder}/results.csv", when, _csv([columns, *_rows(result)])
        for game in result.games:
            if not game.replay_file:
                continue
            try:
                public = replay.encode(replay.redacted(game.read_replay()))
            except FileNotFoundError:
                continue  # It expired during the download.
            except FILE_READ_ERRORS as error:
                log.warning("A replay of %s is left out of a download: %s", result.match, error)
                continue
            yield f"{folder}/board-{game.board}-table-{game.table}.json", when, public


def _csv(rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def _tar(files: Iterable[tuple[str, float, bytes]]) -> Iterator[bytes]:
    """TarFile would keep a record of every member in memory."""
    for name, when, content in files:
        member = tarfile.TarInfo(name)
        member.size, member.mtime = len(content), int(when)
        yield member.tobuf() + content + bytes(-len(content) % tarfile.BLOCKSIZE)
    yield bytes(2 * tarfile.BLOCKSIZE)


def _gzipped(parts: Iterable[bytes]) -> Iterator[bytes]:
    packer = zlib.compressobj(level=3, wbits=16 + zlib.MAX_WBITS)
    yield from filter(None, map(packer.compress, parts))
    yield packer.flush()
