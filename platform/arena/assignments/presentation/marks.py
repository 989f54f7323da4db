"""The marks: a row for each person on the roster and each other entrant, as CSV or .xlsx."""

import io
from datetime import datetime
from zoneinfo import ZoneInfo

import openpyxl
from django.http import FileResponse, StreamingHttpResponse
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from arena.assignments.importing.cells import clean_cell
from arena.assignments.presentation.submissions import Submission, list_submissions
from arena.common.csv_export import csv_response
from arena.tournaments.models import Tournament
from arena.tournaments.presentation.scores import get_score_table

PERSON_HEADER = ["Name", "E-mail address", "Student number"]
XLSX_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
MAX_COLUMN_WIDTH = 30


def build_marks(tournament: Tournament) -> tuple[list[str], list[list[object]]]:
    """Return the header and the rows. Times are in the tournament's time zone."""
    submissions, scores = list_submissions(tournament), get_score_table(tournament)
    zone = ZoneInfo(tournament.time_zone)
    kept = list(dict.fromkeys(name for each in submissions for name in each.details.columns))
    own = ["Account", "Status", "Bot", "Version", f"Uploaded ({zone})", f"Extended until ({zone})"]
    own += ["Digest", "Identical to", *scores.header]
    header = [*PERSON_HEADER, *(f"{h} (roster)" if h in own + PERSON_HEADER else h for h in kept)]
    no_scores = [None] * len(scores.header)
    rows = []
    for each in submissions:
        person = each.details
        row: list[object] = [person.name, person.email, person.student_number]
        row += [person.columns.get(heading) for heading in kept]
        row += _describe_submission(each, zone)
        row += scores.rows.get(each.entry.pk, no_scores) if each.entry else no_scores
        rows.append(row)
    return header + own, rows


def _describe_submission(submission: Submission, zone: ZoneInfo) -> list[object]:
    def to_local(time: datetime | None) -> datetime | None:
        # A spreadsheet reads a time with an offset or a fraction as text.
        return time.astimezone(zone).replace(tzinfo=None, microsecond=0) if time else None

    user, entry, version = submission.user, submission.entry, submission.version
    return [
        user and user.username,
        submission.status.label,
        entry and entry.bot.name,
        version and version.number,
        to_local(version.created_at if version else None),
        to_local(submission.extended_until),
        version and version.digest,
        ", ".join(submission.identical_to),
    ]


def serve_csv(tournament: Tournament) -> StreamingHttpResponse:
    return csv_response(f"{tournament.slug}-marks.csv", *build_marks(tournament))


def serve_workbook(tournament: Tournament) -> FileResponse:
    """Unlike CSV, a workbook keeps the zeros of 00123, and opens alike in every country."""
    header, rows = build_marks(tournament)
    workbook = openpyxl.Workbook()
    sheet = workbook.worksheets[0]
    sheet.title, sheet.freeze_panes = "Marks", "B2"
    sheet.append([_to_cell_value(heading) for heading in header])
    for row in rows:
        sheet.append([_to_cell_value(value) for value in row])
    for number, column in enumerate(sheet.iter_cols(), 1):
        column[0].font = Font(bold=True)
        longest = max(len(str(cell.value or "")) for cell in column)
        sheet.column_dimensions[get_column_letter(number)].width = (
            min(longest, MAX_COLUMN_WIDTH) + 2
        )
        for cell in column:
            # Otherwise openpyxl would store text that starts with "=" as a formula.
            if isinstance(cell.value, str):
                cell.data_type = "s"
    file = io.BytesIO()
    workbook.save(file)
    file.seek(0)
    name = f"{tournament.slug}-marks.xlsx"
    return FileResponse(file, as_attachment=True, filename=name, content_type=XLSX_TYPE)


def _to_cell_value(value: object) -> object:
    return clean_cell(value) or None if isinstance(value, str) else value
