from collections import Counter
from datetime import timedelta

import pytest
from django.db.models import F

from arena.bots.models import Check
from arena.games.models import Match
from arena.jobs import leases
from arena.jobs.models import Job, Priority
from arena.ladders.models import Entry, Ladder, Player
from arena.ladders.ratings import elo_fit, running_totals
from arena.ladders.services import backlog, contenders, entries, placement, seasons
from arena.ladders.tasks import advance_ladders
from tests.site import factories
from tests.site.ladders.ladder_helpers import (
    HOUSE_BOTS,
    add_bot,
    bot_names,
    get_standings,
    open_ladder,
    run_scheduler_and_play,
    settle,
    sql_verbs,
    unfinished_matches,
)


def know_well(players):
    players.update(boards=1000, boards_played=1000, doubt=5)
    Ladder.objects.update(fitted_changes=F("changes"), rests_with="")


def test_house_bots_start_playing_once_a_worker_is_there_and_the_backlog_stays_short(ladder):
    advance_ladders()
    assert unfinished_matches() == []
    factories.make_worker()
    advance_ladders()
    advance_ladders()
    assert [sorted(bot_names(match)) for match in unfinished_matches()] == [sorted(HOUSE_BOTS)] * 2
    assert {match.priority for match in unfinished_matches()} == {Priority.ROUTINE}


def test_a_new_version_gets_a_short_match_against_the_anchor_past_a_full_backlog(ladder, client):
    factories.make_worker()
    advance_ladders()
    add_bot(ladder, "mine")
    advance_ladders()
    advance_ladders()
    first = Match.objects.get(priority=Priority.PLACEMENT)
    assert (bot_names(first), first.boards) == (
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


def test_a_ladder_comes_to_rest_and_wakes_for_a_newcomer(ladder):
    factories.make_worker()
    run_scheduler_and_play(rounds=16, winner=None)
    assert unfinished_matches() == [] and 0 < Ladder.objects.get().games < 400
    assert sql_verbs(advance_ladders) == ["SELECT"] * 8
    assert unfinished_matches() == []
    add_bot(ladder, "mine")
    advance_ladders()
    assert "mine" in bot_names(unfinished_matches()[0])


def test_an_owner_of_many_bots_does_not_crowd_out_an_owner_of_one(ladder):
    many, one = factories.make_user("many"), factories.make_user("one")
    for number in range(8):
        factories.make_bot(f"swarm{number}", many)
    single = add_bot(ladder, "single", one)
    Entry.objects.update(awaits_debut=False)
    know_well(Player.objects.filter(entries__bot__house=True))
    # The swarm is all new, which would put it first if owners did not take turns.
    Player.objects.filter(entries__bot=single).update(boards=30, boards_played=30, doubt=60)
    factories.make_worker(slots=8)
    advance_ladders()
    users = Counter(match.account_user for match in unfinished_matches()[:16])
    assert users == {many: 8, one: 8}


def test_a_game_of_four_sides_seats_one_bot_of_each_owner_and_house_bots_fill_up(db):
    ladder = open_ladder("solo")
    owner, partner = factories.make_user("owner"), factories.make_user("partner")
    add_bot(ladder, "first", owner)
    add_bot(ladder, "second", partner).owners.add(owner)
    factories.make_worker(slots=3)
    advance_ladders()
    lineups = [bot_names(match) for match in unfinished_matches()]
    assert {"first", "second"} <= {name for lineup in lineups for name in lineup}
    assert all(len(lineup) == 4 and not {"first", "second"} <= set(lineup) for lineup in lineups)


def test_a_class_that_uploads_one_starter_is_not_set_to_play_itself(ladder):
    for number in range(6):
        bot = factories.make_bot(f"pupil{number}", factories.make_user(f"pupil{number}"))
        bot.versions.update(digest="the starter")
    settle()
    factories.make_worker()
    advance_ladders()
    pupils = [
        [name for name in bot_names(match) if name not in HOUSE_BOTS]
        for match in unfinished_matches()
    ]
    assert max(map(len, pupils)) == 1 and len({name for each in pupils for name in each}) == 6


def test_a_bot_that_no_worker_can_run_is_not_paired(ladder):
    add_bot(ladder, "gopher").versions.update(needs="go x86_64")
    factories.make_worker()
    advance_ladders()
    assert unfinished_matches() and all(
        "gopher" not in bot_names(match) for match in unfinished_matches()
    )
    factories.make_worker("other", languages=("python", "go"))
    advance_ladders()
    assert any("gopher" in bot_names(match) for match in unfinished_matches())


def test_a_resting_ladder_wakes_when_a_worker_can_run_one_more_bot(ladder):
    add_bot(ladder, "gopher").versions.update(needs="go x86_64")
    Entry.objects.update(awaits_debut=False)
    know_well(Player.objects.filter(entries__bot__house=True))
    factories.make_worker()
    advance_ladders()
    factories.make_worker("alike")
    assert unfinished_matches() == [] and set(sql_verbs(advance_ladders)) == {"SELECT"}
    factories.make_worker("other", languages=("python", "go"))
    advance_ladders()
    # Two wait for the one worker that can play them, and not two for each worker.
    assert [bot_names(match)[0] for match in unfinished_matches()] == ["gopher"] * 2


def test_a_pass_makes_the_same_queries_however_many_bots_arrive_and_matches_it_makes(ladder):
    def queries(bots):
        for number in range(bots):
            factories.make_bot(f"bot{bots}-{number}", factories.make_user(f"user{bots}-{number}"))
        Check.objects.update(rule_options=ladder.rule_options)
        factories.make_worker(f"for {bots}", slots=bots)
        Ladder.objects.update(fit_seconds=0)
        before = Match.objects.count()
        made = sql_verbs(advance_ladders)
        assert Match.objects.count() == before + 3 * bots
        return len(made)

    assert queries(2) == queries(12)


@pytest.mark.parametrize(
    ("module", "step"),
    [
        (entries, "_sync_batch"),
        (running_totals, "count_matches"),
        (backlog, "queue_matches"),
        (contenders, "load_ladder_candidates"),
        (elo_fit, "refit_ratings"),
    ],
)
def test_a_failing_ladder_is_reported_and_does_not_stop_the_others(
    ladder, client, monkeypatch, module, step
):
    owner = factories.make_user()
    other = seasons.create_ladder(owner, "Other", "", ladder.rules, ladder.clock)
    bot = add_bot(ladder, "mine", owner)
    entries.enter_bot(other, bot)
    settle()
    factories.make_worker(slots=4)
    run_scheduler_and_play()
    factories.make_version(bot)
    real, errors = getattr(module, step), set()

    def broken(on, *given):
        if on == ladder:
            raise ValueError("damaged")
        return real(on, *given)

    monkeypatch.setattr(module, step, broken)
    for _ in range(4):
        Ladder.objects.update(fit_seconds=0)
        try:
            advance_ladders()
        except ExceptionGroup as error:
            errors.add(error.message)
        factories.pass_checks()
        for match in unfinished_matches():
            if match.priority == Priority.PLACEMENT:
                factories.play_match(match)
    assert errors == {"Classic: ValueError: damaged"}
    row = get_standings(client, "other")["mine"]
    assert row["version"] == 2 and row["games"] > 0
