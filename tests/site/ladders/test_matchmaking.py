from collections import Counter
from datetime import timedelta

import pytest
from django.db.models import F

from arena.bots.models import Check
from arena.games.models import Match
from arena.jobs import leases
from arena.jobs.models import Job, Priority
from arena.ladders.models import Entry, Ladder, RatedPlayer
from arena.ladders.ratings import refit, running_totals
from arena.ladders.services import (
    backlog,
    candidates,
    entries,
    entry_sync,
    matchmaking,
    placement,
    seasons,
)
from arena.ladders.tasks import advance_ladders
from tests.site import factories
from tests.site.ladders.ladder_helpers import (
    HOUSE_BOTS,
    add_bot,
    capture_sql_verbs,
    get_bot_names,
    get_standings,
    get_unfinished_matches,
    open_ladder,
    run_scheduler_and_play,
    update_ladders,
)


def mark_settled(players):
    players.update(boards=1000, boards_played=1000, standard_error=5)
    Ladder.objects.update(fitted_changes=F("changes"), idle_fingerprint="")


def test_house_bots_start_playing_when_a_worker_connects_and_the_backlog_stays_short(ladder):
    advance_ladders()
    assert get_unfinished_matches() == []
    factories.make_worker()
    advance_ladders()
    advance_ladders()
    assert [sorted(get_bot_names(match)) for match in get_unfinished_matches()] == [
        sorted(HOUSE_BOTS)
    ] * 2
    assert {match.priority for match in get_unfinished_matches()} == {Priority.ROUTINE}


def test_a_new_version_gets_a_placement_match_even_if_the_backlog_is_full(ladder, client):
    factories.make_worker()
    advance_ladders()
    add_bot(ladder, "mine")
    advance_ladders()
    advance_ladders()
    first = Match.objects.get(priority=Priority.PLACEMENT)
    assert (get_bot_names(first), first.boards) == (
        ["mine", "house:rulebook"],
        placement.PLACEMENT_BOARDS,
    )
    factories.play_match(first)
    # However long the last fit took, a first rating does not wait for the next regular one.
    Ladder.objects.update(fit_seconds=60, fitted_at=F("fitted_at") - timedelta(seconds=61))
    advance_ladders()
    assert get_standings(client)["mine"]["games"] == 4


def test_a_check_never_waits_behind_the_ladders_backlog(ladder):
    factories.make_worker()
    add_bot(ladder, "mine")
    advance_ladders()
    priorities = Counter(Job.objects.values_list("priority", flat=True))
    assert priorities == {Priority.PLACEMENT: 1, Priority.ROUTINE: 2}
    factories.make_bot("later", factories.make_user())
    advance_ladders()
    assert leases.claim(factories.make_worker()).kind == "check"


@pytest.mark.slow
def test_a_ladder_becomes_idle_until_a_new_bot_joins(ladder):
    factories.make_worker()
    run_scheduler_and_play(passes=16, winner=None)
    assert get_unfinished_matches() == [] and 0 < Ladder.objects.get().games < 400
    assert capture_sql_verbs(advance_ladders) == ["SELECT"] * 8
    assert get_unfinished_matches() == []
    add_bot(ladder, "mine")
    advance_ladders()
    assert "mine" in get_bot_names(get_unfinished_matches()[0])


def test_an_owner_of_many_bots_does_not_crowd_out_an_owner_of_one(ladder):
    many, one = factories.make_user("many"), factories.make_user("one")
    for number in range(8):
        factories.make_bot(f"swarm{number}", many)
    single = add_bot(ladder, "single", one)
    Entry.objects.update(needs_placement=False)
    mark_settled(RatedPlayer.objects.filter(entries__bot__house=True))
    # The eight bots are all new, so they would get every match if owners did not take turns.
    RatedPlayer.objects.filter(entries__bot=single).update(
        boards=30, boards_played=30, standard_error=60
    )
    factories.make_worker(slots=8)
    advance_ladders()
    users = Counter(match.account_user for match in get_unfinished_matches()[:16])
    assert users == {many: 8, one: 8}


def test_a_four_sided_match_never_has_two_bots_with_the_same_owner(db):
    ladder = open_ladder("solo")
    owner, partner = factories.make_user("owner"), factories.make_user("partner")
    add_bot(ladder, "first", owner)
    add_bot(ladder, "second", partner).owners.add(owner)
    factories.make_worker(slots=3)
    advance_ladders()
    lineups = [get_bot_names(match) for match in get_unfinished_matches()]
    assert {"first", "second"} <= {name for lineup in lineups for name in lineup}
    assert all(len(lineup) == 4 and not {"first", "second"} <= set(lineup) for lineup in lineups)


def test_bots_with_the_same_source_are_not_paired_with_each_other(ladder):
    for number in range(6):
        bot = factories.make_bot(f"student{number}", factories.make_user(f"student{number}"))
        bot.versions.update(digest="the starter")
    update_ladders()
    factories.make_worker()
    advance_ladders()
    students = [
        [name for name in get_bot_names(match) if name not in HOUSE_BOTS]
        for match in get_unfinished_matches()
    ]
    assert max(map(len, students)) == 1 and len({name for each in students for name in each}) == 6


def test_a_bot_that_no_worker_can_run_is_not_paired(ladder):
    add_bot(ladder, "go-bot").versions.update(needs="built:x86_64 go")
    factories.make_worker()
    advance_ladders()
    assert get_unfinished_matches() and all(
        "go-bot" not in get_bot_names(match) for match in get_unfinished_matches()
    )
    factories.make_worker("other", languages=("python", "go"))
    advance_ladders()
    assert any("go-bot" in get_bot_names(match) for match in get_unfinished_matches())


def test_an_idle_ladder_resumes_when_a_worker_can_run_one_more_bot(ladder):
    add_bot(ladder, "go-bot").versions.update(needs="built:x86_64 go")
    Entry.objects.update(needs_placement=False)
    mark_settled(RatedPlayer.objects.filter(entries__bot__house=True))
    factories.make_worker()
    advance_ladders()
    factories.make_worker("alike")
    assert get_unfinished_matches() == [] and set(capture_sql_verbs(advance_ladders)) == {"SELECT"}
    factories.make_worker("other", languages=("python", "go"))
    advance_ladders()
    # The backlog is two matches for the one worker that can run the bot, not two per worker.
    assert [get_bot_names(match)[0] for match in get_unfinished_matches()] == ["go-bot"] * 2


def test_the_number_of_queries_in_a_pass_does_not_depend_on_the_number_of_bots(ladder):
    def count_queries(bots):
        for number in range(bots):
            factories.make_bot(f"bot{bots}-{number}", factories.make_user(f"user{bots}-{number}"))
        Check.objects.update(rule_options=ladder.rule_options)
        factories.make_worker(f"for {bots}", slots=bots)
        Ladder.objects.update(fit_seconds=0)
        before = Match.objects.count()
        verbs = capture_sql_verbs(advance_ladders)
        assert Match.objects.count() == before + 3 * bots
        return len(verbs)

    assert count_queries(2) == count_queries(12)


@pytest.mark.parametrize(
    ("module", "step"),
    [
        (entry_sync, "sync_entries"),
        pytest.param(running_totals, "count_matches", marks=pytest.mark.slow),
        pytest.param(backlog, "queue_matches", marks=pytest.mark.slow),
        pytest.param(candidates, "load_ladder_candidates", marks=pytest.mark.slow),
        (refit, "refit_ratings"),
    ],
)
def test_a_failing_ladder_is_reported_and_does_not_stop_the_others(
    ladder, client, monkeypatch, module, step
):
    owner = factories.make_user()
    other = seasons.create_ladder(owner, "Other", "", ladder.rules, ladder.clock)
    bot = add_bot(ladder, "mine", owner)
    entries.enter_bot(other, bot)
    update_ladders()
    factories.make_worker()
    run_scheduler_and_play()
    factories.make_version(bot)
    original, errors = getattr(module, step), set()

    def broken(target, *args):
        if target == ladder:
            raise ValueError("damaged")
        return original(target, *args)

    monkeypatch.setattr(module, step, broken)
    for _ in range(4):
        Ladder.objects.update(fit_seconds=0)
        try:
            advance_ladders()
        except ExceptionGroup as error:
            errors.add(error.message)
        factories.pass_checks()
        for match in get_unfinished_matches():
            if match.priority == Priority.PLACEMENT:
                factories.play_match(match)
    assert errors == {"Classic: ValueError: damaged"}
    row = get_standings(client, "other")["mine"]
    assert row["version"] == 2 and row["games"] > 0


@pytest.mark.parametrize("step", ["build_matchmaker", "get_sort_key", "add_match"])
def test_a_ladder_whose_planning_fails_leaves_the_workers_to_the_others(ladder, monkeypatch, step):
    other = seasons.create_ladder(factories.make_user(), "Other", "", ladder.rules, ladder.clock)
    for entry in ladder.entries.all():
        other.entries.get_or_create(bot=entry.bot)
    update_ladders()
    factories.make_worker()
    original = getattr(matchmaking._LadderPlanner, step)

    def broken(planner, *args, **kwargs):
        return 1 / 0 if planner.ladder == ladder else original(planner, *args, **kwargs)

    monkeypatch.setattr(matchmaking._LadderPlanner, step, broken)
    with pytest.raises(ExceptionGroup, match="Classic: ZeroDivisionError"):
        advance_ladders()
    assert {match.venue for match in get_unfinished_matches()} == {other.venue}
