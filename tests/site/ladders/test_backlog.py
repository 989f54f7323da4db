"""What happens to waiting matches when a version stops playing, or a tournament starts."""

import pytest

from arena.bots import versions
from arena.bots.models import Bot, Check
from arena.games import lifecycle
from arena.games.models import Match
from arena.jobs import leases
from arena.jobs.models import Job, Priority
from arena.ladders.services import backlog, entries, moderation, seasons
from arena.ladders.tasks import advance_ladders
from tests.site import factories
from tests.site.ladders.ladder_helpers import (
    add_bot,
    claim_first_job,
    get_bot,
    get_bot_names,
    get_unfinished_matches,
    play_rated_match,
    update_ladders,
)

WAYS_TO_STOP = {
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


def queue_match(ladder, *bots, **options):
    return factories.make_match(*bots, rules=ladder.rules, venue=ladder.venue, **options)


def get_placement_lineups():
    return [
        get_bot_names(match)
        for match in get_unfinished_matches()
        if match.priority == Priority.PLACEMENT
    ]


@pytest.mark.parametrize("stop", WAYS_TO_STOP)
def test_only_unstarted_matches_are_deleted_when_a_version_stops_playing(ladder, settings, stop):
    settings.SPAR_JOB_SECONDS = 0.4
    mine, anchor = add_bot(ladder, "mine"), get_bot(ladder, "house:rulebook")
    waiting, running, handed_back, half_played = (
        queue_match(ladder, anchor, mine, boards=4) for _ in range(4)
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
    others = queue_match(ladder, anchor, get_bot(ladder, "house:random"))
    elsewhere = factories.make_match(anchor, mine)

    WAYS_TO_STOP[stop](ladder, mine)
    update_ladders()
    assert get_unfinished_matches() == [running, handed_back, half_played, others, elsewhere]
    assert not Match.objects.filter(pk=waiting.pk).exists() and not lifecycle.get_jobs(waiting)
    assert lifecycle.get_jobs(running).count() == 2

    before = ladder.players.get(source="anchor").boards
    factories.play_match(half_played)
    update_ladders()
    assert ladder.players.get(source="anchor").boards == before + 4


@pytest.mark.parametrize("action", ["disqualify", "close"])
def test_disqualifying_or_closing_cancels_started_matches_and_deletes_the_others(ladder, action):
    mine, anchor = add_bot(ladder, "mine"), get_bot(ladder, "house:rulebook")
    _, started = queue_match(ladder, mine, anchor), queue_match(ladder, mine, anchor)
    claim_first_job(started)
    if action == "disqualify":
        moderation.disqualify_bot(factories.make_user(), ladder, "mine", "A test.")
    else:
        seasons.close_season(factories.make_user(), ladder, "A test.")
    assert list(Match.objects.values_list("pk", "state")) == [(started.pk, "cancelled")]


@pytest.mark.parametrize("loss", ["opponent replaced", "voided", "left", "replaced and back"])
def test_a_version_that_loses_its_placement_match_gets_another(ladder, loss):
    mine = add_bot(ladder, "mine")
    factories.make_worker()
    advance_ladders()
    lost = Match.objects.get(priority=Priority.PLACEMENT)
    if loss == "opponent replaced":
        factories.make_version(get_bot(ladder, "house:rulebook"))
    elif loss == "voided":
        moderation.void_match(factories.make_user(), ladder, lost.pk, "A test.")
    elif loss == "left":
        entries.withdraw_entry(mine.entries.get())
        entries.enter_bot(ladder, mine)
    else:
        factories.make_version(mine)
        update_ladders()
        versions.make_live(mine.versions.get(number=1))
    update_ladders()
    advance_ladders()
    assert lost not in get_unfinished_matches() and get_placement_lineups() == [
        ["mine", "house:rulebook"]
    ]


def test_a_planned_match_is_not_queued_if_its_version_has_been_replaced(ladder):
    mine = add_bot(ladder, "mine")
    sides = list(ladder.entries.exclude(bot__name="house:random").values_list("pk", "version"))
    factories.make_version(mine)
    update_ladders()
    backlog.queue_matches(ladder, [backlog.PlannedMatch(sides, 6, frozenset())], Priority.ROUTINE)
    assert get_unfinished_matches() == []


def test_only_short_ladder_matches_are_queued_during_a_tournament(ladder, settings):
    slow, quick = add_bot(ladder, "slow"), add_bot(ladder, "quick")
    ladder.entries.update(needs_placement=False)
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
