from collections import Counter
from datetime import timedelta

from django.db.models import F

from arena.bots.models import Check
from arena.games.models import Game, Match
from arena.jobs.models import Job
from arena.ladders.models import Entry, Ladder
from arena.ladders.services import entries, house_budget
from arena.ladders.tasks import advance_ladders, prepare_ladders
from benchmarks.new_arena import QUICK_BOTS, is_settled
from benchmarks.ratings import World
from matches.house_bots import COSTLY_BOT
from tests.site import factories
from tests.site.ladders.ladder_helpers import (
    HOUSE_BOTS,
    add_bot,
    bot_names,
    open_ladder,
    sql_verbs,
    unfinished_matches,
)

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
        advance_ladders()
        idle = 0 if Job.objects.exists() else idle + 1
        if Job.objects.filter(kind="check").exists():
            factories.pass_checks()
            set_paces()
        for match in unfinished_matches():
            boards = luck.boards(
                [list(BOTS).index(name) for name in bot_names(match)], match.boards
            )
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
        factories.make_bot(name)
    set_paces()
    prepare_ladders()
    factories.make_worker(slots=2)
    seconds, quick_done = Counter(), 0
    for match in simulate():
        seconds[match.venue.name] += match.boards * sum(BOTS[name][1] for name in bot_names(match))
        if match.venue.ladder.slug == "classic" and COSTLY_BOT not in bot_names(match):
            quick_done = seconds.total()
    # In seconds of one core, of which two minutes on two cores have 240.
    assert quick_done < 120 and seconds.total() < 400
    classic = {e.bot.name: e.player for e in Ladder.objects.get(slug="classic").entries.all()}
    assert all(is_settled(classic[name].boards, classic[name].doubt) for name in QUICK_BOTS)
    assert classic[COSTLY_BOT].boards == 30
    assert not any(entry.player.provisional for entry in Entry.objects.playing())
    assert Entry.objects.playing().count() == 4 + 3 * (Ladder.objects.count() - 1)
    assert set(sql_verbs(advance_ladders)) == {"SELECT"}

    assert Check.objects.filter(version__bot__name=COSTLY_BOT).count() == 1
    page = client.get(f"/ladders/solo/bots/{COSTLY_BOT}/").text
    assert "On standby" in page and "every 2s" not in page

    solo = Ladder.objects.get(slug="solo")
    entries.enter_bot(solo, factories.make_bot("mine", factories.make_user(), rule_set="solo"))
    advance_ladders()
    factories.pass_checks()
    advance_ladders()
    assert solo.entries.playing().count() == 5
    assert {match.venue for match in unfinished_matches()} == {solo.venue}


def test_house_search_plays_one_match_at_a_time_and_then_rests_for_peoples_bots(db):
    ladder = open_ladder(house=(*HOUSE_BOTS, COSTLY_BOT))
    mine = add_bot(ladder, "mine")
    factories.make_worker(slots=8)

    def its_matches():
        for _ in range(3):
            advance_ladders()
        return [match for match in unfinished_matches() if COSTLY_BOT in bot_names(match)]

    (match,) = its_matches()
    factories.play_match(match)
    Match.objects.filter(pk=match.pk).update(seconds=100)
    factories.make_worker(slots=2)
    Job.objects.update(state=Job.State.RUNNING, attempt=1)
    assert its_matches() == []
    # A tenth of two slots is 100 seconds in every 500.
    assert not house_budget.costly_bot_may_play(slots=2)
    entries.withdraw_entry(mine.entries.get())
    assert house_budget.costly_bot_may_play(slots=2)
    entries.enter_bot(ladder, mine)
    Match.objects.update(finished_at=F("finished_at") - timedelta(seconds=400))
    assert house_budget.costly_bot_may_play(slots=2)


def test_a_ladder_that_waits_for_house_search_writes_nothing_and_goes_on_when_it_may(db, settings):
    ladder = open_ladder(house=(*HOUSE_BOTS, COSTLY_BOT))
    ladder.players.exclude(entries__bot__name=COSTLY_BOT).update(boards=500, doubt=5)
    settings.SPAR_SEARCH_SHARE = 0
    factories.make_worker()
    advance_ladders()
    assert unfinished_matches() == [] and set(sql_verbs(advance_ladders)) == {"SELECT"}
    settings.SPAR_SEARCH_SHARE = 0.1
    advance_ladders()
    assert [bot_names(match)[0] for match in unfinished_matches()] == [COSTLY_BOT]
