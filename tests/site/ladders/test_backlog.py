"""What becomes of waiting matches when a version stops playing, or a tournament starts."""

import pytest

from arena.bots import versions
from arena.bots.models import Bot, Check
from arena.games import lifecycle
from arena.games.models import Match
from arena.jobs import leases
from arena.jobs.models import Job, Priority
from arena.ladders.services import backlog, entries, seasons
from arena.ladders.tasks import advance_ladders
from tests.site import factories
from tests.site.ladders.ladder_helpers import (
    add_bot,
    bot_names,
    claim_first_job,
    get_bot,
    play_rated_match,
    settle,
    unfinished_matches,
)

STOPS = {
    "replaced": lambda ladder, bot: factories.make_version(bot),
    "retired": lambda ladder, bot: Bot.objects.filter(pk=bot.pk).update(retired=True),
    "left": lambda ladder, bot: entries.withdraw_entry(bot.entries.get()),
    "benched": lambda ladder, bot: play_rated_match(
        ladder,
        bot,
        "house:rulebook",
        boards=8,
        strategies=[factories.crashing_strategy, factories.sensible_strategy],
    ),
}


def queued(ladder, *bots, **options):
    return factories.make_match(*bots, rules=ladder.rules, venue=ladder.venue, **options)


def placements():
    return [
        bot_names(match) for match in unfinished_matches() if match.priority == Priority.PLACEMENT
    ]


@pytest.mark.parametrize("stop", STOPS)
def test_a_version_that_stops_loses_only_the_matches_that_nobody_has_begun(ladder, settings, stop):
    settings.SPAR_JOB_SECONDS = 0.4
    mine, anchor = add_bot(ladder, "mine"), get_bot(ladder, "house:rulebook")
    waiting, running, handed_back, half_played = (
        queued(ladder, anchor, mine, boards=4) for _ in range(4)
    )
    claim_first_job(running)
    claim_first_job(handed_back)
    leases.hand_back(lifecycle.get_jobs(handed_back).earliest("pk"))
    job = lifecycle.get_jobs(half_played).earliest("pk")
    factories.deliver_result(
        job,
        factories.encode_result(
            factories.play_job_games(
                job, [factories.sensible_strategy, factories.reckless_strategy]
            )
        ),
    )
    others = queued(ladder, anchor, get_bot(ladder, "house:random"))
    elsewhere = factories.make_match(anchor, mine)

    STOPS[stop](ladder, mine)
    settle()
    assert unfinished_matches() == [running, handed_back, half_played, others, elsewhere]
    assert not Match.objects.filter(pk=waiting.pk).exists() and not lifecycle.get_jobs(waiting)
    assert lifecycle.get_jobs(running).count() == 2

    before = ladder.players.get(source="anchor").boards
    factories.play_match(half_played)
    settle()
    assert ladder.players.get(source="anchor").boards == before + 4


@pytest.mark.parametrize("act", ["disqualify_bot", "close_season"])
def test_an_operators_act_leaves_a_cancelled_match_only_if_it_had_begun(ladder, act):
    mine, anchor = add_bot(ladder, "mine"), get_bot(ladder, "house:rulebook")
    _, begun = queued(ladder, mine, anchor), queued(ladder, mine, anchor)
    claim_first_job(begun)
    getattr(seasons, act)(
        factories.make_user(), ladder, *["mine"] * (act == "disqualify_bot"), "A test."
    )
    assert list(Match.objects.values_list("pk", "state")) == [(begun.pk, "cancelled")]


@pytest.mark.parametrize("loss", ["opponent replaced", "voided", "left", "replaced and back"])
def test_a_version_that_loses_its_placement_match_gets_another(ladder, loss):
    mine = add_bot(ladder, "mine")
    factories.make_worker()
    advance_ladders()
    lost = Match.objects.get(priority=Priority.PLACEMENT)
    if loss == "opponent replaced":
        factories.make_version(get_bot(ladder, "house:rulebook"))
    elif loss == "voided":
        seasons.void_match(factories.make_user(), ladder, lost.pk, "A test.")
    elif loss == "left":
        entries.withdraw_entry(mine.entries.get())
        entries.enter_bot(ladder, mine)
    else:
        factories.make_version(mine)
        settle()
        versions.make_live(mine.versions.get(number=1))
    settle()
    advance_ladders()
    assert lost not in unfinished_matches() and placements() == [["mine", "house:rulebook"]]


def test_a_match_is_not_made_for_a_version_that_was_replaced_after_the_pairing(ladder):
    mine = add_bot(ladder, "mine")
    seats = list(ladder.entries.exclude(bot__name="house:random").values_list("pk", "version"))
    factories.make_version(mine)
    settle()
    backlog.queue_matches(ladder, [backlog.PlannedMatch(seats, 6, frozenset())], Priority.ROUTINE)
    assert unfinished_matches() == []


def test_while_a_tournament_is_under_way_only_short_ladder_matches_wait(ladder, settings):
    slow, quick = add_bot(ladder, "slow"), add_bot(ladder, "quick")
    ladder.entries.update(awaits_debut=False)
    Check.objects.update(seconds_per_game=0.25)
    Check.objects.filter(version__bot=slow).update(seconds_per_game=0.9)
    worker = factories.make_worker(slots=3)
    advance_ladders()
    routine = Job.objects.filter(priority=Priority.ROUTINE).values_list("seconds", flat=True)
    assert len(routine.all()) == 6 and min(routine.all()) > 2

    factories.make_match(slow, quick, kind=Match.Kind.TOURNAMENT)
    while not lifecycle.is_tournament_running():
        leases.claim(worker)
    advance_ladders()
    waiting = routine.filter(state=Job.State.WAITING)
    assert len(waiting) == 6 and max(waiting) <= settings.SPAR_JOB_SECONDS / 6
