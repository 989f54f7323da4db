from collections import Counter
from datetime import timedelta

from django.db.models import F

from arena.bots.models import Check
from arena.games.models import Game, Match
from arena.jobs.models import Job
from arena.ladders import entries, frugality
from arena.ladders.advance import advance, prepare
from arena.ladders.models import Entry, Ladder
from benchmarks.new_arena import QUICK_BOTS, is_settled
from benchmarks.ratings import World
from matches.house_bots import COSTLY_BOT
from tests.site import world
from tests.site.ladders.season import HOUSE, in_play, join, names, open_arena, statements

# Each house bot's Elo from the anchor, and its seconds for a game against itself.
BOTS = {
    "house:rulebook": (0, 0.07),
    "house:random": (-1500, 0.1),
    "house:counter": (324, 0.2),
    COSTLY_BOT: (475, 4.0),
}


def simulate():
    """Let the scheduler run with made-up results until it rests. Yields the matches as they end."""
    luck = World([gap for gap, _ in BOTS.values()][1:], seed=0)
    idle = 0
    while idle < 3:
        Ladder.objects.update(fit_seconds=0)
        advance()
        idle = 0 if Job.objects.exists() else idle + 1
        if Job.objects.filter(kind="check").exists():
            world.pass_checks()
            set_paces()
        for match in in_play():
            boards = luck.boards([list(BOTS).index(name) for name in names(match)], match.boards)
            rest = {"seating": [], "scores": [], "faults": [], "reason": "", "rounds": 1}
            Game.objects.bulk_create(
                Game(match=match, **at, result=at | rest | {"ranks": ranks})
                for board, tables in enumerate(boards, 1)
                for table, ranks in enumerate(tables)
                for at in [{"board": board, "table": table}]
            )
            yield match
        Job.objects.all().delete()
        Match.objects.update(state="finished", finished_at=F("created_at"), seconds=100)


def set_paces():
    for name, (_, seconds) in BOTS.items():
        Check.objects.filter(version__bot__name=name).update(seconds_per_game=seconds)


def test_a_new_arena_settles_classic_first_and_then_rests_within_its_budget(db, client):
    for name in BOTS:
        world.make_bot(name)
    set_paces()
    prepare()
    world.make_worker(slots=2)
    seconds, quick_done = Counter(), 0
    for match in simulate():
        seconds[match.venue.name] += match.boards * sum(BOTS[name][1] for name in names(match))
        if match.venue.ladder.slug == "classic" and COSTLY_BOT not in names(match):
            quick_done = seconds.total()
    # In seconds of one core, of which two minutes on two cores have 240.
    assert quick_done < 120 and seconds.total() < 400
    classic = {e.bot.name: e.player for e in Ladder.objects.get(slug="classic").entries.all()}
    assert all(is_settled(classic[name].boards, classic[name].doubt) for name in QUICK_BOTS)
    assert classic[COSTLY_BOT].boards == 30
    assert not any(entry.player.provisional for entry in Entry.objects.playing())
    assert Entry.objects.playing().count() == 4 + 3 * (Ladder.objects.count() - 1)
    assert set(statements(advance)) == {"SELECT"}

    assert Check.objects.filter(version__bot__name=COSTLY_BOT).count() == 1
    page = client.get(f"/ladders/solo/bots/{COSTLY_BOT}/").text
    assert "On standby" in page and "every 2s" not in page

    solo = Ladder.objects.get(slug="solo")
    entries.enter(solo, world.make_bot("mine", world.make_user(), rule_set="solo"))
    advance()
    world.pass_checks()
    advance()
    assert solo.entries.playing().count() == 5
    assert {match.venue for match in in_play()} == {solo.venue}


def test_house_search_plays_one_match_at_a_time_and_then_rests_for_peoples_bots(db):
    ladder = open_arena(house=(*HOUSE, COSTLY_BOT))
    mine = join(ladder, "mine")
    world.make_worker(slots=8)

    def its_matches():
        for _ in range(3):
            advance()
        return [match for match in in_play() if COSTLY_BOT in names(match)]

    (match,) = its_matches()
    world.play_match(match)
    Match.objects.filter(pk=match.pk).update(seconds=100)
    world.make_worker(slots=2)
    Job.objects.update(state=Job.State.RUNNING, attempt=1)
    assert its_matches() == []
    # A tenth of two slots is 100 seconds in every 500.
    assert not frugality.may_play(slots=2)
    entries.leave(mine.entries.get())
    assert frugality.may_play(slots=2)
    entries.enter(ladder, mine)
    Match.objects.update(finished_at=F("finished_at") - timedelta(seconds=400))
    assert frugality.may_play(slots=2)


def test_a_ladder_that_waits_for_house_search_writes_nothing_and_goes_on_when_it_may(db, settings):
    ladder = open_arena(house=(*HOUSE, COSTLY_BOT))
    ladder.players.exclude(entries__bot__name=COSTLY_BOT).update(boards=500, doubt=5)
    settings.SPAR_SEARCH_SHARE = 0
    world.make_worker()
    advance()
    assert in_play() == [] and set(statements(advance)) == {"SELECT"}
    settings.SPAR_SEARCH_SHARE = 0.1
    advance()
    assert [names(match)[0] for match in in_play()] == [COSTLY_BOT]
