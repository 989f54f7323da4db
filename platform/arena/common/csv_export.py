"""CSV downloads that Excel reads correctly, and in which a user's text never becomes a formula."""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

# Where the list separator is a semicolon, Excel also starts a new cell after each semicolon.
FORMULA_START = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@＝＋－＠])")
CHUNK_SIZE = 64 * 1024


def csv_response(
    filename: str, header: Sequence[str], rows: Iterable[Sequence[object]]
) -> StreamingHttpResponse:
    """Return a CSV download.

    Pass numbers as numbers, because text that starts with a minus is escaped with an apostrophe.
    """
    return StreamingHttpResponse(
        _generate_chunks(itertools.chain([header], rows)),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, filename)},
    )


def _generate_chunks(rows: Iterable[Sequence[object]]) -> Iterator[str]:
    buffer = io.StringIO()
    # Without a byte order mark Excel reads UTF-8 as the local code page.
    buffer.write("\ufeff")
    writer = csv.writer(buffer)
    for row in rows:
        writer.writerow(FORMULA_START.sub(r"\1'", c) if isinstance(c, str) else c for c in row)
        if buffer.tell() >= CHUNK_SIZE:
            yield buffer.getvalue()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue()
