"""Creating a tournament and changing its settings in the browser."""

from datetime import UTC, datetime

import pytest

from arena.tournaments.models import Tournament
from tests.site.tournaments.helpers import (
    get_audit_log,
    open_tournament,
)

FORM = {
    "name": "Cup",
    "format": "swiss",
    "seeding": "lot",
    "rules": "classic",
    "clock_move_ms": 50,
    "clock_bank_ms": 5000,
    "boards": 4,
    "open_entry": True,
    "public": True,
    "entries_per_person": 1,
    "time_zone": "Europe/Oslo",
}


def test_times_are_typed_and_shown_again_in_the_organisers_zone(teacher):
    teacher.post("/tournaments/new/", FORM | {"starts_at": "2090-07-01T12:00"})
    tournament = Tournament.objects.get()
    assert tournament.starts_at == datetime(2090, 7, 1, 10, tzinfo=UTC)
    assert 'value="2090-07-01T12:00"' in teacher.get("/tournaments/cup/manage/settings/").text
    changed = FORM | {"starts_at": "2090-07-01T12:00", "boards": 6}
    teacher.post("/tournaments/cup/manage/settings/", changed)
    assert get_audit_log(tournament)[-1] == "changed the number of boards per match"


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"format": "double-elimination", "rules": "three"}, "these rules have 3 sides"),
        ({"rules": "three", "rules_team_bidding": "true"}, "partners"),
        ({"boards": 101}, "from 1 to 100 boards"),
        ({"clock_move_ms": 1001}, "at most 1000 ms"),
        ({"starts_at": "2020-01-01T10:00"}, "This time is in the past"),
        ({"deadline": "2090-01-02T10:00", "starts_at": "2090-01-01T10:00"}, "later than the start"),
        ({"starts_at": "2090-03-26T02:30"}, "may not exist"),
        ({"starts_at": "9999-12-31T23:59", "time_zone": "Etc/GMT+12"}, "before the year 3000"),
        ({"time_zone": "../etc"}, "valid choice"),
    ],
)
def test_invalid_settings_are_refused_and_the_form_keeps_its_input(teacher, change, reason):
    page = teacher.post("/tournaments/new/", FORM | {"description": "Long text"} | change).text
    assert reason in page
    assert "Long text" in page
    assert not Tournament.objects.exists()


@pytest.mark.parametrize(
    ("limit", "value", "reason"),
    [
        ("SPAR_TOURNAMENTS_PER_DAY", 1, "Too many new tournaments"),
        ("SPAR_TOURNAMENTS_PER_DAY", 0, "only staff"),
        ("SPAR_TOURNAMENTS_UNFINISHED", 1, "Finish or cancel one"),
    ],
)
def test_the_operator_limits_how_many_tournaments_one_person_makes(
    teacher, settings, limit, value, reason
):
    setattr(settings, limit, value)
    teacher.post("/tournaments/new/", FORM)
    assert reason in teacher.post("/tournaments/new/", FORM).text
    assert Tournament.objects.count() == value


@pytest.mark.parametrize("name", ["new", "日本", "Cup"])
def test_any_name_gets_its_own_url(teacher, name):
    open_tournament(0)
    assert (
        "The tournament is open"
        in teacher.post("/tournaments/new/", FORM | {"name": name}, follow=True).text
    )
    assert (
        teacher.get(Tournament.objects.last().get_absolute_url()).context["tournament"].name == name
    )


def test_a_setting_that_the_format_hides_is_ignored_even_if_invalid(teacher):
    hidden = {"rounds": 99, "top": 1}
    assert set(teacher.post("/tournaments/new/", FORM | hidden).context["form"].errors) == {*hidden}
    teacher.post("/tournaments/new/", FORM | hidden | {"format": "single-elimination"})
    assert Tournament.objects.values_list("rounds", "top").get() == (None, None)
