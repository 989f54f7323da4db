"""Every view of a tournament shows the same result for each match."""

import csv
import io
import random
import re
from collections import Counter

import pytest

from arena.games import match_report
from arena.games.models import Match
from arena.games.templatetags.games import match_table
from arena.tournaments.presentation import cross_table, entry_summary
from arena.tournaments.presentation.bracket_tree import BracketTree
from arena.tournaments.presentation.spectator_view import SpectatorView
from arena.tournaments.services.cancellation import cancel_tournament
from arena.tournaments.services.settings import change_settings
from spades import Rules
from tests.site.tournaments.helpers import (
    advance_and_reload,
    disqualify,
    get_entry,
    get_playing_matches,
    get_ranking,
    play_match,
    play_round,
    play_to_end,
    reveal_rounds,
    start_tournament,
    withdraw,
)

THREE, SOLO = (Rules(table=table, max_rounds=1) for table in ("three", "solo"))
FORMATS = {
    "round robin": {"format": "round-robin"},
    "round robin and knockout": {"format": "round-robin", "top": 3},
    "round robin of three sides": {"format": "round-robin", "rules": THREE},
    "swiss and knockout": {"format": "swiss", "top": 4, "third_place": True},
    "swiss of four sides": {"format": "swiss", "rules": SOLO},
    "single elimination": {"format": "single-elimination", "third_place": True},
    "double elimination": {"format": "double-elimination"},
}
CELL_MATCH_POINTS = {"1": 1, "W": 1, "½": 0.5, "D": 0.5, "0": 0, "L": 0, "–": 0, "v": 0}


def get_api_results(client, path):
    return client.get(f"/api/v1/{path}").json()["results"]


def get_csv_rows(client):
    text = client.get("/tournaments/cup/standings.csv").getvalue().decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


def assert_views_agree(client, tournament):
    """Compare every other view of the results with the API's list of fixtures."""
    view = SpectatorView(tournament)
    fixtures = {f["key"]: f for f in get_api_results(client, "tournaments/cup/fixtures/")}
    ranks = {key: {s["bot"]: s["rank"] for s in f["sides"]} for key, f in fixtures.items()}
    table = get_api_results(client, "tournaments/cup/standings/")
    assert_standings_follow(tournament, fixtures.values(), table)
    assert [
        (int(row["Rank"]), row["Bot"], float(row["Points"]), int(row["Won"]), int(row["Games"]))
        for row in get_csv_rows(client)
    ] == [(s["rank"], s["bot"], s["points"], s["won"], s["games"]) for s in table]
    if tournament.format.has_league:
        assert add_up_cross_table(view) == [row["points"] for row in table]

    pairings = [
        p for each in tournament.entries.all() for p in entry_summary.get_entry_pairings(view, each)
    ]
    if view.knockout:
        pairings += filter(
            None, (n.pairing for n in BracketTree(view, view.knockout).nodes.values())
        )
    for pairing in pairings:
        assert {s.entrant.name: s.rank for s in pairing.sides} == ranks[pairing.fixture.key]

    settled = {f["match"]: ranks[k] for k, f in fixtures.items() if f["match"] and is_settled(f)}
    finished = get_api_results(client, "matches/?state=finished")
    assert {m["id"]: {b["bot"]: b["rank"] for b in m["bots"]} for m in finished} == settled
    for row in match_table(Match.objects.filter(pk__in=settled))["rows"]:
        firsts = [bot for bot, rank in settled[row["match"].pk].items() if rank == 1]
        assert (row["winner"] and row["winner"].bot.name) == (
            firsts[0] if len(firsts) == 1 else None
        )
        assert re.findall(r"bot\d", match_report.describe_outcome(row["match"])[0]) == firsts

    assert all(row["state"] == "entered" for row in table if row["rank"] == 1)
    if tournament.state == "finished":
        placed = {s["bot"]: s["rank"] for s in table if s["state"] != "disqualified"}
        entries = get_api_results(client, "tournaments/cup/entries/")
        assert {e["bot"]: e["rank"] for e in entries if e["rank"]} == placed


def add_up_cross_table(view):
    """Work out each row's match points from what the cross-table shows, as a reader would."""
    rows = cross_table.build_cross_table(view, 1, 1).rows

    def read(item, column):
        first, *rest = item.text.replace(",", "").split()
        if first == "bye":
            return view.tournament.format.bye_points if item.outcome == "won" else 0
        if first in CELL_MATCH_POINTS:
            return CELL_MATCH_POINTS[first]
        # "2nd v 1, 3, 4" gives this bot's place, and the rows that have its opponents' places.
        place = int(first[0])
        others = [int(rows[int(rank) - 1].cells[column][0].text[0]) for rank in rest[1:]]
        if item.tooltip.endswith(("walkover", "forfeit")) and place >= max(others):
            return 0
        return sum(1 if place < other else 0.5 if place == other else 0 for other in others)

    return [
        sum(read(item, column) for column, cell in enumerate(row.cells) for item in cell or [])
        for row in rows
    ]


def is_settled(fixture):
    return fixture["stage"] == "settled"


def assert_standings_follow(tournament, fixtures, table):
    firsts, lost, games_won = Counter(), Counter(), Counter()
    for fixture in filter(is_settled, fixtures):
        counts = not tournament.top or fixture["round"] <= tournament.progress.league_rounds
        for side in fixture["sides"] if counts and len(fixture["sides"]) > 1 else []:
            (firsts if side["rank"] == 1 else lost)[side["bot"]] += 1
            games_won[side["bot"]] += side["wins"] or 0
    for row in table:
        bot = row["bot"]
        assert (row["won"] + row["drawn"], row["lost"]) == (firsts[bot], lost[bot])
        assert row["games_won"] == games_won[bot]
        if tournament.format.has_league and row["state"] == "disqualified":
            assert (row["points"], row["games"]) == (0, 0)


SLOW = [pytest.mark.slow, pytest.mark.one_database]
QUICK_CASES = {("round robin and knockout", 1), ("swiss of four sides", 0)}


@pytest.mark.parametrize(
    ("name", "seed"),
    [
        pytest.param(name, seed, marks=[] if (name, seed) in QUICK_CASES else SLOW)
        for name in FORMATS
        for seed in range(2)
    ],
)
def test_all_views_agree_whoever_leaves_and_when(client, name, seed):
    rng = random.Random(f"{name} {seed}")
    tournament = start_tournament(5, hold_back=bool(seed % 2), **FORMATS[name])
    while tournament.state != "finished":
        matches = get_playing_matches(tournament)
        for match in rng.sample(matches, rng.randint(0, len(matches))):
            play_match(match, lambda seeds: rng.choice([*seeds, *seeds, None]))
        entry = get_entry(tournament, rng.randint(1, 5))
        if rng.random() < 0.35 and entry.state != "disqualified":
            leave = rng.choice([withdraw, disqualify]) if entry.state == "entered" else disqualify
            leave(tournament, entry.seed)
        tournament = advance_and_reload(tournament)
        if tournament.is_held_back(tournament.completed_rounds) and (
            not matches or rng.random() < 0.4
        ):
            reveal_rounds(tournament)
        assert_views_agree(client, tournament)
    if champion := tournament.entries.filter(rank=1).first():
        assert_views_agree(client, disqualify(tournament, champion.seed))


def test_a_match_that_a_disqualified_bot_won_is_awarded_to_its_opponent(client):
    tournament = play_to_end(start_tournament(2, format="round-robin"))
    disqualify(tournament, 1)
    page = client.get(Match.objects.get().get_absolute_url()).text
    assert "The match is awarded to bot2." in page
    assert "forfeited by bot1" in page
    assert ">Awarded<" in client.get("/matches/").text


def test_byes_give_no_match_points_in_a_knockout(client):
    play_to_end(start_tournament(3))
    assert [(row["Points"], row["Byes"]) for row in get_csv_rows(client)] == [
        ("1", "1"), ("1", "0"), ("0", "0"),
    ]  # fmt: skip


def test_a_champion_who_waits_for_the_match_for_third_place_is_not_out(client):
    tournament = play_round(start_tournament(third_place=True))
    play_match(next(match for match in get_playing_matches(tournament) if match.label == "Final"))
    advance_and_reload(tournament)
    assert "is 1st of 4" in client.get("/tournaments/cup/entrants/bot1/").text
    assert (
        "has been knocked out, in 2nd place" in client.get("/tournaments/cup/entrants/bot2/").text
    )


def test_nobody_is_out_in_first_place_when_a_knockout_is_cancelled(client):
    tournament = start_tournament()
    cancel_tournament(tournament, tournament.creator)
    page = client.get("/tournaments/cup/entrants/bot1/").text
    assert "was 1st of 4 when the tournament was cancelled" in page
    assert "knocked out" not in page


def test_second_of_four_is_shown_as_second(client):
    play_to_end(start_tournament(4, format="swiss", rounds=1, rules=SOLO))
    second = Match.objects.get().participants.filter(rank=2).first().bot
    table = client.get("/tournaments/cup/cross-table/").context["table"]
    assert [row.cells[0][0].text for row in table.rows[:2]] == ["1st v 2, 3, 4", "2nd v 1, 3, 4"]
    assert "0–1–0–0" in client.get("/tournaments/cup/standings/").text
    assert "2nd of 4" in client.get(second.get_absolute_url()).text


@pytest.mark.parametrize("leave", [pytest.param(withdraw, marks=pytest.mark.slow), disqualify])
def test_a_bot_that_leaves_a_show_does_not_play_its_final(leave):
    tournament = reveal_rounds(play_to_end(start_tournament(8, hold_back=True)))
    untouched = tournament.fixtures.get(key="upper-2-2").match
    old_final = tournament.fixtures.get(key="upper-3-1").match
    tournament = leave(tournament, 1)
    assert [match.fixture.seeds for match in get_playing_matches(tournament)] == [[4, 2]]
    assert tournament.fixtures.get(key="upper-2-2").match == untouched
    old_final.refresh_from_db()
    assert (old_final.state, old_final.held_back) == ("void", True)
    tournament = reveal_rounds(play_to_end(tournament), 2)
    assert (tournament.state, get_ranking(tournament)[:2]) == ("finished", [2, 4])


@pytest.mark.slow
@pytest.mark.one_database
def test_a_bot_that_leaves_a_swiss_show_is_not_paired_again():
    tournament = reveal_rounds(
        play_to_end(start_tournament(6, format="swiss", rounds=3, top=2, hold_back=True))
    )
    tournament = play_to_end(disqualify(tournament, 1))
    fixtures = get_entry(tournament, 1).fixtures.order_by("round")
    assert [(f.round, f.result["decided"]) for f in fixtures] == [(1, "play"), (2, "walkover")]
    assert get_ranking(reveal_rounds(tournament, 3))[0] == 2


def test_the_full_screen_shows_the_last_league_round_and_the_final_table(client):
    tournament = reveal_rounds(
        play_to_end(start_tournament(format="round-robin", top=2, hold_back=True)), 3
    )
    page = client.get("/tournaments/cup/screen/").text
    for part in ("Standings</caption>", "<h2>Round 3", "<h2>Next: Final"):
        assert part in page
    reveal_rounds(tournament)
    assert 'class="bracket' in client.get("/tournaments/cup/screen/").text


def test_holding_back_after_the_start_publishes_no_round_that_is_still_to_be_played(client):
    tournament = start_tournament(6, format="round-robin")
    change_settings(tournament, tournament.creator, {"hold_back": True})
    tournament = play_to_end(tournament)
    assert (tournament.revealed, tournament.progress.played_matches) == (0, 0)
    assert get_api_results(client, "matches/") == []
