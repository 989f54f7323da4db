from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from arena.accounts.models import Notice
from arena.bots.models import Check
from arena.common.refusals import Refusal
from arena.games import lifecycle, reports
from arena.games.models import Match
from arena.jobs import queue
from arena.jobs.models import Job
from arena.tournaments import directing, entering, launching, ledger, organising, running, trials
from arena.tournaments.advance import advance
from arena.tournaments.desk import desk
from arena.tournaments.models import Tournament
from ranking.tournaments import contest
from spades import Rules
from tests.site import world
from tests.site.tournaments.events import (
    entry,
    moved_on,
    opened,
    person,
    play,
    play_out,
    play_round,
    playing,
    ranking,
    record,
    started,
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
    tournament = play_out(started(5, **options))
    assert tournament.state == "finished"
    assert entry(tournament, 1).rank == 1
    assert Match.objects.filter(state="finished", tallied=True).count() == matches
    assert tournament.progress.played == matches
    assert Notice.objects.filter(text__contains="has finished").count() == 5


def test_it_starts_at_its_time_and_not_before():
    tournament = opened(starts_at=timezone.now() + timedelta(hours=1))
    assert (tournament.state, playing(tournament)) == ("open", [])
    Tournament.objects.update(starts_at=timezone.now())
    tournament = moved_on(tournament)
    assert tournament.state == "running"
    assert [match.fixture.seeds for match in playing(tournament)] == [[1, 4], [2, 3]]
    assert {match.label for match in playing(tournament)} == {"Semi-finals"}


def test_with_too_few_at_its_time_it_waits_for_its_organiser():
    tournament = opened(1)
    with pytest.raises(Refusal, match="at least 2 entrants"):
        directing.start(tournament, tournament.creator)
    Tournament.objects.update(starts_at=timezone.now())
    tournament = moved_on(tournament)
    assert tournament.takes_entries
    assert "could not start" in Notice.objects.get(user=tournament.creator).text


def test_with_nothing_to_do_it_only_reads():
    started(), opened(name="Later")
    with CaptureQueriesContext(connection) as queries:
        advance()
    assert [query["sql"].split()[0] for query in queries] == ["SELECT"] * 5


def test_with_no_tournament_it_hardly_looks(django_assert_num_queries):
    play_out(started(2))
    with django_assert_num_queries(2):
        advance()


def test_a_step_that_dies_half_way_is_taken_again_whole(monkeypatch):
    tournament = started()
    for match in playing(tournament):
        play(match)
    with monkeypatch.context() as patch:
        patch.setattr(ledger, "store_matches", lambda *_: 1 / 0)
        with pytest.raises(RuntimeError):
            moved_on(tournament)
    assert Tournament.objects.get().progress.played == 0
    tournament = moved_on(moved_on(tournament))
    assert [match.fixture.seeds for match in playing(tournament)] == [[1, 2]]


def test_a_level_knockout_match_gets_more_boards_and_then_goes_to_the_better_seed():
    tournament = started(2)
    boards = []
    while matches := playing(tournament):
        boards.append(matches[0].boards)
        tournament = play_round(tournament, lambda seeds: None)
    assert boards == [1, 3, 5, 7]
    assert tournament.fixtures.get().result["decided"] == "seed"
    assert ranking(tournament) == [1, 2]


def test_a_fault_loses_the_game():
    tournament = started(2)
    world.play_match(playing(tournament)[0], strategies=[world.crashing, world.reckless])
    tournament = moved_on(tournament)
    assert [(line.entrant, line.faults) for line in tournament.progress.standings] == [
        (2, 0),
        (1, 2),
    ]


def test_a_job_that_keeps_failing_puts_nobody_out_and_the_organiser_can_retry_it(client):
    tournament = started(2)
    Job.objects.update(state=Job.State.PARKED, failures=5)
    assert moved_on(tournament).state == "running"
    client.force_login(tournament.creator)
    assert "1 job kept failing" in client.get("/tournaments/cup/manage/").text
    client.post("/tournaments/cup/manage/retry/")
    assert (queue.claimable().count(), desk(tournament).parked) == (1, 0)


def test_a_pause_holds_the_queue_and_the_draw():
    tournament = started()
    first, second = playing(tournament)
    directing.pause(tournament, tournament.creator)
    assert not queue.claimable().exists()
    play(first), play(second)
    tournament = moved_on(tournament)
    assert (tournament.progress.played, playing(tournament)) == (2, [])
    directing.resume(tournament, tournament.creator)
    assert play_out(moved_on(tournament)).state == "finished"


def test_cancelling_empties_the_queue_and_names_no_winner():
    tournament = play_round(started())
    directing.cancel(tournament, tournament.creator, "Fire drill.")
    tournament = moved_on(tournament)
    assert (tournament.state, Job.objects.count()) == ("cancelled", 0)
    assert not tournament.entries.exclude(rank=None).exists()
    with pytest.raises(Refusal, match="cannot be resumed"):
        directing.resume(tournament, tournament.creator)


def test_a_withdrawal_in_mid_match_gives_the_opponent_a_walkover():
    tournament = started(format="double-elimination")
    theirs = playing(tournament)[0]
    entering.withdraw(entry(tournament, 1), person("pupil1"))
    theirs.refresh_from_db()
    assert theirs.state == "cancelled"
    assert ranking(play_out(moved_on(tournament))) == [2, 3, 4, 1]


def test_retiring_a_bot_withdraws_it():
    tournament = started(2)
    person("pupil1").bots.update(retired=True)
    tournament = moved_on(tournament)
    assert (tournament.state, ranking(tournament)) == ("finished", [2, 1])


def test_a_winner_who_is_disqualified_afterwards_loses_the_title():
    tournament = play_out(started(3, format="round-robin"))
    with pytest.raises(Refusal, match="Give a reason"):
        entering.withdraw(entry(tournament, 1), tournament.creator, "", disqualify=True)
    entering.withdraw(entry(tournament, 1), tournament.creator, "Copied.", disqualify=True)
    assert [entry(tournament, number).rank for number in (1, 2, 3)] == [None, 1, 2]
    assert Notice.objects.filter(user=person("pupil1"), text__contains="Copied.").exists()


def test_a_match_is_played_again_on_new_deals_until_something_depends_on_it():
    tournament = started()
    first = play(playing(tournament)[0], max)
    key = first.fixture.key
    directing.play_again(moved_on(tournament), tournament.creator, key, "Power cut.")
    tournament = moved_on(tournament)
    again = tournament.fixtures.get(key=key).match
    first.refresh_from_db()
    assert (first.state, again.state, tournament.progress.played) == ("void", "playing", 0)
    assert again.seed != first.seed
    assert f"had bot1 v bot4 played again, in place of match {first.pk}" in record(tournament)
    tournament = play_round(tournament)
    with pytest.raises(Refusal, match="Later matches were drawn"):
        directing.play_again(tournament, tournament.creator, key, "Once more.")


def test_playing_the_final_again_opens_a_finished_tournament():
    tournament = play_out(started(2))
    directing.play_again(tournament, tournament.creator, "upper-1-1", "Wrong clock.")
    assert (tournament.state, entry(tournament, 1).rank) == ("running", None)
    assert ranking(play_out(moved_on(tournament), max)) == [2, 1]


def test_a_round_robin_keeps_only_two_rounds_in_the_queue():
    tournament = started(8, format="round-robin")
    assert {match.label for match in playing(tournament)} == {"Round 1", "Round 2"}
    assert desk(tournament).forecast.matches == 28
    assert desk(play_round(tournament)).forecast.matches == 20


def test_a_tournament_that_cannot_move_on_is_reported_and_holds_up_no_other(monkeypatch):
    broken, sound = started(2, name="Broken"), started(2, name="Sound")
    play(*playing(broken)), play(*playing(sound))
    update = running.update_if_due
    monkeypatch.setattr(running, "update_if_due", lambda it: 1 / 0 if it == broken else update(it))
    with pytest.raises(RuntimeError, match="broken could not be moved on: ZeroDivisionError"):
        moved_on(sound)
    sound.refresh_from_db()
    assert sound.state == "finished"


def test_a_match_that_is_cancelled_with_all_its_boards_in_names_no_winner():
    [match] = playing(started(2))
    play(match)
    assert lifecycle.cancel_match(match, "Called off.")
    assert reports.outcome(match) is None


def test_a_tournament_whose_verdicts_cannot_be_taken_holds_up_no_other(monkeypatch):
    sound = started(2, name="Sound")
    play(*playing(sound))
    broken = opened(0, name="Broken", rules=Rules(max_rounds=2))
    entering.enter(broken, person("pupil1"), person("pupil1").bots.get())
    world.pass_checks()
    monkeypatch.setattr(trials, "take_verdicts", lambda tournament: 1 / 0)
    with pytest.raises(RuntimeError, match="broken could not be moved on"):
        advance()
    assert Tournament.objects.get(pk=sound.pk).state == "finished"


def test_the_lock_saves_no_field_by_itself():
    tournament = opened(0)
    with ledger.locked(tournament):
        tournament.boards = 9
    assert Tournament.objects.get().boards == 1


def test_a_change_whose_process_dies_before_the_update_is_caught_up_with(monkeypatch):
    tournament = started(2)
    with monkeypatch.context() as patch:
        patch.setattr(running, "update", lambda tournament: None)
        entering.withdraw(entry(tournament, 1), person("pupil1"))
    assert ranking(moved_on(tournament)) == [2, 1]


@pytest.mark.parametrize("rival", ["scheduler", "organiser"])
def test_a_plan_that_is_overtaken_is_dropped(monkeypatch, rival):
    tournament = started(format="swiss", hold_back=True)
    for match in playing(tournament):
        play(match)
    plan = launching.matches_to_launch

    def overtaken(*arguments):
        monkeypatch.undo()
        specs, same = plan(*arguments), Tournament.objects.get()
        running.update(same) if rival == "scheduler" else directing.pause(same, same.creator)
        return specs

    monkeypatch.setattr(launching, "matches_to_launch", overtaken)
    tournament = moved_on(tournament)
    assert (tournament.complete, len(playing(tournament))) == (1, 2 if rival == "scheduler" else 0)


def test_a_second_scheduler_does_not_launch_a_match_that_the_first_has_just_settled(monkeypatch):
    tournament = started(format="swiss", hold_back=True)
    match, plan = playing(tournament)[0], launching.matches_to_launch

    def overtaken(*arguments):
        monkeypatch.undo()
        play(match)
        running.update_if_due(Tournament.objects.get())
        return plan(*arguments)

    monkeypatch.setattr(launching, "matches_to_launch", overtaken)
    running.update_if_due(tournament)
    assert tournament.fixtures.filter(match=match, result__isnull=False).exists()
    assert len(playing(tournament)) == 1


def test_holding_back_after_a_withdrawal_leaves_its_published_win_standing(monkeypatch):
    tournament = started(format="swiss")
    match = play(playing(tournament)[0])
    entering.withdraw(entry(tournament, min(match.fixture.seeds)), tournament.creator)
    with monkeypatch.context() as crash:
        crash.setattr(running, "update", lambda tournament: None)
        organising.change(tournament, tournament.creator, {"hold_back": True})
    moved_on(tournament)
    assert tournament.fixtures.filter(match=match, match__state="finished").exists()


@pytest.mark.django_db(transaction=True)
def test_pairing_and_standings_are_done_outside_any_transaction(monkeypatch):
    tournament, seen = started(format="swiss"), []
    tally = contest.tally

    def watched(*arguments):
        seen.append(connection.in_atomic_block)
        return tally(*arguments)

    monkeypatch.setattr(contest, "tally", watched)
    tournament = play_round(tournament)
    entering.withdraw(entry(tournament, 1), tournament.creator, "Copied.", disqualify=True)
    assert set(seen) == {False}


def test_a_round_of_any_size_is_taken_in_and_the_next_queued_with_the_same_queries():
    def queries(size):
        tournament = started(size, name=f"Cup {size}", format="swiss")
        for match in playing(tournament):
            play(match)
        with CaptureQueriesContext(connection) as made:
            advance()
        assert [match.label for match in playing(tournament)] == ["Round 2"] * (size // 2)
        directing.cancel(tournament, tournament.creator)
        return len(made)

    assert queries(4) == queries(40)


def test_versions_and_verdicts_are_taken_with_the_same_queries_however_many():
    def queries(size):
        tournament = opened(size, name=f"Cup {size}")
        tournament.entries.update(latest_check=None, version=None, check_state="")
        with CaptureQueriesContext(connection) as following:
            advance()
        assert desk(tournament).ready == size
        Check.objects.filter(admits=False).update(state=Check.State.FAILED)
        with CaptureQueriesContext(connection) as taking:
            advance()
        assert Notice.objects.filter(text__contains=f"check for Cup {size}").count() == size
        directing.cancel(tournament, tournament.creator)
        Check.objects.update(state=Check.State.PASSED)
        return len(following), len(taking)

    assert queries(2) == queries(8)


def test_a_round_robin_queues_its_slowest_matches_first_and_only_up_to_its_backlog(monkeypatch):
    monkeypatch.setattr(launching, "BACKLOG_JOBS", 2)
    monkeypatch.setattr(launching, "BACKLOG_JOBS_PER_SLOT", 1)
    tournament = opened(6, format="round-robin")
    Check.objects.filter(version__bot__name="bot3").update(seconds_per_game=2)
    directing.start(tournament, tournament.creator)
    tournament = moved_on(tournament)
    assert [match.fixture.seeds for match in playing(tournament)] == [[3, 4], [1, 6]]
    while playing(tournament):
        assert Job.objects.count() <= 2
        tournament = play_round(tournament)
    assert (tournament.state, tournament.progress.played) == ("finished", 15)


def test_a_long_league_gathers_results_but_draws_as_soon_as_a_round_ends(monkeypatch):
    monkeypatch.setattr(running, "FIXTURES_A_SECOND", 0.01)
    tournament = play_round(started(8, format="round-robin"))
    first, *rest = playing(tournament)[:4]
    play(first)
    assert moved_on(tournament).progress.played == 8
    Match.objects.filter(pk=first.pk).update(finished_at=timezone.now() - timedelta(hours=1))
    assert moved_on(tournament).progress.played == 9
    for match in rest:
        play(match)
    assert {match.label for match in playing(moved_on(tournament))} == {"Round 4", "Round 5"}


def test_a_match_that_ended_just_before_a_withdrawal_stands():
    tournament = started(3, format="round-robin")
    theirs = next(match for match in playing(tournament) if 1 in match.fixture.seeds)
    play(theirs)
    entering.withdraw(entry(tournament, 1), person("pupil1"))
    assert tournament.fixtures.get(match=theirs).result["ranks"] == [1, 2]


def test_the_organiser_is_warned_of_rematches_before_the_start(client):
    tournament = opened(4, format="swiss", rounds=5)
    client.force_login(tournament.creator)
    pages = ["/tournaments/cup/manage/", "/tournaments/cup/manage/settings/"]
    pages.append("/api/v1/tournaments/cup/desk/")
    assert all("will meet more than once" in client.get(page).text for page in pages)
    organising.change(tournament, tournament.creator, {"rounds": 3})
    assert not any("more than once" in client.get(page).text for page in pages)
