"""The scheduler's task: what it costs, and how it survives failures and a second scheduler."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from arena.accounts.models import Notice
from arena.bots.models import Check
from arena.tournaments.models import Tournament
from arena.tournaments.presentation.dashboard import build_dashboard
from arena.tournaments.services import entry_checks, match_queue, rounds, store
from arena.tournaments.services.cancellation import cancel_tournament
from arena.tournaments.services.entries import enter_bot
from arena.tournaments.services.pause import pause_tournament
from arena.tournaments.services.revisions import new_revision
from arena.tournaments.services.settings import save_settings
from arena.tournaments.services.withdrawals import disqualify_entry, withdraw_entry
from arena.tournaments.tasks import advance_tournaments
from ranking.tournaments import contest
from spades import Rules
from tests.site import factories
from tests.site.tournaments.helpers import (
    advance_and_reload,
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


def test_the_task_only_reads_when_nothing_is_due():
    start_tournament()
    open_tournament(name="Later")
    with CaptureQueriesContext(connection) as queries:
        advance_tournaments()
    assert [query["sql"].lstrip("(").split()[0] for query in queries] == ["SELECT"] * 5


def test_the_task_makes_two_queries_when_no_tournament_is_unfinished(django_assert_num_queries):
    play_to_end(start_tournament(2))
    with django_assert_num_queries(2):
        advance_tournaments()


def test_an_update_that_fails_half_way_is_rolled_back_and_repeated(monkeypatch):
    tournament = start_tournament()
    for match in get_playing_matches(tournament):
        play_match(match)
    with monkeypatch.context() as patch:
        patch.setattr(store, "link_matches", lambda *_: 1 / 0)
        with pytest.raises(RuntimeError):
            advance_and_reload(tournament)
    assert Tournament.objects.get().progress.played_matches == 0
    tournament = advance_and_reload(advance_and_reload(tournament))
    assert [match.fixture.seeds for match in get_playing_matches(tournament)] == [[1, 2]]


def test_a_tournament_whose_update_fails_is_reported_and_blocks_no_other(monkeypatch):
    broken, healthy = start_tournament(2, name="Broken"), start_tournament(2, name="Healthy")
    play_match(*get_playing_matches(broken))
    play_match(*get_playing_matches(healthy))
    update = rounds.update_if_due
    monkeypatch.setattr(rounds, "update_if_due", lambda it: 1 / 0 if it == broken else update(it))
    with pytest.raises(RuntimeError, match="Could not update tournament broken: ZeroDivisionError"):
        advance_and_reload(healthy)
    healthy.refresh_from_db()
    assert healthy.state == "finished"


def test_a_tournament_whose_checks_cannot_be_applied_blocks_no_other(monkeypatch):
    healthy = start_tournament(2, name="Healthy")
    play_match(*get_playing_matches(healthy))
    broken = open_tournament(0, name="Broken", rules=Rules(max_rounds=2))
    enter_bot(broken, get_user("pupil1"), get_user("pupil1").bots.get())
    factories.pass_checks()
    monkeypatch.setattr(entry_checks, "apply_check_changes", lambda tournament: 1 / 0)
    with pytest.raises(RuntimeError, match="Could not update tournament broken"):
        advance_tournaments()
    assert Tournament.objects.get(pk=healthy.pk).state == "finished"


@pytest.mark.parametrize("block", [store.lock_tournament, new_revision])
def test_a_field_is_saved_only_if_it_is_saved_by_name(block):
    tournament = open_tournament(0)
    with block(tournament):
        tournament.boards = 9
        store.save(tournament, entries_per_person=2)
        save_settings(tournament, {"description": "Saved."})
    stored = Tournament.objects.get()
    assert (stored.boards, stored.entries_per_person, stored.description) == (1, 2, "Saved.")


def test_the_scheduler_does_the_update_if_a_process_dies_after_its_change(monkeypatch):
    tournament = start_tournament(2)
    with monkeypatch.context() as patch:
        patch.setattr(rounds, "update_tournament", lambda tournament: None)
        withdraw_entry(get_entry(tournament, 1), get_user("pupil1"))
    assert get_ranking(advance_and_reload(tournament)) == [2, 1]


@pytest.mark.parametrize("rival", ["scheduler", "organiser"])
def test_an_outdated_plan_is_dropped(monkeypatch, rival):
    tournament = start_tournament(format="swiss", hold_back=True)
    for match in get_playing_matches(tournament):
        play_match(match)
    plan = match_queue.plan_matches

    def plan_after_a_rival(*arguments):
        monkeypatch.undo()
        specs, same = plan(*arguments), Tournament.objects.get()
        if rival == "scheduler":
            rounds.update_tournament(same)
        else:
            pause_tournament(same, same.creator)
        return specs

    monkeypatch.setattr(match_queue, "plan_matches", plan_after_a_rival)
    tournament = advance_and_reload(tournament)
    assert tournament.completed_rounds == 1
    assert len(get_playing_matches(tournament)) == (2 if rival == "scheduler" else 0)


def test_a_second_scheduler_does_not_recreate_a_match_that_the_first_has_just_settled(monkeypatch):
    tournament = start_tournament(format="swiss", hold_back=True)
    match, plan = get_playing_matches(tournament)[0], match_queue.plan_matches

    def plan_after_a_rival(*arguments):
        monkeypatch.undo()
        play_match(match)
        rounds.update_if_due(Tournament.objects.get())
        return plan(*arguments)

    monkeypatch.setattr(match_queue, "plan_matches", plan_after_a_rival)
    rounds.update_if_due(tournament)
    assert tournament.fixtures.filter(match=match, result__isnull=False).exists()
    assert len(get_playing_matches(tournament)) == 1


@pytest.mark.django_db(transaction=True)
def test_pairing_and_standings_are_done_outside_any_transaction(monkeypatch):
    tournament, seen = start_tournament(format="swiss"), []
    compute_standings = contest.compute_standings

    def record_transaction_state(*arguments):
        seen.append(connection.in_atomic_block)
        return compute_standings(*arguments)

    monkeypatch.setattr(contest, "compute_standings", record_transaction_state)
    tournament = play_round(tournament)
    disqualify_entry(get_entry(tournament, 1), tournament.creator, "Copied.")
    assert set(seen) == {False}


@pytest.mark.parametrize("many", [8, pytest.param(40, marks=pytest.mark.slow)])
def test_moving_to_the_next_round_takes_the_same_queries_for_any_number_of_entrants(many):
    def count_queries(size):
        tournament = start_tournament(size, name=f"Cup {size}", format="swiss")
        for match in get_playing_matches(tournament):
            play_match(match)
        with CaptureQueriesContext(connection) as captured:
            advance_tournaments()
        labels = [match.label for match in get_playing_matches(tournament)]
        assert labels == ["Round 2"] * (size // 2)
        cancel_tournament(tournament, tournament.creator)
        return len(captured)

    assert count_queries(4) == count_queries(many)


def test_following_versions_and_checks_takes_the_same_queries_for_any_number_of_entries():
    def count_queries(size):
        tournament = open_tournament(size, name=f"Cup {size}")
        tournament.entries.update(latest_check=None, version=None, check_state="")
        with CaptureQueriesContext(connection) as following:
            advance_tournaments()
        assert build_dashboard(tournament).ready_count == size
        Check.objects.filter(is_initial=False).update(state=Check.State.FAILED)
        with CaptureQueriesContext(connection) as applying:
            advance_tournaments()
        assert Notice.objects.filter(text__contains=f"check for Cup {size}").count() == size
        cancel_tournament(tournament, tournament.creator)
        Check.objects.update(state=Check.State.PASSED)
        return len(following), len(applying)

    assert count_queries(2) == count_queries(8)
