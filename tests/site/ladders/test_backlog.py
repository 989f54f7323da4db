"""What becomes of waiting matches when a version stops playing, or a tournament starts."""

import pytest

from arena.bots import versions
from arena.bots.models import Bot, Check
from arena.games import lifecycle
from arena.games.models import Match
from arena.jobs import leases
from arena.jobs.models import Job, Priority
from arena.ladders import backlog, entries, seasons
from arena.ladders.advance import advance
from tests.site import world
from tests.site.ladders.season import begin, bot_named, in_play, join, names, play, settle

STOPS = {
    "replaced": lambda ladder, bot: world.make_version(bot),
    "retired": lambda ladder, bot: Bot.objects.filter(pk=bot.pk).update(retired=True),
    "left": lambda ladder, bot: entries.leave(bot.entries.get()),
    "benched": lambda ladder, bot: play(
        ladder, bot, "house:rulebook", boards=8, strategies=[world.crashing, world.sensible]
    ),
}


def queued(ladder, *bots, **options):
    return world.make_match(*bots, rules=ladder.rules, venue=ladder.venue, **options)


def placements():
    return [names(match) for match in in_play() if match.priority == Priority.PLACEMENT]


@pytest.mark.parametrize("stop", STOPS)
def test_a_version_that_stops_loses_only_the_matches_that_nobody_has_begun(ladder, settings, stop):
    settings.SPAR_JOB_SECONDS = 0.4
    mine, anchor = join(ladder, "mine"), bot_named(ladder, "house:rulebook")
    waiting, running, handed_back, half_played = (
        queued(ladder, anchor, mine, boards=4) for _ in range(4)
    )
    begin(running)
    begin(handed_back)
    leases.hand_back(lifecycle.jobs_of(handed_back).earliest("pk"))
    job = lifecycle.jobs_of(half_played).earliest("pk")
    world.answer(job, world.result_of(world.games_of(job, [world.sensible, world.reckless])))
    others = queued(ladder, anchor, bot_named(ladder, "house:random"))
    elsewhere = world.make_match(anchor, mine)

    STOPS[stop](ladder, mine)
    settle()
    assert in_play() == [running, handed_back, half_played, others, elsewhere]
    assert not Match.objects.filter(pk=waiting.pk).exists() and not lifecycle.jobs_of(waiting)
    assert lifecycle.jobs_of(running).count() == 2

    before = ladder.players.get(source="anchor").boards
    world.play_match(half_played)
    settle()
    assert ladder.players.get(source="anchor").boards == before + 4


@pytest.mark.parametrize("act", ["disqualify", "close"])
def test_an_operators_act_leaves_a_cancelled_match_only_if_it_had_begun(ladder, act):
    mine, anchor = join(ladder, "mine"), bot_named(ladder, "house:rulebook")
    _, begun = queued(ladder, mine, anchor), queued(ladder, mine, anchor)
    begin(begun)
    getattr(seasons, act)(world.make_user(), ladder, *["mine"] * (act == "disqualify"), "A test.")
    assert list(Match.objects.values_list("pk", "state")) == [(begun.pk, "cancelled")]


@pytest.mark.parametrize("loss", ["opponent replaced", "voided", "left", "replaced and back"])
def test_a_version_that_loses_its_placement_match_gets_another(ladder, loss):
    mine = join(ladder, "mine")
    world.make_worker()
    advance()
    lost = Match.objects.get(priority=Priority.PLACEMENT)
    if loss == "opponent replaced":
        world.make_version(bot_named(ladder, "house:rulebook"))
    elif loss == "voided":
        seasons.void(world.make_user(), ladder, lost.pk, "A test.")
    elif loss == "left":
        entries.leave(mine.entries.get())
        entries.enter(ladder, mine)
    else:
        world.make_version(mine)
        settle()
        versions.want(mine.versions.get(number=1))
    settle()
    advance()
    assert lost not in in_play() and placements() == [["mine", "house:rulebook"]]


def test_a_match_is_not_made_for_a_version_that_was_replaced_after_the_pairing(ladder):
    mine = join(ladder, "mine")
    seats = list(ladder.entries.exclude(bot__name="house:random").values_list("pk", "version"))
    world.make_version(mine)
    settle()
    backlog.add(ladder, [backlog.PlannedMatch(seats, 6, frozenset())], Priority.ROUTINE)
    assert in_play() == []


def test_while_a_tournament_is_under_way_only_short_ladder_matches_wait(ladder, settings):
    slow, quick = join(ladder, "slow"), join(ladder, "quick")
    ladder.entries.update(awaits_debut=False)
    Check.objects.update(seconds_per_game=0.25)
    Check.objects.filter(version__bot=slow).update(seconds_per_game=0.9)
    worker = world.make_worker(slots=3)
    advance()
    routine = Job.objects.filter(priority=Priority.ROUTINE).values_list("seconds", flat=True)
    assert len(routine.all()) == 6 and min(routine.all()) > 2

    world.make_match(slow, quick, kind=Match.Kind.TOURNAMENT)
    while not lifecycle.tournament_under_way():
        leases.claim(worker)
    advance()
    waiting = routine.filter(state=Job.State.WAITING)
    assert len(waiting) == 6 and max(waiting) <= settings.SPAR_JOB_SECONDS / 6
