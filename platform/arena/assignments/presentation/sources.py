"""The collected source code: a zip file with a directory for each entrant, and one bot's files."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from arena.assignments.presentation.submissions import list_submissions
from arena.assignments.services.collection import require_collecting
from arena.bots.models import Version
from arena.common.storage import open_file
from arena.tournaments.models import Entry, Tournament
from matches.packages import LANGUAGES
from matches.packages.layouts.project import RECORD_NAME
from matches.packages.text import decode_text

CHUNK_SIZE = 1 << 16
MAX_CODE_BYTES = 1 << 20
MAX_SHOWN_BYTES = 300_000
MAX_SHOWN_FILES = 200
MAX_SHOWN_LINES = 5000
MISSING_FILE = "SOURCE-IS-MISSING.txt"
MISSING_TEXT = "The arena no longer has the source code of this version.\n"
HEADER_SUFFIXES = {".h", ".hh", ".hpp"}
LIBRARY_FOLDERS = {"node_modules", "vendor"}


@dataclass(frozen=True)
class SourceFile:
    """`text` is None for a file that is not text, or that does not fit on the page."""

    name: str
    size: int
    text: str | None

    @property
    def lines(self) -> list[str]:
        """Split only at line feeds, so that the numbers are those of a compiler's messages."""
        return io.StringIO(self.text).readlines()


def get_directory_name(entry: Entry) -> str:
    """Use no real name, since MOSS publishes its report. A bot's name is unique, and has no "@"."""
    username = entry.user.username if entry.user else "nobody"
    return f"{entry.bot.name}@{username}".rstrip(".")


def serve_sources(tournament: Tournament, flat: bool = False) -> StreamingHttpResponse:
    """With `flat`, each directory has only code, and no subdirectory, which is what MOSS needs."""
    require_collecting(tournament)
    versions = {
        get_directory_name(each.entry): each.version
        for each in list_submissions(tournament)
        if each.entry and each.version
    }
    name = f"{tournament.slug}-sources{'-flat' if flat else ''}.zip"
    return StreamingHttpResponse(
        filter(None, _generate_zip(versions, flat)),
        content_type="application/zip",
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )


def list_files(version: Version) -> tuple[list[SourceFile], int]:
    """Return the files to show, with the code first, and how many files there are."""
    with _open_source(version) as source:
        if source is None:
            return [], 0
        files, room = [], MAX_SHOWN_BYTES
        ordered = sorted(_list_members(source), key=lambda f: (not _is_code(f), f.filename))
        for file in ordered[:MAX_SHOWN_FILES]:
            text = decode_text(source.read(file)) if file.file_size <= room else None
            text = None if text and text.count("\n") > MAX_SHOWN_LINES else text
            room -= len(text or "")
            files.append(SourceFile(file.filename, file.file_size, text))
        return files, len(ordered)


class _Output(io.RawIOBase):
    """Holds what zipfile has written until it is sent, so that no whole archive is stored."""

    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, data: Any) -> int:
        self._written += data
        return memoryview(data).nbytes

    def take(self) -> bytes:
        taken, self._written = bytes(self._written), bytearray()
        return taken


def _generate_zip(versions: dict[str, Version], flat: bool) -> Iterator[bytes]:
    output = _Output()
    with zipfile.ZipFile(output, "w") as archive:
        for directory, version in sorted(versions.items()):
            for name, chunks in _read_flat(version) if flat else _read_all(version):
                file = zipfile.ZipInfo(f"{directory}/{name}", version.created_at.timetuple()[:6])
                file.compress_type, file.external_attr = zipfile.ZIP_DEFLATED, 0o644 << 16
                with archive.open(file, "w") as stream:
                    for chunk in chunks:
                        stream.write(chunk)
                        yield output.take()
    yield output.take()


def _read_all(version: Version) -> Iterator[tuple[str, Iterable[bytes]]]:
    with _open_source(version) as source:
        if source is None:
            yield MISSING_FILE, [MISSING_TEXT.encode()]
            return
        for file in _list_members(source):
            with source.open(file) as stream:
                yield file.filename, iter(partial(stream.read, CHUNK_SIZE), b"")


def _read_flat(version: Version) -> Iterator[tuple[str, Iterable[bytes]]]:
    with _open_source(version) as source:
        if source is None:
            yield MISSING_FILE, [MISSING_TEXT.encode()]
            return
        taken: set[str] = set()
        for file in filter(_is_code, _list_members(source)):
            name = re.sub(r"[^\w.-]", "_", file.filename)[-100:]
            while name.casefold() in taken:
                name = f"{len(taken)}_{name}"
            taken.add(name.casefold())
            content = source.read(file)
            text = decode_text(content)
            yield name, [content if text is None else text.encode()]


def _list_members(source: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """Leave out the file in which the arena notes which file is the entry."""
    return [file for file in source.infolist() if file.filename != RECORD_NAME]


def _is_code(file: zipfile.ZipInfo) -> bool:
    path = PurePosixPath(file.filename)
    suffixes = HEADER_SUFFIXES.union(*(language.extensions for language in LANGUAGES.values()))
    is_library = bool(LIBRARY_FOLDERS.intersection(path.parts))
    return path.suffix.lower() in suffixes and file.file_size <= MAX_CODE_BYTES and not is_library


@contextmanager
def _open_source(version: Version) -> Iterator[zipfile.ZipFile | None]:
    """Yield None if the source is gone, so that one lost file does not spoil the whole download."""
    with ExitStack() as stack:
        source = None
        if version.source:
            with suppress(FileNotFoundError, zipfile.BadZipFile):
                file = stack.enter_context(open_file(str(version.source)))
                source = stack.enter_context(zipfile.ZipFile(file))
        yield source
