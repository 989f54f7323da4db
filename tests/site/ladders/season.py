"""Ladders of one-round games, whose matches the tests play or call for themselves."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from arena.games import lifecycle
from arena.games.models import Match
from arena.jobs.models import Job, Worker
from arena.ladders import entries, fitting, seasons, tallying
from arena.ladders.advance import advance
from arena.ladders.failures import Failures
from arena.ladders.models import Ladder
from tests.site import world

HOUSE = ("house:rulebook", "house:random")


def open_arena(slug="classic", house=HOUSE):
    """The standard ladder at `slug`, with house bots on it. No worker is present."""
    seasons.open_standard_ladders()
    Ladder.objects.exclude(slug=slug).delete()
    ladder = Ladder.objects.get()
    ladder.rule_options["max_rounds"] = 1
    ladder.save()
    for name in house:
        ladder.entries.create(bot=world.make_bot(name))
    settle()
    Worker.objects.update(left=True)
    return Ladder.objects.get()


def settle():
    """Do all that the scheduler and the workers' checks would, but make no match."""
    for _ in range(2):
        entries.join_new_bots()
        with Failures() as failures:
            entries.follow_bots(failures)
        world.pass_checks()
    for ladder in Ladder.objects.all():
        while tallying.take_in(ladder):
            pass
        fitting.refit(ladder)


def join(ladder, name, owner=None, **fields):
    owner = owner or world.make_user(f"{name}-author")
    bot = world.make_bot(name, owner, rule_set=ladder.slug, **fields)
    settle()
    return bot


def bot_named(ladder, name):
    return ladder.entries.get(bot__name=name).bot


def play(ladder, *bots, boards=1, **how):
    """A finished match on the ladder, taken in and fitted. The first bot wins unless `how` says."""
    bots = [bot_named(ladder, bot if isinstance(bot, str) else bot.name) for bot in bots]
    match = world.make_match(*bots, rules=ladder.rules, boards=boards, venue=ladder.venue)
    world.play_match(match, **how)
    settle()
    return match


def in_play():
    return list(Match.objects.filter(state=Match.State.PLAYING).order_by("pk"))


def names(match):
    return [side.bot.name for side in match.participants.all()]


def run(rounds=1, **how):
    """Let the scheduler make matches, and play them all."""
    for _ in range(rounds):
        Ladder.objects.update(fit_seconds=0)
        advance()
        for match in in_play():
            world.play_match(match, **how)


def standings(client, slug="classic"):
    rows = client.get(f"/api/v1/ladders/{slug}/standings/").json()["results"]
    return {row["bot"]: row for row in rows}


def published(ladder):
    return {player.pk: player.rating for player in ladder.players.all()}


def begin(match):
    """As if a worker had claimed the match's first job."""
    first = lifecycle.jobs_of(match).earliest("pk")
    Job.objects.filter(pk=first.pk).update(state=Job.State.RUNNING, attempt=1)


def statements(call):
    """The first word of each SQL statement that the call makes."""
    with CaptureQueriesContext(connection) as made:
        call()
    return [query["sql"].split()[0] for query in made]
