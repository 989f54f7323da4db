from collections import Counter
from datetime import timedelta

import pytest
from django.db.models import F

from arena.bots.models import Check, Version
from arena.games.models import Game, Match
from arena.jobs.models import Job
from arena.ladders.models import Entry, Ladder
from arena.ladders.services import candidates, entries, house_budget
from arena.ladders.tasks import advance_ladders, prepare_ladders
from benchmarks.new_arena import QUICK_BOTS, is_settled
from benchmarks.ratings import World
from matches.house_bots import COSTLY_BOTS, EXPERT_BOT, SEARCH_BOT
from tests.site import factories
from tests.site.ladders.ladder_helpers import (
    HOUSE_BOTS,
    add_bot,
    capture_sql_verbs,
    get_bot_names,
    get_unfinished_matches,
    open_ladder,
)

# Each house bot's Elo relative to the anchor, and how many seconds a game against itself takes.
BOTS = {
    "house:rulebook": (0, 0.07),
    "house:random": (-1500, 0.1),
    "house:counter": (324, 0.2),
    SEARCH_BOT: (475, 4.0),
    EXPERT_BOT: (625, 10.0),
}


def simulate():
    """Run the scheduler on simulated results until it is idle. Yield each match as it ends."""
    simulator = World([gap for gap, _ in BOTS.values()][1:], seed=0)
    idle = 0
    while idle < 3:
        Ladder.objects.update(fit_seconds=0)
        advance_ladders()
        idle = 0 if Job.objects.exists() else idle + 1
        if Job.objects.filter(kind="check").exists():
            factories.pass_checks()
            set_game_times()
        for match in get_unfinished_matches():
            boards = simulator.boards(
                [list(BOTS).index(name) for name in get_bot_names(match)], match.boards
            )
            other_fields = {"seating": [], "scores": [], "faults": [], "reason": "", "rounds": 1}
            Game.objects.bulk_create(
                Game(match=match, **at, result=at | other_fields | {"ranks": ranks})
                for board, tables in enumerate(boards, 1)
                for table, ranks in enumerate(tables)
                for at in [{"board": board, "table": table}]
            )
            yield match
        Job.objects.all().delete()
        Match.objects.update(state="finished", finished_at=F("created_at"), seconds=100)


def set_game_times():
    for name, (_, seconds) in BOTS.items():
        Check.objects.filter(version__bot__name=name).update(seconds_per_game=seconds)


@pytest.mark.slow
@pytest.mark.one_database
def test_a_new_arena_settles_classic_first_and_becomes_idle_within_its_budget(db, client):
    for name in BOTS:
        factories.make_bot(name)
    set_game_times()
    prepare_ladders()
    factories.make_worker(slots=2)
    seconds, quick_done = Counter(), 0
    for match in simulate():
        names = get_bot_names(match)
        seconds[EXPERT_BOT in names] += match.boards * sum(BOTS[name][1] for name in names)
        if match.venue.ladder.slug == "classic" and set(names).isdisjoint(COSTLY_BOTS):
            quick_done = seconds.total()
    # These are CPU seconds. Two minutes on two cores provide 240 of them.
    assert quick_done < 120 and seconds[False] < 400 and seconds[True] < 310
    classic = {e.bot.name: e.player for e in Ladder.objects.get(slug="classic").entries.all()}
    assert all(
        is_settled(classic[name].boards, classic[name].standard_error) for name in QUICK_BOTS
    )
    assert classic[SEARCH_BOT].boards == classic[EXPERT_BOT].boards == 30
    assert not any(entry.player.is_provisional for entry in Entry.objects.playing())
    assert Entry.objects.playing().count() == 5 + 3 * (Ladder.objects.count() - 1)
    assert set(capture_sql_verbs(advance_ladders)) == {"SELECT"}

    for name in COSTLY_BOTS:
        assert Check.objects.filter(version__bot__name=name).count() == 1
        page = client.get(f"/ladders/solo/bots/{name}/").text
        assert "On standby" in page and "every 2s" not in page

    solo = Ladder.objects.get(slug="solo")
    entries.enter_bot(solo, factories.make_bot("mine", factories.make_user(), rule_set="solo"))
    advance_ladders()
    factories.pass_checks()
    advance_ladders()
    assert solo.entries.playing().count() == 5
    assert {match.venue for match in get_unfinished_matches()} == {solo.venue}


def get_costly_matches():
    for _ in range(3):
        advance_ladders()
    return [match for match in get_unfinished_matches() if {*COSTLY_BOTS} & {*get_bot_names(match)}]


def test_the_costly_bots_play_one_match_at_a_time_and_pause_if_users_have_bots(db):
    ladder = open_ladder(house=(*HOUSE_BOTS, *COSTLY_BOTS))
    mine = add_bot(ladder, "mine")
    factories.make_worker(slots=8)
    (match,) = get_costly_matches()
    factories.play_match(match)
    Match.objects.filter(pk=match.pk).update(seconds=100)
    factories.make_worker(slots=2)
    Job.objects.update(state=Job.State.RUNNING, attempt=1)
    assert get_costly_matches() == []
    # With 10% of two slots, a match of 100 seconds must be followed by a pause of 400.
    assert not house_budget.may_costly_bot_play(slots=2)
    entries.withdraw_entry(mine.entries.get())
    assert house_budget.may_costly_bot_play(slots=2)
    entries.enter_bot(ladder, mine)
    Match.objects.update(finished_at=F("finished_at") - timedelta(seconds=400))
    assert house_budget.may_costly_bot_play(slots=2)


def test_a_ladder_waiting_for_the_costly_bot_writes_nothing_and_resumes_later(db, settings):
    ladder = open_ladder(house=(*HOUSE_BOTS, SEARCH_BOT))
    ladder.players.exclude(entries__bot__name=SEARCH_BOT).update(boards=500, standard_error=5)
    settings.SPAR_SEARCH_SHARE = 0
    factories.make_worker()
    advance_ladders()
    assert get_unfinished_matches() == [] and set(capture_sql_verbs(advance_ladders)) == {"SELECT"}
    settings.SPAR_SEARCH_SHARE = 0.1
    advance_ladders()
    assert [get_bot_names(match)[0] for match in get_unfinished_matches()] == [SEARCH_BOT]


@pytest.mark.parametrize("waits_for", [{"package": ""}, {"needs": "python feature:future"}])
def test_an_expert_that_cannot_be_checked_does_not_hold_up_search(db, waits_for):
    open_ladder(house=(*HOUSE_BOTS, SEARCH_BOT))
    expert = factories.make_bot(EXPERT_BOT).live_version
    expert.checks.update(state=Check.State.WAITING)
    factories.make_worker()
    assert not house_budget.may_costly_bot_play(slots=1)
    Version.objects.filter(pk=expert.pk).update(**waits_for)
    assert house_budget.may_costly_bot_play(slots=1)


def test_with_a_long_clock_the_expert_plays_last_and_only_to_get_its_rating(db):
    ladder = open_ladder(house=(*HOUSE_BOTS, EXPERT_BOT))
    add_bot(ladder, "mine")
    checks = Check.objects.filter(version__bot__name=EXPERT_BOT)

    def get_limits():
        (expert,) = (c for c in candidates.load_ladder_candidates(ladder) if EXPERT_BOT in c[1:])
        return expert.contender.low_priority, expert.contender.max_boards

    checks.update(seconds_per_game=10)
    assert get_limits() == (False, float("inf"))
    checks.update(seconds_per_game=200, seconds_to_start=9)
    assert get_limits() == (True, 30)
    factories.make_worker()
    assert get_costly_matches() == [] != get_unfinished_matches()
    ladder.players.exclude(entries__bot__name=EXPERT_BOT).update(boards=500, standard_error=5)
    Job.objects.all().delete()
    assert [match.boards for match in get_costly_matches()] == [1]
