"""Turns a CSV file, an Excel workbook or pasted text into rows of cells."""

import csv
import io
import re
import unicodedata
import zipfile
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from typing import IO

import charset_normalizer
import openpyxl

from arena.common.exceptions import UserError

MAX_BYTES = 1 << 20
MAX_UNPACKED_BYTES = 20 << 20
MAX_ROWS = 2000
MAX_COLUMNS = 500

ENCODINGS = {
    "utf_8": "Unicode (UTF-8)",
    "utf_16": "Unicode (UTF-16)",
    "cp1252": "Western European (Windows)",
    "mac_roman": "Western European (Mac)",
    "cp850": "Western European (DOS)",
    "cp1250": "Central European",
    "cp1257": "Baltic",
    "cp1254": "Turkish",
    "cp1253": "Greek",
    "cp1251": "Cyrillic",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp932": "Japanese",
    "cp949": "Korean",
    "gb18030": "Simplified Chinese",
    "big5": "Traditional Chinese",
}
# A list of names is too short to tell the Latin code pages apart, so only the commonest is guessed.
GUESSED_ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp1251", "cp932", "gb18030", "cp949"]

# If two fit equally well, the earlier one is taken, since it is less likely to be part of a name.
SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ","}
NO_SEPARATOR = "none"

EMAIL = re.compile(r"(?<![^\s<>()\[\],;:\"])[^\s<>()\[\],;:\"@]+@[^\s<>()\[\],;:\"@]+")
# A student number has at least three digits, unlike a position in a numbered list.
NUMBER = re.compile(r"(?<![\w.-])[A-Za-z]{0,6}[-/]?\d{3}[\w./+-]*")
_LIST_MARKER = re.compile(r"^\s*(\d{1,3}[.)]|[-*•])\s+")
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\u200b\u200e\u200f\u202a-\u202e\ufeff]")
# How spreadsheets and their exports mark a number as text: ="007" and '007.
_TEXT_MARKER = re.compile(r"^=\"(.*)\"$|^'([\d=+@-].*)$")

OTHER_FORMAT = (
    "This is neither text nor an .xlsx workbook that can be read. Save the list as CSV or .xlsx, "
    "or copy its cells and paste them here."
)


@dataclass(frozen=True)
class Sheet:
    """Rows of equal length. `encoding` and `separator` are empty for a workbook."""

    rows: list[list[str]]
    encoding: str = ""
    separator: str = ""
    notes: tuple[str, ...] = ()
    # How many cells each line of a text had, before the rows were padded.
    lengths: tuple[int, ...] = ()

    @property
    def width(self) -> int:
        return len(self.rows[0]) if self.rows else 0


def get_list_bytes(file: IO[bytes] | None, text: str) -> bytes:
    """Return the uploaded file or the pasted text. A file is read only until it is too large."""
    if bool(file) == bool(text.strip()):
        raise UserError(f"Choose a file or paste a list{', but not both' if file else ''}.")
    # The byte order mark leaves no doubt about the encoding.
    return file.read(MAX_BYTES + 1) if file else text.encode("utf-8-sig", "replace")


def read_sheet(data: bytes, encoding: str = "", separator: str = "") -> Sheet:
    """Read a class list. An encoding or a separator that is not given is guessed."""
    if len(data) > MAX_BYTES:
        raise UserError(
            f"The list is larger than {MAX_BYTES >> 20} MiB. Delete columns that you do not need."
        )
    if data.startswith(b"PK\3\4"):
        return _read_workbook(data)
    text, used = _decode(data, encoding)
    notes = []
    if not encoding and not used.startswith("utf"):
        notes.append(
            f"The file does not name its encoding, and was read as {ENCODINGS[used]}. "
            "If a name looks wrong, choose another encoding."
        )
    lines = io.StringIO(text.lstrip("\ufeff").rstrip(), newline=None).readlines()
    _require_few_rows(len(lines))
    separator = separator or _guess_separator(lines)
    rows = _split_lines(lines, separator)
    return Sheet(_clean_rows(rows), used, separator, tuple(notes), tuple(map(len, rows)))


def _decode(data: bytes, encoding: str) -> tuple[str, str]:
    candidates = [encoding] if encoding else GUESSED_ENCODINGS
    # The threshold keeps every encoding that fits, since a list of names never looks like prose.
    matches = charset_normalizer.from_bytes(data, cp_isolation=candidates, threshold=1.1)
    # Text is not valid UTF-8 by chance, however unlikely its letters are.
    match = min(matches, key=lambda each: "utf_8" not in each.could_be_from_charset, default=None)
    if match is None or "\0" in str(match) or data.startswith(b"%PDF"):
        wrong_choice = f"The file is not in the encoding {ENCODINGS.get(encoding)}. Choose another."
        raise UserError(wrong_choice if encoding else OTHER_FORMAT)
    return str(match), "utf_8" if "utf_8" in match.could_be_from_charset else match.encoding


def _read_workbook(data: bytes) -> Sheet:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(file.file_size for file in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise UserError("The workbook is too large. Save only the class list, as CSV.")
        workbook = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        sheet = workbook.active
        assert sheet is not None
        cells = islice(sheet.iter_rows(max_col=MAX_COLUMNS), 2 * MAX_ROWS)
        rows = [[_format_cell(cell.value, cell.number_format) for cell in row] for row in cells]
    except UserError:
        raise
    except Exception as error:  # A damaged workbook can make openpyxl raise nearly anything.
        raise UserError(OTHER_FORMAT) from error
    note = f"Only the sheet “{sheet.title}” was read, which was open when the workbook was saved."
    return Sheet(_clean_rows(rows), notes=(note,) if len(workbook.sheetnames) > 1 else ())


def _format_cell(value: object, number_format: str | None) -> str:
    """Return a cell as Excel shows it, as far as that matters to a student number."""
    if isinstance(value, int | float) and value % 1 == 0:
        has_zeros = number_format and not number_format.strip("0")
        return str(int(value)).zfill(len(number_format or "") if has_zeros else 0)
    return "" if value is None else str(value)


def _guess_separator(lines: list[str]) -> str:
    """Choose the separator that splits the most rows into the same number of cells.

    `csv.Sniffer` cannot do this: it fails on title rows, and takes "Lovelace, Ada" for two cells.
    """
    scores = {NO_SEPARATOR: 0}
    for name in SEPARATORS:
        rows = [row for row in csv.reader(_shorten(lines), delimiter=SEPARATORS[name]) if row]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        is_table = 2 * widths.total() >= len(rows) and not _is_address_list(rows)
        scores[name] = max(widths.values(), default=0) if is_table else 0
    # Commas that are all followed by a space are part of names, unless they must separate more.
    text = "".join(lines)
    has_other = any(score for name, score in scores.items() if name != "comma")
    if not re.search(r",\S", text) and (has_other or not re.search(r"[\d@]", text)):
        scores["comma"] = 0
    return max(scores, key=lambda name: scores[name])


def _shorten(lines: list[str]) -> list[str]:
    """Return a sample in which no cell can exceed the csv module's limit."""
    return [line[:600] for line in lines[:200]]


def _is_address_list(rows: list[list[str]]) -> bool:
    """Whether this is running text, as in an e-mail's To field, and not a table."""
    first = [cell.strip() for cell in rows[0] if cell.strip()] if rows else []
    has_only_addresses = len(first) > 1 and all("@" in cell for cell in first)
    has_words_around = any(" " in cell for cell in first if "@" in cell)
    return has_only_addresses or has_words_around


def _split_lines(lines: list[str], separator: str) -> list[list[str]]:
    if separator == NO_SEPARATOR:
        return [_split_text(part) for line in lines for part in _split_after_addresses(line)]
    reader = csv.reader(lines, delimiter=SEPARATORS[separator], skipinitialspace=True)
    rows: list[list[str]] = []
    try:
        for row in reader:
            if any(len(EMAIL.findall(cell)) > 1 and "\n" in cell for cell in row):
                raise csv.Error
            rows.append(row[:MAX_COLUMNS])
    except csv.Error:
        raise UserError(
            f'Row {len(rows) + 1} has a quotation mark (") that is never closed, or a cell that is '
            "far too long. Correct that row."
        ) from None
    return rows


def _split_after_addresses(line: str) -> list[str]:
    """Split a line that lists several people, each ending with an e-mail address."""
    ends = [found.end() for found in EMAIL.finditer(line)][:-1]
    _require_few_rows(len(ends))
    return [line[start:end] for start, end in zip([0, *ends], [*ends, None], strict=True)]


def _split_text(text: str) -> list[str]:
    """Split one person's line into the name, the e-mail address and the student number."""
    text, found = _LIST_MARKER.sub("", text), []
    for pattern in (EMAIL, NUMBER):
        match = pattern.search(text)
        found.append(match[0] if match else "")
        text = pattern.sub(" ", text, count=1)
    name = re.sub(r"[<>\"]|mailto:|\( \)|\[ \]", " ", text)
    return [name.strip(" \t\n\xa0,;|-–"), *found]


def _clean_rows(rows: list[list[str]]) -> list[list[str]]:
    """Clean each cell, and cut or pad the rows to the part of the sheet that is in use."""
    rows = [[cell and clean_cell(cell) for cell in row] for row in rows]
    while rows and not any(rows[-1]):
        rows.pop()
    if not rows:
        raise UserError("The list is empty.")
    _require_few_rows(len(rows))
    width = max(index + 1 for row in rows for index, cell in enumerate(row) if cell)
    return [(row + [""] * width)[:width] for row in rows]


def clean_cell(cell: str) -> str:
    text = " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFC", cell)).split())
    return _TEXT_MARKER.sub(r"\1\2", text)


def _require_few_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise UserError(f"The list has more than {MAX_ROWS:,} rows. Import only one class.")
