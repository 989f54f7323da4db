"""Helpers that set up ladders with one-round games, and play their matches without a worker."""

from unittest import mock

from django.db import connection
from django.test.utils import CaptureQueriesContext

from arena.bots import checks
from arena.games import lifecycle
from arena.games.models import Match
from arena.jobs.models import Job
from arena.ladders.models import Ladder
from arena.ladders.ratings import refit, running_totals
from arena.ladders.services import entries, entry_sync, seasons
from arena.ladders.services.error_collector import ErrorCollector
from arena.ladders.tasks import advance_ladders
from spades import RULE_SETS
from tests.site import factories

HOUSE_BOTS = ("house:rulebook", "house:random")


def open_ladder(slug="classic", house=HOUSE_BOTS):
    """Open only the standard ladder at `slug`, with house bots on it and no worker connected."""
    with mock.patch.object(seasons, "RULE_SETS", {slug: RULE_SETS[slug]}):
        seasons.open_standard_ladders()
    ladder = Ladder.objects.get()
    ladder.rule_options["max_rounds"] = 1
    ladder.save()
    for name in house:
        ladder.entries.create(bot=make_checked_bot(ladder, name))
    update_ladders()
    return Ladder.objects.get()


def update_ladders():
    """Update the entries, pass their checks, count the results and refit. Queue no matches."""
    for _ in range(2):
        entries.enter_new_bots()
        with ErrorCollector() as errors:
            entry_sync.sync_stale_entries(errors)
        if not Job.objects.filter(kind=checks.CHECK_JOB).exists():
            break
        factories.pass_checks()
    for ladder in Ladder.objects.all():
        while running_totals.count_matches(ladder):
            pass
        refit.refit_ratings(ladder)


def make_checked_bot(ladder, name, owner=None, **fields):
    """Create a bot that has already passed the ladder's check, which is faster than a check job."""
    bot = factories.make_bot(name, owner, **fields)
    passed = bot.live_version.checks.values("state", "report", "seconds_per_game").get()
    bot.live_version.checks.create(**ladder.field_values, **passed)
    return bot


def add_bot(ladder, name, owner=None, **fields):
    """Create a user's bot that is playing on the ladder."""
    owner = owner or factories.make_user(f"{name}-author")
    bot = make_checked_bot(ladder, name, owner, rule_set=ladder.slug, **fields)
    update_ladders()
    return bot


def get_bot(ladder, name):
    return ladder.entries.get(bot__name=name).bot


def play_rated_match(ladder, *bots, boards=1, **options):
    """Play a match and update the ratings. By default the first bot wins."""
    bots = [get_bot(ladder, bot if isinstance(bot, str) else bot.name) for bot in bots]
    match = factories.make_match(*bots, rules=ladder.rules, boards=boards, venue=ladder.venue)
    factories.play_match(match, **options)
    update_ladders()
    return match


def get_unfinished_matches():
    return list(Match.objects.filter(state=Match.State.PLAYING).order_by("pk"))


def get_bot_names(match):
    return [side.bot.name for side in match.participants.all()]


def run_scheduler_and_play(passes=1, **options):
    """Let the scheduler queue matches, and play them all."""
    for _ in range(passes):
        Ladder.objects.update(fit_seconds=0)
        advance_ladders()
        for match in get_unfinished_matches():
            factories.play_match(match, **options)


def get_standings(client, slug="classic"):
    rows = client.get(f"/api/v1/ladders/{slug}/standings/").json()["results"]
    return {row["bot"]: row for row in rows}


def get_published_ratings(ladder):
    return {player.pk: (player.rating, player.points_rating) for player in ladder.players.all()}


def claim_first_job(match):
    """Mark the match's first job as claimed by a worker."""
    first = lifecycle.get_jobs(match).earliest("pk")
    Job.objects.filter(pk=first.pk).update(state=Job.State.RUNNING, attempt=1)


def capture_sql_verbs(call):
    """Return the first word of each SQL statement that the call makes."""
    with CaptureQueriesContext(connection) as queries:
        call()
    return [query["sql"].split()[0] for query in queries]
