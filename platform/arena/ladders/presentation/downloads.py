"""Streams a ladder's results, deals and replays, so that a large download needs little memory."""

import csv
import io
import logging
import tarfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from arena.common.csv_export import csv_response
from arena.games.models import FILE_READ_ERRORS, Game
from arena.ladders.models import Ladder
from arena.ladders.ratings.match_results import RatedMatch, iter_counted_matches
from matches import replay
from ranking.gauntlet_score import get_fault_points
from ranking.results import ANCHOR_LABEL, csv_header, points_header
from spades.state import NIL

log = logging.getLogger(__name__)

# Adding 16 to the window size makes zlib write a gzip header and trailer.
GZIP_WBITS = 16 + zlib.MAX_WBITS
DEAL_COLUMNS = ("match", "board", "table", "round")
SEAT_COLUMNS = ("bot", "version", "points", "bid", "tricks", "nil")


class _ArchiveMember(NamedTuple):
    name: str
    mtime: float
    content: bytes


def stream_results_csv(ladder: Ladder, after: int) -> StreamingHttpResponse:
    results = iter_counted_matches(ladder, after)
    rows = (row for result in results for row in _iter_rows(ladder, result))
    return csv_response(f"{ladder.slug}-results.csv", _get_columns(ladder), rows)


def stream_deals_csv(ladder: Ladder, after: int) -> StreamingHttpResponse:
    seats = range(ladder.rules.seats)
    columns = [*DEAL_COLUMNS, *(f"{name}_{seat}" for seat in seats for name in SEAT_COLUMNS)]
    results = iter_counted_matches(ladder, after)
    rows = (row for each in results for game in each.games for row in _iter_deals(each, game))
    return csv_response(f"{ladder.slug}-deals.csv", columns, rows)


def stream_replay_archive(ladder: Ladder, after: int) -> StreamingHttpResponse:
    filename = f"{ladder.slug}-replays.tar.gz"
    return StreamingHttpResponse(
        _stream_gzip(_stream_tar(_iter_members(ladder, after))),
        content_type="application/gzip",
        headers={"Content-Disposition": content_disposition_header(True, filename)},
    )


def _get_columns(ladder: Ladder) -> list[str]:
    return csv_header(ladder.sides) + points_header(ladder.sides)


def _iter_rows(ladder: Ladder, result: RatedMatch) -> Iterator[list[object]]:
    match, fault_points = result.match, round(get_fault_points(ladder.rules))
    shared_deals = {
        board: min(len(game.summary.deal_points) for game in tables)
        for board, tables in groupby(result.games, lambda game: game.board)
    }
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
        shared = summary.deal_points[: shared_deals[game.board]]
        row += [len(shared), fault_points]
        yield row + [sum(points[index] for points in shared) for index in range(ladder.sides)]


def _iter_deals(result: RatedMatch, game: Game) -> Iterator[list[object]]:
    """Yield a row for each finished deal. Bids and tricks are empty if they were not stored."""
    deals = game.deals
    for index, points in enumerate(game.summary.deal_points):
        row: list[object] = [result.match.pk, game.board, game.table, index + 1]
        for seat, bot in enumerate(game.summary.seating):
            row += [result.sides[bot].bot_name, result.sides[bot].version_number, points[bot]]
            if deals is None:
                row += [None, None, None]
                continue
            bids, tricks, blind = deals[index]
            nil = "blind" if seat in blind else "nil" if bids[seat] == NIL else None
            row += [bids[seat], tricks[seat], nil]
        yield row


def _iter_members(ladder: Ladder, after: int) -> Iterator[_ArchiveMember]:
    """Yield each match's results and replays. The results remain after the replays expire."""
    columns = _get_columns(ladder)
    for result in iter_counted_matches(ladder, after):
        directory = f"{ladder.slug}/match-{result.match.pk}"
        mtime = (result.match.finished_at or result.match.created_at).timestamp()
        results_csv = _encode_csv([columns, *_iter_rows(ladder, result)])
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
