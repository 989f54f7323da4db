"""Finds the row of headings, and guesses what each column of a class list is."""

import re
import unicodedata
from collections.abc import Callable

from django.db import models

from arena.assignments.importing.cells import EMAIL, NUMBER, Sheet

# Title rows may come first.
MAX_HEADER_ROW = 20
MAX_KEPT_COLUMNS = 20


class Role(models.TextChoices):
    NAME = "name", "Full name"
    FIRST_NAME = "first_name", "First name"
    LAST_NAME = "last_name", "Last name"
    EMAIL = "email", "E-mail address"
    NUMBER = "student_number", "Student number"
    KEEP = "keep", "Keep for the marks"
    SKIP = "skip", "Leave out"


NAME_ROLES = {Role.NAME, Role.FIRST_NAME, Role.LAST_NAME}

# Each pattern matches a whole heading, as `_simplify` writes it. If several columns fit a role, the
# earlier pattern wins: Canvas has both "SIS User ID", the student number, and its own "ID".
_PATTERNS = [
    (Role.FIRST_NAME, r"(student)?(first|given|fore|preferred)(names?)?|fornavn|fornamn|vorname"),
    (Role.FIRST_NAME, r"prenom|voornaam|etunimi|imie|имя"),
    (Role.LAST_NAME, r"(student)?(last|family|sur)(name)?|e[tf]ternavn|efternamn|nachname"),
    (Role.LAST_NAME, r"familienname|nomdefamille|apellidos?|cognome|achternaam|sukunimi"),
    (Role.LAST_NAME, r"nazwisko|sobrenome|фамилия"),
    (
        Role.NAME,
        r"(full|students?|display|sortable|participant|pupil)?names?|lastnamefirstname|firstnamelastname",
    ),
    (Role.NAME, r"(students?|pupil|participant|elev)|(fullt|fulde)?navn|namn|naam|nimi"),
    (Role.NAME, r"nom(complet)?|(nombres?|nome)(completo)?|фио|氏名|姓名|이름"),
    (Role.EMAIL, r"(student|school|primary)?(e?mail|epost)(add?ress?e?)?|(adressede)?courriel"),
    (
        Role.NUMBER,
        r"(student(en)?|candidate|kandidat|matric\w*|matrikel|roll|reg\w*)(id|no|nr|num\w*)",
    ),
    (
        Role.NUMBER,
        r"sisuserid|sisid|idnumber|orgdefinedid|student(id)?number|matricula|学号|学籍番号",
    ),
    (Role.NUMBER, r"numero(d?etudiant|didentification)|id(nummer)?|userid|sid|uin"),
    (Role.NUMBER, r"username|(sis)?login(id)?|netid|brukernavn|number|nummer"),
]
# The marks and activity that a gradebook's export has beside its people.
_GRADEBOOK_HEADING = re.compile(
    r"\(\d+\)$|\[total pts|\((real|percentage|letter)\)|(current|final) (score|points|grade)"
    r"|course total|last (access|downloaded)|^availability$|end-of-line|points grade",
    re.IGNORECASE,
)


def find_header_row(sheet: Sheet) -> int:
    """Return the number of the row with the headings, counted from 1, or 0 if there is none."""
    counts = []
    for row in sheet.rows[:MAX_HEADER_ROW]:
        counts.append(0 if _has_address(row) else sum(_match(cell) is not None for cell in row))
    if max(counts):
        return counts.index(max(counts)) + 1
    # Headings in an unknown language are the full row of words above the first person's details.
    for number, row in enumerate(sheet.rows[1:MAX_HEADER_ROW], 1):
        if _has_details(row) and sum(map(bool, row)) > 1:
            above = sheet.rows[number - 1]
            is_full = all(heading for heading, cell in zip(above, row, strict=True) if cell)
            return number if is_full and not _has_details(above) else 0
    return 0


def get_headings(sheet: Sheet, header_row: int) -> list[str]:
    """Return a heading for every column, each different from the others."""
    cells = sheet.rows[header_row - 1] if header_row else [""] * sheet.width
    headings: list[str] = []
    for number, cell in enumerate(cells, 1):
        heading = cell[:100] or f"Column {number}"
        headings.append(f"{heading} ({number})" if heading in headings else heading)
    return headings


def guess_roles(sheet: Sheet, header_row: int) -> list[Role]:
    headings = sheet.rows[header_row - 1] if header_row else [""] * sheet.width
    values = [[row[i] for row in sheet.rows[header_row:] if row[i]] for i in range(sheet.width)]
    used = [
        i for i in range(sheet.width) if values[i] and not _GRADEBOOK_HEADING.search(headings[i])
    ]
    matches = sorted((rank, i) for i in used if (rank := _match(headings[i])) is not None)
    found: dict[Role, int] = {}
    for rank, index in matches:
        role = _PATTERNS[rank][0]
        # Some schools use the e-mail address as the login.
        if role != Role.NUMBER or not _is_mostly(values[index], EMAIL.search):
            found.setdefault(role, index)

    def find_by_content(role: Role, test: Callable[[str], object]) -> None:
        free = (i for i in used if i not in found.values() and _is_mostly(values[i], test))
        if role not in found and (index := next(free, None)) is not None:
            found[role] = index

    find_by_content(Role.EMAIL, EMAIL.search)
    find_by_content(Role.NUMBER, NUMBER.fullmatch)
    if not NAME_ROLES & found.keys():
        find_by_content(Role.NAME, _is_name)
        if Role.NAME in found and _is_mostly(values[found[Role.NAME]], lambda v: " " not in v):
            find_by_content(Role.LAST_NAME, _is_name)
    _settle_name_columns(found)

    roles = {index: role for role, index in found.items()}
    kept = [index for index in used if index not in roles][:MAX_KEPT_COLUMNS]
    return [roles.get(i, Role.KEEP if i in kept else Role.SKIP) for i in range(sheet.width)]


def _settle_name_columns(found: dict[Role, int]) -> None:
    """Beside one half of the name, a column called "Name" or "Nom" is the other half."""
    missing = {Role.FIRST_NAME, Role.LAST_NAME} - found.keys()
    if Role.NAME in found and len(missing) == 1:
        found[missing.pop()] = found.pop(Role.NAME)
    elif Role.NAME in found and not missing:
        del found[Role.FIRST_NAME], found[Role.LAST_NAME]


def _match(heading: str) -> int | None:
    """Return the index of the pattern that fits this heading."""
    if not 0 < len(heading) <= 60:
        return None
    simple = _simplify(heading)
    return next((i for i, (_, each) in enumerate(_PATTERNS) if re.fullmatch(each, simple)), None)


def _simplify(heading: str) -> str:
    """Drop case, accents, punctuation and remarks in brackets."""
    text = re.sub(r"\(.*\)", "", heading.casefold()).replace("#", "no")
    return unicodedata.normalize("NFC", re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", text)))


def _is_mostly(values: list[str], test: Callable[[str], object]) -> bool:
    return 2 * sum(bool(test(value)) for value in values) >= len(values)


def _is_name(value: str) -> bool:
    return len(value) > 1 and not re.search(r"[\d@]", value)


def _has_address(row: list[str]) -> bool:
    return any("@" in cell for cell in row)


def _has_details(row: list[str]) -> bool:
    return _has_address(row) or any(NUMBER.fullmatch(cell) for cell in row)
