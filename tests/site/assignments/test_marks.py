"""The marks, for every format, as CSV and as a workbook."""

import io
import re
from datetime import UTC, datetime, timedelta

import openpyxl
import pytest
from django.utils import timezone

from arena.bots.models import Version
from arena.tournaments.models import Tournament
from arena.tournaments.services.extensions import grant_extension
from arena.tournaments.services.invitations import accept_invitation
from ranking.tournaments import FormatKind
from tests.site import factories
from tests.site.assignments.helpers import (
    API,
    CLASS_LIST,
    PAGE,
    hand_in,
    import_list,
    join,
    read_csv,
)
from tests.site.tournaments.helpers import get_user, play_to_end, start_tournament

UPLOADED = datetime(2026, 7, 1, 22, 30, 5, 123, tzinfo=UTC)


def test_everyone_has_a_row_whatever_they_handed_in(course, teacher):
    import_list(course, CLASS_LIST + "Dan Ray,dan@example.org,104,B\n=1+1,eve@example.org,105,\n")
    ada, bjorn, chen, dan = (join(course, name) for name in ("ada", "bjorn", "chen", "dan"))
    version = hand_in(course, ada, "shark")
    version.bot.owners.add(dan)
    hand_in(course, bjorn, "broken", works=False)
    accept_invitation(course, get_user("visitor"))
    hand_in(course, get_user("visitor"), "guest")
    Version.objects.update(created_at=UPLOADED)
    Tournament.objects.update(time_zone="Europe/Oslo", deadline=timezone.now() + timedelta(days=1))
    grant_extension(course, course.creator, chen.username, timezone.now() + timedelta(days=2))

    response = teacher.get(PAGE + "marks.csv")
    rows = read_csv(response)
    assert rows == read_csv(teacher.get(API + "marks.csv"))
    assert [
        [row[key] for key in ("Name", "Group", "Account", "Status", "Bot")] for row in rows
    ] == [
        ["Ada Lovelace", "A", "ada", "Handed in", "shark"],
        ["Bjørn Åsheim", "B", "bjorn", "Does not work", "broken"],
        ["Chen Wei", "A", "chen", "Nothing handed in", ""],
        ["Dan Ray", "B", "dan", "Handed in", "shark"],
        ["'=1+1", "", "", "Has not joined", ""],
        ["", "", "visitor", "Handed in", "guest"],
    ]
    assert rows[0]["Uploaded (Europe/Oslo)"] == "2026-07-02 00:30:05"
    assert (rows[0]["Student number"], rows[0]["Digest"]) == ("00101", version.digest)
    assert [row["Name"] for row in rows if row["Extended until (Europe/Oslo)"]] == ["Chen Wei"]

    sheet = openpyxl.load_workbook(io.BytesIO(teacher.get(PAGE + "marks.xlsx").getvalue())).active
    header, first, *_ = sheet.values
    assert list(header) == list(rows[0])
    assert first[:9] == (
        *("Ada Lovelace", "ada@example.org", "00101", "A", "ada", "Handed in", "shark", 1),
        datetime(2026, 7, 2, 0, 30, 5),
    )
    assert (sheet["A6"].value, sheet["A6"].data_type) == ("=1+1", "s")


@pytest.mark.parametrize("kind", [kind.value for kind in FormatKind])
def test_every_format_has_scores_that_a_spreadsheet_reads_as_numbers(teacher, kind):
    options = {}
    if kind == "gauntlet":
        options["opponents"] = [factories.make_bot("house:random").name]
    tournament = play_to_end(start_tournament(2, name="Course", format=kind, **options))
    import_list(tournament, "Name,Email,Rank\nOne,pupil1@example.org,Major\nAbsent,x@example.org,")
    join(tournament, "pupil1")
    first, absent, stranger = read_csv(teacher.get(PAGE + "marks.csv"))
    assert (first["Rank (roster)"], first["Rank"], first["Bot"]) == ("Major", "1", "bot1")
    assert (stranger["Name"], stranger["Account"]) == ("", "pupil2")
    scores = list(first)[list(first).index("Rank") :]
    assert len(scores) > 3
    assert {absent[heading] for heading in scores} == {""}
    assert all(re.fullmatch(r"(-?\d+(\.\d+)?|yes|no)?", stranger[heading]) for heading in scores)
