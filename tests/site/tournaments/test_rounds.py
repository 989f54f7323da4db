from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from arena.accounts.models import Notice
from arena.bots.models import Check
from arena.common.exceptions import UserError
from arena.games import lifecycle, match_report
from arena.games.models import Match
from arena.jobs import queue
from arena.jobs.models import Job
from arena.tournaments.models import Tournament
from arena.tournaments.presentation.dashboard import build_dashboard
from arena.tournaments.services import (
    creation,
    entries,
    entry_checks,
    match_queue,
    rounds,
    start,
    store,
)
from arena.tournaments.tasks import advance_tournaments
from ranking.tournaments import contest
from spades import Rules
from tests.site import factories
from tests.site.tournaments.helpers import (
    advance_and_reload,
    get_audit_log,
    get_entry,
    get_playing_matches,
    get_ranking,
    get_user,
    open_tournament,
    play_match,
    play_round,
    play_to_end,
    start_tournament,
)


@pytest.mark.parametrize(
    ("options", "matches"),
    [
        ({"format": "single-elimination", "third_place": True}, 5),
        ({"format": "double-elimination"}, 8),
        ({"format": "round-robin"}, 10),
        ({"format": "swiss", "top": 2}, 7),
        ({"format": "swiss", "rules": Rules(table="three", max_rounds=1)}, 3),
        ({"format": "round-robin", "rules": Rules(table="solo", max_rounds=1)}, 5),
    ],
    ids=lambda value: value["format"] if isinstance(value, dict) else value,
)
def test_every_format_runs_itself_to_a_winner(options, matches):
    tournament = play_to_end(start_tournament(5, **options))
    assert tournament.state == "finished"
    assert get_entry(tournament, 1).rank == 1
    assert Match.objects.filter(state="finished", tallied=True).count() == matches
    assert tournament.progress.played == matches
    assert Notice.objects.filter(text__contains="has finished").count() == 5


def test_it_starts_at_its_time_and_not_before():
    tournament = open_tournament(starts_at=timezone.now() + timedelta(hours=1))
    assert (tournament.state, get_playing_matches(tournament)) == ("open", [])
    Tournament.objects.update(starts_at=timezone.now())
    tournament = advance_and_reload(tournament)
    assert tournament.state == "running"
    assert [match.fixture.seeds for match in get_playing_matches(tournament)] == [[1, 4], [2, 3]]
    assert {match.label for match in get_playing_matches(tournament)} == {"Semi-finals"}


def test_with_too_few_at_its_time_it_waits_for_its_organiser():
    tournament = open_tournament(1)
    with pytest.raises(UserError, match="at least 2 entrants"):
        start.request_start(tournament, tournament.creator)
    Tournament.objects.update(starts_at=timezone.now())
    tournament = advance_and_reload(tournament)
    assert tournament.takes_entries
    assert "could not start" in Notice.objects.get(user=tournament.creator).text


def test_with_nothing_to_do_it_only_reads():
    start_tournament(), open_tournament(name="Later")
    with CaptureQueriesContext(connection) as queries:
        advance_tournaments()
    assert [query["sql"].split()[0] for query in queries] == ["SELECT"] * 5


def test_with_no_tournament_it_hardly_looks(django_assert_num_queries):
    play_to_end(start_tournament(2))
    with django_assert_num_queries(2):
        advance_tournaments()


def test_a_step_that_dies_half_way_is_taken_again_whole(monkeypatch):
    tournament = start_tournament()
    for match in get_playing_matches(tournament):
        play_match(match)
    with monkeypatch.context() as patch:
        patch.setattr(store, "link_matches", lambda *_: 1 / 0)
        with pytest.raises(RuntimeError):
            advance_and_reload(tournament)
    assert Tournament.objects.get().progress.played == 0
    tournament = advance_and_reload(advance_and_reload(tournament))
    assert [match.fixture.seeds for match in get_playing_matches(tournament)] == [[1, 2]]


def test_a_level_knockout_match_gets_more_boards_and_then_goes_to_the_better_seed():
    tournament = start_tournament(2)
    boards = []
    while matches := get_playing_matches(tournament):
        boards.append(matches[0].boards)
        tournament = play_round(tournament, lambda seeds: None)
    assert boards == [1, 3, 5, 7]
    assert tournament.fixtures.get().result["decided"] == "seed"
    assert get_ranking(tournament) == [1, 2]


def test_a_fault_loses_the_game():
    tournament = start_tournament(2)
    factories.play_match(
        get_playing_matches(tournament)[0],
        strategies=[factories.crashing_strategy, factories.reckless_strategy],
    )
    tournament = advance_and_reload(tournament)
    assert [(line.entrant, line.faults) for line in tournament.progress.standings] == [
        (2, 0),
        (1, 2),
    ]


def test_a_job_that_keeps_failing_puts_nobody_out_and_the_organiser_can_retry_it(client):
    tournament = start_tournament(2)
    Job.objects.update(state=Job.State.FAILED, failures=5)
    assert advance_and_reload(tournament).state == "running"
    client.force_login(tournament.creator)
    assert "1 job kept failing" in client.get("/tournaments/cup/manage/").text
    client.post("/tournaments/cup/manage/retry/")
    assert (queue.get_claimable_jobs().count(), build_dashboard(tournament).parked) == (1, 0)


def test_a_pause_holds_the_queue_and_the_draw():
    tournament = start_tournament()
    first, second = get_playing_matches(tournament)
    start.pause_tournament(tournament, tournament.creator)
    assert not queue.get_claimable_jobs().exists()
    play_match(first), play_match(second)
    tournament = advance_and_reload(tournament)
    assert (tournament.progress.played, get_playing_matches(tournament)) == (2, [])
    start.resume_tournament(tournament, tournament.creator)
    assert play_to_end(advance_and_reload(tournament)).state == "finished"


def test_cancelling_empties_the_queue_and_names_no_winner():
    tournament = play_round(start_tournament())
    start.cancel_tournament(tournament, tournament.creator, "Fire drill.")
    tournament = advance_and_reload(tournament)
    assert (tournament.state, Job.objects.count()) == ("cancelled", 0)
    assert not tournament.entries.exclude(rank=None).exists()
    with pytest.raises(UserError, match="cannot be resumed"):
        start.resume_tournament(tournament, tournament.creator)


def test_a_withdrawal_in_mid_match_gives_the_opponent_a_walkover():
    tournament = start_tournament(format="double-elimination")
    theirs = get_playing_matches(tournament)[0]
    entries.withdraw_entry(get_entry(tournament, 1), get_user("pupil1"))
    theirs.refresh_from_db()
    assert theirs.state == "cancelled"
    assert get_ranking(play_to_end(advance_and_reload(tournament))) == [2, 3, 4, 1]


def test_retiring_a_bot_withdraws_it():
    tournament = start_tournament(2)
    get_user("pupil1").bots.update(retired=True)
    tournament = advance_and_reload(tournament)
    assert (tournament.state, get_ranking(tournament)) == ("finished", [2, 1])


def test_a_winner_who_is_disqualified_afterwards_loses_the_title():
    tournament = play_to_end(start_tournament(3, format="round-robin"))
    with pytest.raises(UserError, match="Give a reason"):
        entries.withdraw_entry(get_entry(tournament, 1), tournament.creator, "", disqualify=True)
    entries.withdraw_entry(get_entry(tournament, 1), tournament.creator, "Copied.", disqualify=True)
    assert [get_entry(tournament, number).rank for number in (1, 2, 3)] == [None, 1, 2]
    assert Notice.objects.filter(user=get_user("pupil1"), text__contains="Copied.").exists()


def test_a_match_is_played_again_on_new_deals_until_something_depends_on_it():
    tournament = start_tournament()
    first = play_match(get_playing_matches(tournament)[0], max)
    key = first.fixture.key
    start.play_match_again(advance_and_reload(tournament), tournament.creator, key, "Power cut.")
    tournament = advance_and_reload(tournament)
    again = tournament.fixtures.get(key=key).match
    first.refresh_from_db()
    assert (first.state, again.state, tournament.progress.played) == ("void", "playing", 0)
    assert again.seed != first.seed
    assert f"had bot1 v bot4 played again, in place of match {first.pk}" in get_audit_log(
        tournament
    )
    tournament = play_round(tournament)
    with pytest.raises(UserError, match="Later matches were drawn"):
        start.play_match_again(tournament, tournament.creator, key, "Once more.")


def test_playing_the_final_again_opens_a_finished_tournament():
    tournament = play_to_end(start_tournament(2))
    start.play_match_again(tournament, tournament.creator, "upper-1-1", "Wrong clock.")
    assert (tournament.state, get_entry(tournament, 1).rank) == ("running", None)
    assert get_ranking(play_to_end(advance_and_reload(tournament), max)) == [2, 1]


def test_a_round_robin_keeps_only_two_rounds_in_the_queue():
    tournament = start_tournament(8, format="round-robin")
    assert {match.label for match in get_playing_matches(tournament)} == {"Round 1", "Round 2"}
    assert build_dashboard(tournament).forecast.matches == 28
    assert build_dashboard(play_round(tournament)).forecast.matches == 20


def test_a_tournament_that_cannot_move_on_is_reported_and_holds_up_no_other(monkeypatch):
    broken, sound = start_tournament(2, name="Broken"), start_tournament(2, name="Sound")
    play_match(*get_playing_matches(broken)), play_match(*get_playing_matches(sound))
    update = rounds.update_if_due
    monkeypatch.setattr(rounds, "update_if_due", lambda it: 1 / 0 if it == broken else update(it))
    with pytest.raises(RuntimeError, match="broken could not be moved on: ZeroDivisionError"):
        advance_and_reload(sound)
    sound.refresh_from_db()
    assert sound.state == "finished"


def test_a_match_that_is_cancelled_with_all_its_boards_in_names_no_winner():
    [match] = get_playing_matches(start_tournament(2))
    play_match(match)
    assert lifecycle.cancel_match(match, "Called off.")
    assert match_report.describe_outcome(match) is None


def test_a_tournament_whose_verdicts_cannot_be_taken_holds_up_no_other(monkeypatch):
    sound = start_tournament(2, name="Sound")
    play_match(*get_playing_matches(sound))
    broken = open_tournament(0, name="Broken", rules=Rules(max_rounds=2))
    entries.enter_bot(broken, get_user("pupil1"), get_user("pupil1").bots.get())
    factories.pass_checks()
    monkeypatch.setattr(entry_checks, "apply_check_results", lambda tournament: 1 / 0)
    with pytest.raises(RuntimeError, match="broken could not be moved on"):
        advance_tournaments()
    assert Tournament.objects.get(pk=sound.pk).state == "finished"


def test_the_lock_saves_no_field_by_itself():
    tournament = open_tournament(0)
    with store.lock_tournament(tournament):
        tournament.boards = 9
    assert Tournament.objects.get().boards == 1


def test_a_change_whose_process_dies_before_the_update_is_caught_up_with(monkeypatch):
    tournament = start_tournament(2)
    with monkeypatch.context() as patch:
        patch.setattr(rounds, "update_tournament", lambda tournament: None)
        entries.withdraw_entry(get_entry(tournament, 1), get_user("pupil1"))
    assert get_ranking(advance_and_reload(tournament)) == [2, 1]


@pytest.mark.parametrize("rival", ["scheduler", "organiser"])
def test_a_plan_that_is_overtaken_is_dropped(monkeypatch, rival):
    tournament = start_tournament(format="swiss", hold_back=True)
    for match in get_playing_matches(tournament):
        play_match(match)
    plan = match_queue.plan_matches

    def overtaken(*arguments):
        monkeypatch.undo()
        specs, same = plan(*arguments), Tournament.objects.get()
        rounds.update_tournament(same) if rival == "scheduler" else start.pause_tournament(
            same, same.creator
        )
        return specs

    monkeypatch.setattr(match_queue, "plan_matches", overtaken)
    tournament = advance_and_reload(tournament)
    assert (tournament.complete, len(get_playing_matches(tournament))) == (
        1,
        2 if rival == "scheduler" else 0,
    )


def test_a_second_scheduler_does_not_launch_a_match_that_the_first_has_just_settled(monkeypatch):
    tournament = start_tournament(format="swiss", hold_back=True)
    match, plan = get_playing_matches(tournament)[0], match_queue.plan_matches

    def overtaken(*arguments):
        monkeypatch.undo()
        play_match(match)
        rounds.update_if_due(Tournament.objects.get())
        return plan(*arguments)

    monkeypatch.setattr(match_queue, "plan_matches", overtaken)
    rounds.update_if_due(tournament)
    assert tournament.fixtures.filter(match=match, result__isnull=False).exists()
    assert len(get_playing_matches(tournament)) == 1


def test_holding_back_after_a_withdrawal_leaves_its_published_win_standing(monkeypatch):
    tournament = start_tournament(format="swiss")
    match = play_match(get_playing_matches(tournament)[0])
    entries.withdraw_entry(get_entry(tournament, min(match.fixture.seeds)), tournament.creator)
    with monkeypatch.context() as crash:
        crash.setattr(rounds, "update_tournament", lambda tournament: None)
        creation.change_settings(tournament, tournament.creator, {"hold_back": True})
    advance_and_reload(tournament)
    assert tournament.fixtures.filter(match=match, match__state="finished").exists()


@pytest.mark.django_db(transaction=True)
def test_pairing_and_standings_are_done_outside_any_transaction(monkeypatch):
    tournament, seen = start_tournament(format="swiss"), []
    tally = contest.compute_standings

    def watched(*arguments):
        seen.append(connection.in_atomic_block)
        return tally(*arguments)

    monkeypatch.setattr(contest, "compute_standings", watched)
    tournament = play_round(tournament)
    entries.withdraw_entry(get_entry(tournament, 1), tournament.creator, "Copied.", disqualify=True)
    assert set(seen) == {False}


def test_a_round_of_any_size_is_taken_in_and_the_next_queued_with_the_same_queries():
    def queries(size):
        tournament = start_tournament(size, name=f"Cup {size}", format="swiss")
        for match in get_playing_matches(tournament):
            play_match(match)
        with CaptureQueriesContext(connection) as made:
            advance_tournaments()
        assert [match.label for match in get_playing_matches(tournament)] == ["Round 2"] * (
            size // 2
        )
        start.cancel_tournament(tournament, tournament.creator)
        return len(made)

    assert queries(4) == queries(40)


def test_versions_and_verdicts_are_taken_with_the_same_queries_however_many():
    def queries(size):
        tournament = open_tournament(size, name=f"Cup {size}")
        tournament.entries.update(latest_check=None, version=None, check_state="")
        with CaptureQueriesContext(connection) as following:
            advance_tournaments()
        assert build_dashboard(tournament).ready == size
        Check.objects.filter(is_initial=False).update(state=Check.State.FAILED)
        with CaptureQueriesContext(connection) as taking:
            advance_tournaments()
        assert Notice.objects.filter(text__contains=f"check for Cup {size}").count() == size
        start.cancel_tournament(tournament, tournament.creator)
        Check.objects.update(state=Check.State.PASSED)
        return len(following), len(taking)

    assert queries(2) == queries(8)


def test_a_round_robin_queues_its_slowest_matches_first_and_only_up_to_its_backlog(monkeypatch):
    monkeypatch.setattr(match_queue, "BACKLOG_JOBS", 2)
    monkeypatch.setattr(match_queue, "BACKLOG_JOBS_PER_SLOT", 1)
    tournament = open_tournament(6, format="round-robin")
    Check.objects.filter(version__bot__name="bot3").update(seconds_per_game=2)
    start.request_start(tournament, tournament.creator)
    tournament = advance_and_reload(tournament)
    assert [match.fixture.seeds for match in get_playing_matches(tournament)] == [[3, 4], [1, 6]]
    while get_playing_matches(tournament):
        assert Job.objects.count() <= 2
        tournament = play_round(tournament)
    assert (tournament.state, tournament.progress.played) == ("finished", 15)


def test_a_long_league_gathers_results_but_draws_as_soon_as_a_round_ends(monkeypatch):
    monkeypatch.setattr(rounds, "FIXTURES_PER_SECOND_OF_DELAY", 0.01)
    tournament = play_round(start_tournament(8, format="round-robin"))
    first, *rest = get_playing_matches(tournament)[:4]
    play_match(first)
    assert advance_and_reload(tournament).progress.played == 8
    Match.objects.filter(pk=first.pk).update(finished_at=timezone.now() - timedelta(hours=1))
    assert advance_and_reload(tournament).progress.played == 9
    for match in rest:
        play_match(match)
    assert {match.label for match in get_playing_matches(advance_and_reload(tournament))} == {
        "Round 4",
        "Round 5",
    }


def test_a_match_that_ended_just_before_a_withdrawal_stands():
    tournament = start_tournament(3, format="round-robin")
    theirs = next(match for match in get_playing_matches(tournament) if 1 in match.fixture.seeds)
    play_match(theirs)
    entries.withdraw_entry(get_entry(tournament, 1), get_user("pupil1"))
    assert tournament.fixtures.get(match=theirs).result["ranks"] == [1, 2]


def test_the_organiser_is_warned_of_rematches_before_the_start(client):
    tournament = open_tournament(4, format="swiss", rounds=5)
    client.force_login(tournament.creator)
    pages = ["/tournaments/cup/manage/", "/tournaments/cup/manage/settings/"]
    pages.append("/api/v1/tournaments/cup/desk/")
    assert all("will meet more than once" in client.get(page).text for page in pages)
    creation.change_settings(tournament, tournament.creator, {"rounds": 3})
    assert not any("more than once" in client.get(page).text for page in pages)
