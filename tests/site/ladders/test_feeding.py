from collections import Counter
from datetime import timedelta

import pytest
from django.db.models import F

from arena.bots.models import Check
from arena.games.models import Match
from arena.jobs import leases
from arena.jobs.models import Job, Priority
from arena.ladders import backlog, contenders, entries, fitting, placement, seasons, tallying
from arena.ladders.advance import advance
from arena.ladders.models import Entry, Ladder, Player
from tests.site import world
from tests.site.ladders.season import (
    HOUSE,
    in_play,
    join,
    names,
    open_arena,
    run,
    settle,
    standings,
    statements,
)


def know_well(players):
    players.update(boards=1000, boards_played=1000, doubt=5)
    Ladder.objects.update(fitted_changes=F("changes"), rests_with="")


def test_house_bots_start_playing_once_a_worker_is_there_and_the_backlog_stays_short(ladder):
    advance()
    assert in_play() == []
    world.make_worker()
    advance()
    advance()
    assert [sorted(names(match)) for match in in_play()] == [sorted(HOUSE)] * 2
    assert {match.priority for match in in_play()} == {Priority.ROUTINE}


def test_a_new_version_gets_a_short_match_against_the_anchor_past_a_full_backlog(ladder, client):
    world.make_worker()
    advance()
    join(ladder, "mine")
    advance()
    advance()
    first = Match.objects.get(priority=Priority.PLACEMENT)
    assert (names(first), first.boards) == (["mine", "house:rulebook"], placement.BOARDS)
    world.play_match(first)
    # However long the last fit took, a first rating does not wait for the next regular one.
    Ladder.objects.update(fit_seconds=60, fitted_at=F("fitted_at") - timedelta(seconds=61))
    advance()
    assert standings(client)["mine"]["games"] == 4


def test_a_check_never_waits_behind_the_ladders_backlog(ladder):
    world.make_worker()
    join(ladder, "mine")
    advance()
    priorities = Counter(Job.objects.values_list("priority", flat=True))
    assert priorities == {Priority.PLACEMENT: 1, Priority.ROUTINE: 2}
    world.make_bot("later", world.make_user())
    advance()
    assert leases.claim(world.make_worker()).kind == "check"


def test_a_ladder_comes_to_rest_and_wakes_for_a_newcomer(ladder):
    world.make_worker()
    run(rounds=16, winner=None)
    assert in_play() == [] and 0 < Ladder.objects.get().games < 400
    assert statements(advance) == ["SELECT"] * 8
    assert in_play() == []
    join(ladder, "mine")
    advance()
    assert "mine" in names(in_play()[0])


def test_an_owner_of_many_bots_does_not_crowd_out_an_owner_of_one(ladder):
    many, one = world.make_user("many"), world.make_user("one")
    for number in range(8):
        world.make_bot(f"swarm{number}", many)
    single = join(ladder, "single", one)
    Entry.objects.update(awaits_debut=False)
    know_well(Player.objects.filter(entries__bot__house=True))
    # The swarm is all new, which would put it first if owners did not take turns.
    Player.objects.filter(entries__bot=single).update(boards=30, boards_played=30, doubt=60)
    world.make_worker(slots=8)
    advance()
    users = Counter(match.account_user for match in in_play()[:16])
    assert users == {many: 8, one: 8}


def test_a_game_of_four_sides_seats_one_bot_of_each_owner_and_house_bots_fill_up(db):
    ladder = open_arena("solo")
    owner, partner = world.make_user("owner"), world.make_user("partner")
    join(ladder, "first", owner)
    join(ladder, "second", partner).owners.add(owner)
    world.make_worker(slots=3)
    advance()
    lineups = [names(match) for match in in_play()]
    assert {"first", "second"} <= {name for lineup in lineups for name in lineup}
    assert all(len(lineup) == 4 and not {"first", "second"} <= set(lineup) for lineup in lineups)


def test_a_class_that_uploads_one_starter_is_not_set_to_play_itself(ladder):
    for number in range(6):
        bot = world.make_bot(f"pupil{number}", world.make_user(f"pupil{number}"))
        bot.versions.update(digest="the starter")
    settle()
    world.make_worker()
    advance()
    pupils = [[name for name in names(match) if name not in HOUSE] for match in in_play()]
    assert max(map(len, pupils)) == 1 and len({name for each in pupils for name in each}) == 6


def test_a_bot_that_no_worker_can_run_is_not_paired(ladder):
    join(ladder, "gopher").versions.update(needs="go x86_64")
    world.make_worker()
    advance()
    assert in_play() and all("gopher" not in names(match) for match in in_play())
    world.make_worker("other", languages=("python", "go"))
    advance()
    assert any("gopher" in names(match) for match in in_play())


def test_a_resting_ladder_wakes_when_a_worker_can_run_one_more_bot(ladder):
    join(ladder, "gopher").versions.update(needs="go x86_64")
    Entry.objects.update(awaits_debut=False)
    know_well(Player.objects.filter(entries__bot__house=True))
    world.make_worker()
    advance()
    world.make_worker("alike")
    assert in_play() == [] and set(statements(advance)) == {"SELECT"}
    world.make_worker("other", languages=("python", "go"))
    advance()
    # Two wait for the one worker that can play them, and not two for each worker.
    assert [names(match)[0] for match in in_play()] == ["gopher"] * 2


def test_a_pass_makes_the_same_queries_however_many_bots_arrive_and_matches_it_makes(ladder):
    def queries(bots):
        for number in range(bots):
            world.make_bot(f"bot{bots}-{number}", world.make_user(f"user{bots}-{number}"))
        Check.objects.update(rule_options=ladder.rule_options)
        world.make_worker(f"for {bots}", slots=bots)
        Ladder.objects.update(fit_seconds=0)
        before = Match.objects.count()
        made = statements(advance)
        assert Match.objects.count() == before + 3 * bots
        return len(made)

    assert queries(2) == queries(12)


@pytest.mark.parametrize(
    ("module", "step"),
    [
        (entries, "_follow"),
        (tallying, "take_in"),
        (backlog, "add"),
        (contenders, "of_ladder"),
        (fitting, "refit"),
    ],
)
def test_a_failing_ladder_is_reported_and_does_not_stop_the_others(
    ladder, client, monkeypatch, module, step
):
    owner = world.make_user()
    other = seasons.create(owner, "Other", "", ladder.rules, ladder.clock)
    bot = join(ladder, "mine", owner)
    entries.enter(other, bot)
    settle()
    world.make_worker(slots=4)
    run()
    world.make_version(bot)
    real, errors = getattr(module, step), set()

    def broken(on, *given):
        if on == ladder:
            raise ValueError("damaged")
        return real(on, *given)

    monkeypatch.setattr(module, step, broken)
    for _ in range(4):
        Ladder.objects.update(fit_seconds=0)
        try:
            advance()
        except ExceptionGroup as error:
            errors.add(error.message)
        world.pass_checks()
        for match in in_play():
            if match.priority == Priority.PLACEMENT:
                world.play_match(match)
    assert errors == {"Classic: ValueError: damaged"}
    row = standings(client, "other")["mine"]
    assert row["version"] == 2 and row["games"] > 0
