"""Streams a ladder's results and replays, so that a large download needs little memory."""

import csv
import io
import logging
import tarfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from arena.common.csv_export import csv_response
from arena.games.models import FILE_READ_ERRORS
from arena.ladders.models import Ladder
from arena.ladders.ratings.match_results import RatedMatch, iter_counted_matches
from matches import replay
from ranking.results import ANCHOR_LABEL, csv_header

log = logging.getLogger(__name__)

# Adding 16 to the window size makes zlib write a gzip header and trailer.
GZIP_WBITS = 16 + zlib.MAX_WBITS


class _ArchiveMember(NamedTuple):
    name: str
    mtime: float
    content: bytes


def stream_results_csv(ladder: Ladder, after: int) -> StreamingHttpResponse:
    rows = (row for result in iter_counted_matches(ladder, after) for row in _iter_rows(result))
    return csv_response(f"{ladder.slug}-results.csv", csv_header(ladder.sides), rows)


def stream_replay_archive(ladder: Ladder, after: int) -> StreamingHttpResponse:
    filename = f"{ladder.slug}-replays.tar.gz"
    return StreamingHttpResponse(
        _stream_gzip(_stream_tar(_iter_members(ladder, after))),
        content_type="application/gzip",
        headers={"Content-Disposition": content_disposition_header(True, filename)},
    )


def _iter_rows(result: RatedMatch) -> Iterator[list[object]]:
    match = result.match
    finished_at = match.finished_at.isoformat(timespec="seconds") if match.finished_at else ""
    for game in result.games:
        summary = game.summary
        row: list[object] = [match.pk, game.board, game.table, finished_at, match.seed]
        row += [summary.rounds, summary.reason]
        first_faults = dict(reversed(summary.faults))
        for index, side in enumerate(result.sides):
            player = ANCHOR_LABEL if side.is_anchor else side.player_id
            row += [side.bot_name, side.version_number, player]
            row += [summary.ranks[index], summary.scores[index], first_faults.get(index, "")]
        yield row


def _iter_members(ladder: Ladder, after: int) -> Iterator[_ArchiveMember]:
    """Yield each match's results and replays. The results remain after the replays expire."""
    columns = csv_header(ladder.sides)
    for result in iter_counted_matches(ladder, after):
        directory = f"{ladder.slug}/match-{result.match.pk}"
        mtime = (result.match.finished_at or result.match.created_at).timestamp()
        results_csv = _encode_csv([columns, *_iter_rows(result)])
        yield _ArchiveMember(f"{directory}/results.csv", mtime, results_csv)
        for game in result.games:
            if not game.replay_file:
                continue
            try:
                public_replay = replay.encode(replay.redacted(game.read_replay()))
            except FileNotFoundError:
                continue  # The replay expired during the download.
            except FILE_READ_ERRORS as error:
                log.warning(
                    "Left a damaged replay of %s out of a download: %s", result.match, error
                )
                continue
            name = f"{directory}/board-{game.board}-table-{game.table}.json"
            yield _ArchiveMember(name, mtime, public_replay)


def _encode_csv(rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def _stream_tar(members: Iterable[_ArchiveMember]) -> Iterator[bytes]:
    """Yield a tar archive in chunks. `TarFile` would keep every member's header in memory."""
    for name, mtime, content in members:
        info = tarfile.TarInfo(name)
        info.size, info.mtime = len(content), int(mtime)
        yield info.tobuf() + content + bytes(-len(content) % tarfile.BLOCKSIZE)
    yield bytes(2 * tarfile.BLOCKSIZE)


def _stream_gzip(chunks: Iterable[bytes]) -> Iterator[bytes]:
    compressor = zlib.compressobj(level=3, wbits=GZIP_WBITS)
    yield from filter(None, map(compressor.compress, chunks))
    yield compressor.flush()
