"""A gauntlet: its settings, its deals, its scores and its pages."""

import csv
import io

import pytest

from arena.bots.file_deletion import delete_files
from arena.bots.models import Bot, Version
from arena.common.exceptions import UserError
from arena.games.models import Match
from arena.jobs.models import Job
from arena.tournaments.models import Tournament
from arena.tournaments.presentation.dashboard import build_dashboard
from arena.tournaments.presentation.scores import get_score_table
from arena.tournaments.services import match_queue
from arena.tournaments.services.cancellation import cancel_tournament
from arena.tournaments.services.opponents import update_versions
from arena.tournaments.services.play_again import play_match_again
from arena.tournaments.services.settings import change_settings
from arena.tournaments.services.start import request_start
from spades import Rules
from tests.site import factories
from tests.site.factories import crashing_strategy, reckless_strategy
from tests.site.tournaments.helpers import (
    advance_and_reload,
    disqualify,
    finish_checks,
    get_entry,
    get_playing_matches,
    get_scorecards,
    get_user,
    open_gauntlet,
    open_tournament,
    play_gauntlet,
    reveal_rounds,
    start_gauntlet,
    withdraw,
)

API = "/api/v1/tournaments/"
BOTH = ("house:steady", "house:wild")
FORM = {"name": "Cup", "format": "gauntlet", "boards": 1, "entries_per_person": 1}
FORM |= {"rules": "classic", "clock_move_ms": 50, "clock_bank_ms": 5000, "seeding": "elo"}
FORM |= {"time_zone": "UTC", "public": True, "open_entry": True}


@pytest.mark.parametrize("table", ["partners", "two", "three", "solo"])
def test_a_result_depends_neither_on_classmates_nor_on_the_order_of_entry(table):
    settings = {"rules": Rules(table=table, max_rounds=1), "boards": 2}
    alone = open_gauntlet(1, name="Alone", **settings)
    crowd = open_gauntlet(3, **settings)
    Tournament.objects.update(secret_seed="the same in both")
    for tournament in (alone, crowd):
        request_start(tournament, tournament.creator)

    def cautious(request):
        return 2 if request["type"] == "bid" else request["legal"][0]

    crowd = play_gauntlet(crowd, bot1=cautious, bot2=reckless_strategy, bot3=cautious)
    alone = advance_and_reload(alone)
    assert alone.state == crowd.state == "finished"
    cards = get_scorecards(crowd)
    assert cards["bot1"].total == cards["bot3"].total == get_scorecards(alone)["bot1"].total
    assert cards["bot2"].total.points.value < cards["bot1"].total.points.value
    assert [get_entry(crowd, number).rank for number in (1, 2, 3)] == [1, 3, 1]
    assert len({match.seed for match in Match.objects.filter(kind="tournament")}) == 1


@pytest.mark.parametrize(("table", "share"), [("partners", 1 / 2), ("three", 1 / 3)])
def test_a_copy_of_the_opponent_scores_exactly_even_and_passes_at_that_mark(table, share):
    rules = Rules(table=table, max_rounds=2)
    tournament = start_gauntlet(1, rules=rules, boards=2, pass_marks={"house:steady": share})
    card = get_scorecards(play_gauntlet(tournament))["bot1"]
    assert (card.total.win_share.value, card.total.points.value) == pytest.approx((share, 0))
    assert card.passed


def test_crashing_scores_below_the_worst_play():
    tournament = play_gauntlet(start_gauntlet(), bot1=crashing_strategy, bot2=reckless_strategy)
    crashed, reckless = (get_scorecards(tournament)[f"bot{n}"].total for n in (1, 2))
    assert crashed.win_share.value == 0
    assert crashed.points.value == -550 < reckless.points.value
    assert [row.faults for row in tournament.progress.standings] == [0, 2]


def test_the_api_creates_a_gauntlet_and_reports_its_scores(teacher):
    for name in BOTH:
        factories.make_bot(name)
    body = {"name": "Cup", "format": "gauntlet", "opponents": BOTH, "boards": 2}
    body |= {"pass_marks": {"house:wild": 0.9}, "rules": {"max_rounds": 1}}
    created = teacher.post(API, body, "application/json").json()
    assert created["opponents"] == list(BOTH) and created["pass_marks"] == {"house:wild": 0.9}
    assert created["opponent_versions"] == dict.fromkeys(BOTH, 1)
    assert teacher.get(API).json()["results"] == [created]
    teacher.post(API + "cup/entries/", {"bot": "house:steady"})
    tournament = finish_checks(Tournament.objects.get())
    assert teacher.post(API + "cup/start/").status_code == 200
    play_gauntlet(tournament)
    (row,) = teacher.get(API + "cup/standings/").json()["results"]
    score = row["score"]
    assert (row["games"], score["win_share"], score["passed"]) == (8, 0.75, True)
    assert score["points_low"] < score["points"] < score["points_high"]
    results = [(each["bot"], each["win_share"], each["passed"]) for each in score["opponents"]]
    assert results == [("house:steady", 0.5, None), ("house:wild", 1, True)]
    fixture = teacher.get(API + "cup/fixtures/?round=2").json()["results"][0]
    assert [side["bot"] for side in fixture["sides"]] == list(BOTH)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"opponents": []}, "needs from 1 to 8 opponents"),
        ({"opponents": ["nobody"]}, "nobody cannot be an opponent"),
        ({"opponents": ["bot1"]}, "bot1 cannot be an opponent"),
        ({"opponents": ["house:steady", "HOUSE:steady"]}, "more than once"),
        ({"pass_marks": {"house:steady": 40}}, "from 0 to 1"),
        ({"pass_marks": {"house:wild": 0.4}}, "is not an opponent"),
        ({"format": "swiss", "opponents": ["house:wild"]}, "Only a gauntlet has opponents"),
        ({"top": 2}, "cannot be followed by a knockout"),
    ],
)
def test_bad_settings_are_refused_and_change_nothing(teacher, change, message):
    open_gauntlet(1, pass_marks={"house:steady": 0.5})
    factories.make_bot("house:wild")
    before = teacher.get(API + "cup/").json()
    response = teacher.patch(API + "cup/", change, "application/json")
    assert response.status_code == 400 and message in response.text
    assert teacher.get(API + "cup/").json() == before


def test_the_form_sets_opponents_and_after_the_start_only_pass_marks(teacher):
    steady, wild = map(factories.make_bot, BOTH)
    mark, unused = f"pass_mark_{steady.pk}", f"pass_mark_{wild.pk}"
    data = FORM | {"opponents": ["house:steady"], unused: "nonsense", "top": 4}
    assert "40, not 0.4" in teacher.post("/tournaments/new/", data | {mark: "0.4"}).text
    assert "needs from 1 to 8" in teacher.post("/tournaments/new/", FORM).text
    teacher.post("/tournaments/new/", data | {mark: "37.5"})
    assert Tournament.objects.get().pass_marks == {"house:steady": 0.375}
    teacher.post("/tournaments/cup/manage/settings/", data | {"format": "swiss", mark: "37.5"})
    assert not Tournament.objects.get().opponent_set.exists()

    started = start_gauntlet(1, name="Exam", opponents=BOTH)
    url = "/tournaments/exam/manage/settings/"
    assert 'name="opponents"' not in teacher.get(url).text
    teacher.post(url, {"name": "Exam", "public": True, unused: "60"})
    assert advance_and_reload(started).pass_marks == {"house:wild": 0.6}
    assert started.audit_log.last().text == "changed the pass marks"
    assert started.audit_log.last().reason == "Pass mark against house:wild: from none to 60%."


def test_an_opponent_keeps_its_version_until_the_organiser_updates_it():
    reference = factories.make_bot("reference", get_user("teacher"))
    tournament = open_gauntlet(1, opponents=["reference"])
    factories.pass_checks()
    factories.make_version(reference)
    change_settings(tournament, tournament.creator, {"opponents": ["reference"], "boards": 2})
    assert tournament.opponents[0].version.number == 1
    with pytest.raises(UserError, match="is an opponent in Cup"):
        delete_files(reference.versions.get(number=1))
    update_versions(tournament, tournament.creator)
    factories.make_version(reference)
    request_start(tournament, tournament.creator)
    (match,) = get_playing_matches(advance_and_reload(tournament))
    assert match.participants.last().version.number == 2
    with pytest.raises(UserError, match="cannot change its opponents"):
        update_versions(tournament, tournament.creator)


def test_the_organiser_is_warned_of_an_opponent_that_fails_its_check():
    tournament = finish_checks(open_gauntlet(1), factories.FAILED_CHECKLIST)
    assert "house:steady v1 failed its check" in build_dashboard(tournament).start_confirmation


def test_the_start_waits_for_an_opponent_to_be_built():
    factories.make_bot("house:steady")
    Bot.objects.update(live_version=None)
    Version.objects.update(state="building", package="")
    tournament = start_gauntlet(1)
    assert tournament.is_starting and not Match.objects.exists()
    Version.objects.filter(package="").update(state="failed")
    tournament = advance_and_reload(tournament)
    assert tournament.state == "open" and "could not be built" in tournament.audit_log.last().reason


@pytest.mark.parametrize("hold_back", [False, True])
def test_no_deal_is_shown_until_the_finish(client, hold_back):
    tournament = start_gauntlet(1, opponents=BOTH, hold_back=hold_back)
    first = factories.play_match(get_playing_matches(tournament)[0])
    tournament = advance_and_reload(tournament)
    assert bool(get_scorecards(tournament)["bot1"].total) != hold_back
    if hold_back:
        reveal_rounds(tournament)
        change_settings(tournament, tournament.creator, {"hold_back": False})
    client.force_login(get_user("pupil1"))
    assert client.get(API + "cup/standings/").json()["results"][0]["score"]["win_share"] == 1
    assert client.get(API + "cup/fixtures/").json()["results"][0]["match"] is None
    assert client.get(f"/api/v1/matches/{first.pk}/").status_code == 404
    play_gauntlet(tournament)
    assert client.get(f"/api/v1/matches/{first.pk}/").json()["seed"] == first.seed


def test_cancelling_publishes_the_matches():
    tournament = start_gauntlet(1)
    cancel_tournament(tournament, tournament.creator)
    assert not Match.objects.get().held_back


def test_a_match_is_played_again_on_the_same_deals():
    tournament = play_gauntlet(start_gauntlet(1), bot1=crashing_strategy)
    play_match_again(tournament, tournament.creator, "round-1-1", "The machine was busy.")
    tournament = play_gauntlet(tournament)
    voided, again = Match.objects.order_by("pk")
    assert voided.state == "void" and voided.seed == again.seed
    assert get_scorecards(tournament)["bot1"].total.win_share.value == 0.5


def test_those_who_leave_come_last_and_change_no_other_score():
    tournament = withdraw(start_gauntlet(3), 1)
    tournament = play_gauntlet(tournament, bot3=reckless_strategy)
    before = get_scorecards(tournament)["bot3"].total
    cards = get_scorecards(disqualify(tournament, 2))
    assert [(name, card.total) for name, card in cards.items()] == [
        ("bot3", before),
        ("bot1", None),
        ("bot2", None),
    ]


def test_a_large_gauntlet_queues_its_matches_a_few_at_a_time(monkeypatch):
    monkeypatch.setattr(match_queue, "BACKLOG_JOBS", 5)
    tournament = start_gauntlet(4, opponents=BOTH)
    assert Job.objects.filter(kind="play").count() == 5
    assert play_gauntlet(tournament).progress.played_matches == 8


def test_the_csv_and_the_score_table_have_each_opponents_columns(client):
    tournament = start_gauntlet(opponents=BOTH, pass_marks={"house:steady": 0.5})
    tournament = play_gauntlet(tournament, bot1=reckless_strategy)
    text = b"".join(client.get("/tournaments/cup/standings.csv").streaming_content)
    best, worst = csv.DictReader(io.StringIO(text.decode("utf-8-sig")))
    assert (best["Bot"], best["Win share (%)"], best["Passed"]) == ("bot2", "75.0", "yes")
    assert (worst["Win share against house:steady (%)"], worst["Passed"]) == ("0.0", "no")
    assert float(worst["Points per deal low"]) < float(worst["Points per deal"]) < 0
    table = get_score_table(tournament)
    row = dict(zip(table.header, table.rows[get_entry(tournament, 2).pk], strict=True))
    assert {key: "" if cell is None else str(cell) for key, cell in row.items()}.items() <= (
        best.items()
    )


def test_there_is_no_overall_result_until_every_opponent_has_been_played(client):
    tournament = start_gauntlet(1, opponents=BOTH)
    factories.play_match(get_playing_matches(tournament)[0])
    tournament = advance_and_reload(tournament)
    assert 'data-label="Overall"><span>–' in client.get("/tournaments/cup/").text
    play_gauntlet(tournament)
    assert 'data-label="Overall"><span><strong>' in client.get("/tournaments/cup/").text


def test_the_score_table_has_an_empty_row_for_an_entry_that_has_not_played():
    table = get_score_table(open_tournament(1))
    assert list(table.rows.values()) == [[None] * len(table.header)]


def test_every_page_shows_a_gauntlet_at_every_stage(teacher):
    def read_pages():
        paths = ["", "entrants/", "entrants/bot1/", "about/", "screen/", "matches/", "enter/"]
        paths += [f"manage/{each}" for each in ("", "settings/", "practice/", "extensions/")]
        responses = {path: teacher.get(f"/tournaments/cup/{path}", follow=True) for path in paths}
        assert {response.status_code for response in responses.values()} == {200}
        return {path: response.text for path, response in responses.items()}

    tournament = open_gauntlet(1, opponents=BOTH, pass_marks={"house:wild": 0.8})
    assert "To pass, win <strong>80%</strong>" in read_pages()[""]
    request_start(tournament, tournament.creator)
    tournament = advance_and_reload(tournament)
    assert "0 of 2 matches played" in read_pages()["manage/"]
    play_gauntlet(tournament)
    pages = read_pages()
    assert all("75.0%" in pages[path] for path in ("", "screen/", "entrants/bot1/"))
    assert "and has passed" in pages["entrants/bot1/"]
    assert "won by" not in teacher.get("/tournaments/").text
