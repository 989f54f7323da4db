from collections import Counter
from datetime import timedelta

from django.db.models import F

from arena.games.models import Match
from arena.jobs import leases, queue
from arena.jobs.models import Job, Priority
from arena.ladders import feeding, frugality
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
)


def know_well(players):
    players.update(boards=1000, boards_played=1000, doubt=5)
    Ladder.objects.update(fitted_changes=F("changes"), rests_until=None)


def test_house_bots_start_playing_once_a_worker_is_there_and_the_backlog_stays_short(ladder):
    advance()
    assert in_play() == []
    world.make_worker()
    advance()
    advance()
    assert [sorted(names(match)) for match in in_play()] == [sorted(HOUSE)] * 2
    assert {match.priority for match in in_play()} == {Priority.ROUTINE}


def test_a_new_version_gets_a_short_urgent_match_past_a_full_backlog(ladder, client):
    world.make_worker()
    advance()
    join(ladder, "mine")
    advance()
    first = Match.objects.get(pk=queue.claimable().order_by(*queue.ORDER).first().subject)
    assert (names(first)[0], first.boards) == ("mine", feeding.DEBUT_BOARDS)
    world.play_match(first)
    # However long the last fit took, a first rating does not wait for the next regular one.
    Ladder.objects.update(fit_seconds=60, fitted_at=F("fitted_at") - timedelta(seconds=61))
    advance()
    assert standings(client)["mine"]["games"] == 4


def test_a_check_never_waits_behind_the_ladders_backlog(ladder):
    world.make_worker()
    join(ladder, "mine")
    advance()
    assert Job.objects.filter(kind="play", priority=Priority.CHALLENGE).count() == 2
    world.make_bot("later", world.make_user())
    advance()
    assert leases.claim(world.make_worker()).kind == "check"


def test_a_ladder_comes_to_rest_and_wakes_for_a_newcomer(ladder, django_assert_max_num_queries):
    world.make_worker()
    run(rounds=16, winner=None)
    assert in_play() == [] and 0 < Ladder.objects.get().games < 400
    with django_assert_max_num_queries(7):
        advance()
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
    payers = Counter(match.payer for match in in_play()[:16])
    assert payers == {f"user:{many.pk}": 8, f"user:{one.pk}": 8}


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


def test_house_search_plays_one_match_at_a_time_and_then_rests(db):
    open_arena(house=(*HOUSE, frugality.COSTLY_BOT))
    world.make_worker(slots=2)

    def its_matches():
        for _ in range(3):
            advance()
        return [match for match in in_play() if frugality.COSTLY_BOT in names(match)]

    (match,) = its_matches()
    for each in in_play():
        world.play_match(each)
    Match.objects.filter(pk=match.pk).update(seconds=100)
    assert its_matches() == []
    # A tenth of two slots is 100 seconds in every 500.
    assert not frugality.may_play(slots=2)
    Match.objects.update(finished_at=F("finished_at") - timedelta(seconds=400))
    assert frugality.may_play(slots=2)
