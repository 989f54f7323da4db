import csv
import io
from datetime import UTC, datetime
from itertools import combinations

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from arena.games.models import Match
from arena.tournaments.models import Tournament
from arena.tournaments.presentation import cross_table
from arena.tournaments.presentation.bracket_layout import BOX_HEIGHT, BOX_WIDTH, BracketLayout
from arena.tournaments.presentation.bracket_tree import BracketTree, split_into_slides
from arena.tournaments.presentation.spectator_view import SpectatorView
from arena.tournaments.services import creation
from arena.tournaments.views.polling import page_cache
from spades import Rules
from tests.site.tournaments.helpers import (
    advance_and_reload,
    get_audit_log,
    get_playing_matches,
    get_user,
    open_tournament,
    play_match,
    play_round,
    play_to_end,
    start_tournament,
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


@pytest.fixture
def teacher(client):
    client.force_login(get_user("teacher"))
    return client


def test_times_are_typed_and_shown_again_in_the_organisers_zone(teacher):
    teacher.post("/tournaments/new/", FORM | {"starts_at": "2090-07-01T12:00"})
    tournament = Tournament.objects.get()
    assert tournament.starts_at == datetime(2090, 7, 1, 10, tzinfo=UTC)
    assert 'value="2090-07-01T12:00"' in teacher.get("/tournaments/cup/manage/settings/").text
    changed = FORM | {"starts_at": "2090-07-01T12:00", "boards": 6}
    teacher.post("/tournaments/cup/manage/settings/", changed)
    assert get_audit_log(tournament)[-1] == "changed the boards in a match"


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"format": "double-elimination", "rules": "three"}, "these rules have 3 sides"),
        ({"rules": "three", "rules_team_bidding": "true"}, "partners"),
        ({"boards": 101}, "from 1 to 100 boards"),
        ({"clock_move_ms": 1001}, "at most 1000 ms"),
        ({"starts_at": "2020-01-01T10:00"}, "This time has passed"),
        ({"deadline": "2090-01-02T10:00", "starts_at": "2090-01-01T10:00"}, "later than the start"),
        ({"starts_at": "2090-03-26T02:30"}, "may not exist"),
        ({"starts_at": "9999-12-31T23:59", "time_zone": "Etc/GMT+12"}, "before the year 3000"),
        ({"time_zone": "../etc"}, "valid choice"),
    ],
)
def test_settings_that_make_no_sense_are_refused_and_what_was_typed_is_kept(
    teacher, change, reason
):
    page = teacher.post("/tournaments/new/", FORM | {"description": "Long text"} | change).text
    assert reason in page
    assert "Long text" in page
    assert not Tournament.objects.exists()


@pytest.mark.parametrize(
    ("cap", "value", "reason"),
    [
        ("SPAR_TOURNAMENTS_PER_DAY", 1, "Too many new tournaments"),
        ("SPAR_TOURNAMENTS_PER_DAY", 0, "only staff"),
        ("SPAR_TOURNAMENTS_UNFINISHED", 1, "Finish or cancel one"),
    ],
)
def test_the_operator_limits_how_many_tournaments_one_person_makes(
    teacher, settings, cap, value, reason
):
    setattr(settings, cap, value)
    teacher.post("/tournaments/new/", FORM)
    assert reason in teacher.post("/tournaments/new/", FORM).text
    assert Tournament.objects.count() == value


@pytest.mark.parametrize("name", ["new", "日本", "Cup"])
def test_any_name_gets_an_address_of_its_own(teacher, name):
    open_tournament(0)
    assert (
        "The tournament is open"
        in teacher.post("/tournaments/new/", FORM | {"name": name}, follow=True).text
    )
    assert (
        teacher.get(Tournament.objects.last().get_absolute_url()).context["tournament"].name == name
    )


def test_a_name_and_a_description_stay_text(client):
    open_tournament(
        0, name="<b>Cup</b>", description="**Bold** <script>x</script> [a](javascript:x)"
    )
    page = client.get(Tournament.objects.get().get_absolute_url()).text
    assert "<strong>Bold</strong>" in page
    assert not any(markup in page for markup in ["<b>Cup", "<script>x", 'href="javascript'])


def test_a_co_organiser_can_act_until_removed_and_it_is_all_on_the_record(client):
    tournament = start_tournament()
    creation.add_organiser(tournament, tournament.creator, get_user("helper").username.upper())
    client.force_login(get_user("helper"))
    client.post("/tournaments/cup/manage/pause/")
    client.post("/tournaments/cup/manage/remove-organiser/", {"username": "helper"})
    assert client.post("/tournaments/cup/manage/resume/").status_code == 403
    client.logout()
    page = client.get("/tournaments/cup/record/").text
    assert "<strong>helper</strong> paused the tournament." in page


def test_a_poll_costs_one_query_until_there_is_news(client, django_assert_num_queries):
    tournament = start_tournament(8)
    poll = f"/tournaments/cup/?revision={tournament.revision}"
    client.force_login(get_user("pupil1"))
    with django_assert_num_queries(1):
        assert client.get(poll).status_code == 204
    play_match(get_playing_matches(tournament)[0])
    advance_and_reload(tournament)
    news = client.get(poll).text
    assert "<html" not in news
    assert "meets the winner of bot4 v bot5 next" in news
    client.logout()
    with django_assert_num_queries(1):
        assert "side won" in client.get(poll).text


@pytest.mark.parametrize("format", ["double-elimination", "round-robin", "swiss"])
def test_no_page_needs_more_queries_for_more_entrants(teacher, format):
    def counts(size):
        tournament = play_round(start_tournament(size, name=f"Cup {size}", format=format))
        parts = ["", "standings/", "cross-table/", "matches/", "entrants/", "entrants/bot1/"]
        parts += ["about/", "record/", "screen/", "manage/matches/", "standings.csv"]
        urls = [f"/tournaments/{tournament.slug}/{part}" for part in parts]
        urls += [f"/api/v1/tournaments/{tournament.slug}/{p}/" for p in ("fixtures", "entries")]
        for url in [*urls, "/tournaments/", "/api/v1/tournaments/"]:
            page_cache.clear()
            with CaptureQueriesContext(connection) as queries:
                assert teacher.get(url, follow=True).status_code == 200
            yield len(queries)

    few = list(counts(5))
    assert list(counts(10)) == few
    assert max(few) < 20


def test_the_cross_table_reads_from_the_row(client):
    play_to_end(start_tournament(3, format="round-robin"))
    table = client.get("/tournaments/cup/cross-table/").context["table"]
    marks = [[cell and cell[0].text for cell in row.cells] for row in table.rows]
    assert marks == [[None, "1", "1"], ["0", None, "1"], ["0", "0", None]]


def test_the_csv_is_marked_as_utf8_and_holds_no_formula(client):
    play_to_end(start_tournament(2))
    user = get_user("pupil1")
    user.username = "+Åse"
    user.save()
    data = client.get("/tournaments/cup/standings.csv").getvalue()
    assert data.startswith(b"\xef\xbb\xbfRank,Bot,")
    first, second = csv.DictReader(io.StringIO(data.decode("utf-8-sig")))
    assert (first["Rank"], first["Bot"], first["Entered by"]) == ("1", "bot1", "'+Åse")
    assert int(second["Margin"]) < 0


@pytest.mark.parametrize(
    ("format", "size"), [("single-elimination", 21), ("double-elimination", 13)]
)
def test_however_a_bracket_is_cut_no_box_covers_another_and_every_line_runs_forwards(format, size):
    shown = SpectatorView(
        start_tournament(size, format=format, third_place=format.startswith("single"))
    )
    tree = BracketTree(shown, shown.knockout)
    assert len(BracketLayout(tree.roots).boxes) == (
        size if format.startswith("single") else 2 * size - 2
    )
    for round in range(1, tree.last_round + 1):
        for roots in [tree.since(round), *split_into_slides(tree.since(round), rows=3, columns=3)]:
            boxes = {box.node.number: box for box in BracketLayout(roots).boxes}
            for a, b in combinations(boxes.values(), 2):
                assert abs(a.x - b.x) > BOX_WIDTH or abs(a.y - b.y) > BOX_HEIGHT
            for box in boxes.values():
                assert all(boxes[child.number].x < box.x for child in box.node.children)


def test_a_class_of_thirty_is_folded_onto_one_screen(client):
    start_tournament(30, third_place=True)
    (drawing,) = client.get("/tournaments/cup/screen/").context["drawings"]
    assert len(drawing.boxes) == 30
    assert drawing.width > 2 * drawing.height
    for a, b in combinations(drawing.boxes, 2):
        assert abs(a.x - b.x) > BOX_WIDTH or abs(a.y - b.y) > BOX_HEIGHT


@pytest.mark.parametrize("rules", ["classic", "three"])
def test_a_large_cross_table_in_blocks_holds_the_same_as_a_whole_one(monkeypatch, rules):
    rules = Rules.named(rules).with_options(["max_rounds=1"])
    shown = SpectatorView(play_to_end(start_tournament(5, format="round-robin", rules=rules)))

    def cells(down, across):
        table = cross_table.build_cross_table(shown, down, across)
        return {
            (row.line.entrant.seed, other.entrant.seed): marks
            for row in table.rows
            for other, marks in zip(table.opponents, row.cells, strict=True)
        }

    whole = cells(1, 1)
    assert all(marks for (one, other), marks in whole.items() if one != other)
    urls = {mark.url for marks in whole.values() for mark in marks or []}
    assert urls == {match.get_absolute_url() for match in Match.objects.all()}

    monkeypatch.setattr(cross_table, "WHOLE", 2)
    monkeypatch.setattr(cross_table, "BLOCK", 2)
    assert cross_table.get_block_labels(5) == ["1–2", "3–4", "5–5"]
    parts = [cells(down, across) for down in (1, 2, 3) for across in (1, 2, 3)]
    assert {place: marks for part in parts for place, marks in part.items()} == whole
