"""What the organisers see of each submission: its result, its code, and whose copy it is."""

import re

from django.db import connection
from django.test.utils import CaptureQueriesContext

from arena.assignments.models import RosterMember
from arena.tournaments.services.start import request_start
from tests.site.assignments.helpers import PAGE, hand_in, import_list, join
from tests.site.tournaments.helpers import (
    open_gauntlet,
    play_gauntlet,
    play_to_end,
    start_gauntlet,
    start_tournament,
)
from tests.support import SHORTEST_BOT


def read_text(response):
    return " ".join(re.sub(r"<[^>]+>", " ", response.text).split())


def open_class(size, name="Course"):
    tournament = open_gauntlet(size, name=name, pass_marks={"house:steady": 0.4})
    RosterMember.objects.bulk_create(
        RosterMember(
            tournament=tournament, name=f"Name {n}", user=entry.user, invited_by=tournament.creator
        )
        for n, entry in enumerate(tournament.entries.order_by("pk"), 1)
    )
    return tournament


def test_the_list_has_the_practice_results_and_then_the_marks(teacher):
    tournament = open_class(1)
    assert "%" not in read_text(teacher.get(PAGE + "submissions/"))
    assert "pass mark." not in read_text(teacher.get(PAGE + "manage/practice/"))
    tournament = play_gauntlet(tournament)
    text = read_text(teacher.get(PAGE + "submissions/"))
    assert "50.0% Would pass In practice" in text and "Bots that pass" not in text
    assert "1 reaches every pass mark" in read_text(teacher.get(PAGE + "manage/practice/"))
    request_start(tournament, tournament.creator)
    play_gauntlet(tournament)
    text = read_text(teacher.get(PAGE + "submissions/"))
    assert "50.0% Pass 0.0 points per deal" in text and "Bots that pass 1 of 1 marked" in text


def test_a_fail_names_the_opponent_whose_pass_mark_was_missed(teacher):
    pass_marks = {"house:steady": 0.6, "house:wild": 0}
    play_gauntlet(start_gauntlet(1, name="Course", opponents=pass_marks, pass_marks=pass_marks))
    text = read_text(teacher.get(PAGE + "submissions/"))
    assert "Fail Only 50.0% against house:steady" in text and "house:wild" not in text


def test_other_formats_have_a_rank(teacher):
    play_to_end(start_tournament(2, name="Course", format="round-robin"))
    assert re.findall(r"Rank \d", teacher.get(PAGE + "submissions/").text) == ["Rank 1", "Rank 2"]


def test_a_copy_names_the_classmate_and_code_has_the_compilers_line_numbers(course, teacher):
    import_list(course)
    files = {"bot.py": f"# A form feed \f ends no line.\r\n{SHORTEST_BOT}"}
    hand_in(course, join(course, "ada"), "shark", files)
    hand_in(course, join(course, "bjorn"), "whale", files, works=False)
    assert "Identical to whale (Bjørn Åsheim)" in teacher.get(PAGE + "submissions/").text
    page = teacher.get(PAGE + "submissions/whale/").text
    assert "identical to shark (Ada Lovelace)" in page
    code = page[page.index('class="log source"') :].partition("</pre>")[0]
    assert code.count("<span>") == 1 + SHORTEST_BOT.count("\n")
    assert page.index("Build log") < page.index(code)
    member = course.roster.get(user__username="ada")
    assert "Handed in shark Version 1" in read_text(teacher.get(f"{PAGE}roster/{member.pk}/"))


def test_the_number_of_queries_does_not_depend_on_the_size_of_the_class(teacher):
    tournament = play_gauntlet(open_class(4))

    def count_queries():
        counts = []
        for path in ("roster/", "submissions/", "marks.csv", "manage/practice/"):
            with CaptureQueriesContext(connection) as queries:
                assert teacher.get(PAGE + path).getvalue()
            counts.append(len(queries))
        return counts

    with_four = count_queries()
    tournament.entries.exclude(bot__name="bot1").delete()
    tournament.roster.exclude(user__username="pupil1").delete()
    assert count_queries() == with_four
