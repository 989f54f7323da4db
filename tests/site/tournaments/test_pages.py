"""The spectators' pages: their cost, the cross-table, the bracket and the CSV file."""

import csv
import io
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
from arena.tournaments.views.polling import page_cache
from spades import Rules
from tests.site.tournaments.helpers import (
    advance_and_reload,
    get_playing_matches,
    get_user,
    open_tournament,
    play_match,
    play_round,
    play_to_end,
    start_tournament,
)


def test_html_in_a_name_or_a_description_is_escaped(client):
    open_tournament(
        0, name="<b>Cup</b>", description="**Bold** <script>x</script> [a](javascript:x)"
    )
    page = client.get(Tournament.objects.get().get_absolute_url()).text
    assert "<strong>Bold</strong>" in page
    assert not any(markup in page for markup in ["<b>Cup", "<script>x", 'href="javascript'])


def test_a_poll_costs_one_query_until_the_revision_changes(client, django_assert_num_queries):
    tournament = start_tournament(8)
    poll = f"/tournaments/cup/?revision={tournament.revision}"
    client.force_login(get_user("pupil1"))
    with django_assert_num_queries(1):
        assert client.get(poll).status_code == 204
    play_match(get_playing_matches(tournament)[0])
    advance_and_reload(tournament)
    update = client.get(poll).text
    assert "<html" not in update
    assert "plays against the winner of bot4 v bot5 next" in update
    client.logout()
    with django_assert_num_queries(1):
        assert "side won" in client.get(poll).text


@pytest.mark.parametrize(
    "format",
    [
        pytest.param("double-elimination", marks=pytest.mark.slow),
        pytest.param("round-robin", marks=pytest.mark.slow),
        "swiss",
    ],
)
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


def test_a_cross_table_cell_has_the_match_points_of_the_rows_bot(client):
    play_to_end(start_tournament(3, format="round-robin"))
    table = client.get("/tournaments/cup/cross-table/").context["table"]
    items = [[cell and cell[0].text for cell in row.cells] for row in table.rows]
    assert items == [[None, "1", "1"], ["0", None, "1"], ["0", "0", None]]


def test_the_csv_is_marked_as_utf8_and_contains_no_formula(client):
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
    ("format", "size"),
    [pytest.param("single-elimination", 21, marks=pytest.mark.slow), ("double-elimination", 13)],
)
def test_in_any_part_of_a_bracket_boxes_do_not_overlap_and_connectors_run_forwards(format, size):
    view = SpectatorView(
        start_tournament(size, format=format, third_place=format.startswith("single"))
    )
    tree = BracketTree(view, view.knockout)
    assert len(BracketLayout(tree.roots).boxes) == (
        size if format.startswith("single") else 2 * size - 2
    )
    for round in range(1, tree.last_round + 1):
        for roots in [
            tree.get_roots_from(round),
            *split_into_slides(tree.get_roots_from(round), rows=3, columns=3),
        ]:
            boxes = {box.node.number: box for box in BracketLayout(roots).boxes}
            for a, b in combinations(boxes.values(), 2):
                assert abs(a.x - b.x) > BOX_WIDTH or abs(a.y - b.y) > BOX_HEIGHT
            for box in boxes.values():
                assert all(boxes[child.number].x < box.x for child in box.node.children)


def test_a_class_of_thirty_is_folded_onto_one_screen(client):
    start_tournament(30, third_place=True)
    (layout,) = client.get("/tournaments/cup/screen/").context["bracket_slides"]
    assert len(layout.boxes) == 30
    assert layout.width > 2 * layout.height
    for a, b in combinations(layout.boxes, 2):
        assert abs(a.x - b.x) > BOX_WIDTH or abs(a.y - b.y) > BOX_HEIGHT


@pytest.mark.parametrize("rules", [pytest.param("classic", marks=pytest.mark.slow), "three"])
def test_a_cross_table_in_blocks_has_the_same_cells_as_a_whole_one(monkeypatch, rules):
    rules = Rules.named(rules).with_options(["max_rounds=1"])
    view = SpectatorView(play_to_end(start_tournament(5, format="round-robin", rules=rules)))

    def cells(down, across):
        table = cross_table.build_cross_table(view, down, across)
        return {
            (row.entrant.seed, other.entrant.seed): items
            for row in table.rows
            for other, items in zip(table.opponents, row.cells, strict=True)
        }

    whole = cells(1, 1)
    assert all(items for (one, other), items in whole.items() if one != other)
    urls = {item.url for items in whole.values() for item in items or []}
    assert urls == {match.get_absolute_url() for match in Match.objects.all()}

    monkeypatch.setattr(cross_table, "MAX_UNSPLIT_SIZE", 2)
    monkeypatch.setattr(cross_table, "BLOCK_SIZE", 2)
    assert cross_table.get_block_labels(5) == ["1–2", "3–4", "5–5"]
    parts = [cells(down, across) for down in (1, 2, 3) for across in (1, 2, 3)]
    assert {place: items for part in parts for place, items in part.items()} == whole
