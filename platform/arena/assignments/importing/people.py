"""Reads the people in a class list, and says why any other row is left out."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from arena.assignments.importing import columns
from arena.assignments.importing.cells import EMAIL, Sheet
from arena.assignments.importing.columns import NAME_ROLES, Role
from arena.assignments.models import MAX_NUMBER_LENGTH, MAX_TEXT_LENGTH, Details
from arena.common.exceptions import UserError

# Rows that course systems and spreadsheets add. The first three are from Canvas.
_NOT_A_PERSON = re.compile(
    r"points possible|student, test|test student|.*previewuser|(grand )?total|sum|average|count",
    re.IGNORECASE,
)
_NO_VALUE = re.compile(r"[-–—?]*|#?n/a|null|none", re.IGNORECASE)
_FORMULA_ERROR = re.compile(r"#(DIV/0!|REF!|VALUE!|NAME\?|NUM!|##+)")
_ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)


@dataclass
class Row:
    """A row of the list. It has `details` unless it is left out, and then `note` says why."""

    number: int
    text: str
    details: Details | None = None
    note: str = ""
    # Whether the row may be a person who is now missing from the roster.
    is_problem: bool = False


@dataclass(frozen=True)
class Layout:
    """Where the headings are, and what each column is."""

    header_row: int
    headings: list[str]
    roles: list[Role]


def get_layout(
    sheet: Sheet, header_row: int | None = None, roles: list[Role] | None = None
) -> Layout:
    """Complete a layout by guessing what is not given."""
    if header_row is None:
        header_row = columns.find_header_row(sheet)
    if header_row > len(sheet.rows):
        raise UserError(f"The list has no row {header_row}.", "header_row")
    if roles and len(roles) != sheet.width:
        raise UserError(f"Give one role for each of the {sheet.width} columns.", "columns")
    headings = columns.get_headings(sheet, header_row)
    return Layout(header_row, headings, roles or columns.guess_roles(sheet, header_row))


def read_people(sheet: Sheet, layout: Layout) -> list[Row]:
    """Return every row below the headings that is not blank."""
    _validate_roles(layout.roles)
    header = sheet.rows[layout.header_row - 1] if layout.header_row else None
    below = enumerate(sheet.rows[layout.header_row :], layout.header_row + 1)
    width = sheet.lengths[layout.header_row - 1] if header and sheet.lengths else sheet.width
    return [
        _read_row(number, cells, layout, is_too_long=any(cells[width:]))
        for number, cells in below
        if cells != header and any(re.search(r"\w", cell) for cell in cells)
    ]


def _validate_roles(roles: list[Role]) -> None:
    counts = Counter(roles)
    for role in (Role.NAME, Role.EMAIL, Role.NUMBER):
        if counts[role] > 1:
            raise UserError(f"Choose “{role.label}” for only one column.")
    if not counts.keys() & {*NAME_ROLES, Role.EMAIL, Role.NUMBER}:
        raise UserError("Choose a column with names, e-mail addresses or student numbers.")
    if counts[Role.KEEP] > columns.MAX_KEPT_COLUMNS:
        raise UserError(f"Keep at most {columns.MAX_KEPT_COLUMNS} other columns.")


def _read_row(number: int, cells: list[str], layout: Layout, is_too_long: bool) -> Row:
    def get(*roles: Role) -> str:
        values = (
            c for role in roles for c, r in zip(cells, layout.roles, strict=True) if r == role
        )
        return " ".join(value for value in values if not _NO_VALUE.fullmatch(value))

    row = Row(number, ", ".join(filter(None, cells))[:120])
    name = get(Role.NAME) or get(Role.FIRST_NAME, Role.LAST_NAME)
    email = _find_email(get(Role.EMAIL))
    student_number = _clean_number(get(Role.NUMBER))
    is_remark = not email and not student_number and re.search(r"\d{2}|:|^#|^sep=", name)
    if _NOT_A_PERSON.fullmatch(name.rstrip(":")) or is_remark:
        row.note = "This is not a person."
    elif not (name or email or student_number):
        row.note = "It has no name, e-mail address or student number."
    elif is_too_long:
        row.is_problem = True
        row.note = "It has more cells than there are headings. Put a name with a comma in quotes."
    elif error := _FORMULA_ERROR.search(get(*NAME_ROLES, Role.NUMBER)):
        row.is_problem = True
        row.note = f"It has the spreadsheet's error {error[0]}. Correct that cell."
    elif _ROUNDED_NUMBER.fullmatch(student_number):
        row.is_problem = True
        row.note = (
            f"A spreadsheet has rounded the student number to {student_number}. Export the list "
            "again, and import it without saving it in the spreadsheet."
        )
    elif len(name) > MAX_TEXT_LENGTH or len(student_number) > MAX_NUMBER_LENGTH:
        row.is_problem = True
        row.note = (
            f"A name may have {MAX_TEXT_LENGTH} characters, "
            f"and a student number {MAX_NUMBER_LENGTH}."
        )
    elif "@" in name or "@" in student_number:
        row.is_problem = True
        row.note = "Its e-mail address is in another column than in the other rows."
    else:
        if get(Role.EMAIL) and not email:
            row.note = f"“{get(Role.EMAIL)[:80]}” is not an e-mail address, and is left out."
        row.details = Details(name, email, student_number, _get_kept(cells, layout))
    return row


def _clean_number(cell: str) -> str:
    """Undo the formatting of a program that took a student number for an amount, as in 1,234.0."""
    # Brightspace writes #123.
    text = re.sub(r"^#|[.,]00?$", "", unicodedata.normalize("NFKC", cell))
    is_grouped = re.fullmatch(r"\d{1,3}([ ,.']\d{3})+", text)
    return re.sub(r"\D", "", text) if is_grouped else text


def _find_email(cell: str) -> str:
    """Return the address in a cell, which may also have a name or "mailto:"."""
    found = EMAIL.search(cell)
    address = found[0].strip("'.") if found else ""
    try:
        validate_email(address)
    except ValidationError:
        return ""
    return address if len(address) <= MAX_TEXT_LENGTH else ""


def _get_kept(cells: list[str], layout: Layout) -> dict[str, str]:
    """The halves of a name are kept too, so that the marks can be sorted by last name."""
    return {
        heading: cell[:MAX_TEXT_LENGTH]
        for heading, role, cell in zip(layout.headings, layout.roles, cells, strict=True)
        if role == Role.KEEP or (layout.header_row and role in (Role.FIRST_NAME, Role.LAST_NAME))
    }
