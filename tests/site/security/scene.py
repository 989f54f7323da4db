"""A small arena with something behind every route, and markup in every text that users write."""

from datetime import timedelta
from types import SimpleNamespace

import msgspec
from django.utils import timezone

from arena.accounts import invitations, passwords, tokens
from arena.accounts.models import Invitation
from arena.accounts.notices import notify
from arena.bots import checks
from arena.bots.models import Bot, Version
from arena.challenges import advance as challenges
from arena.challenges import issuing
from arena.games import lifecycle
from arena.games.models import Match
from arena.jobs import workers
from arena.jobs.models import Job, Worker, WorkerToken
from arena.ladders import seasons
from arena.tournaments import advance as tournaments
from arena.tournaments import directing, entering, organising
from matches.clock import Clock
from matches.packages import Checklist, Failure, Step
from spades import Rules
from tests.site import world
from tests.site.ladders import season
from tests.support import SHORTEST_BOT

ROLES = ["anonymous", "other", "owner", "organiser", "worker", "admin"]

# It would break out of an attribute, and then be an element.
MARKUP = "=1+1 \"'><marquee>"
# In all that only the bot's owners may read.
OWNERS_SECRET = "ownerssecret"
# In the name of a tournament that only those invited may know of.
PRIVATE_NAME = "privatename"

WRITTEN = f"{OWNERS_SECRET} {MARKUP}"
FAILED = Checklist(False, [Step("Start", False, WRITTEN)], Failure("crash", *[WRITTEN] * 5))


def build():
    """Returns the users by role, their API tokens, and what the addresses in the table need."""
    users = {role: world.make_user(role) for role in ("other", "owner", "organiser")}
    users["admin"] = world.make_user("admin", is_staff=True, is_superuser=True)
    world.make_user("deputy", is_superuser=True)
    secrets = {role: tokens.issue(user, MARKUP)[1] for role, user in users.items()}
    secrets["worker"] = workers.issue_token(MARKUP)
    notify(users.values(), MARKUP, "/")

    ladder = season.open_arena()
    facts = {
        **_bots(ladder, users),
        **_ladder(ladder, users),
        **_tournaments(users),
        **_challenge(users),
        **_jobs(secrets["worker"], users),
        "token": users["owner"].tokens.get().pk,
        "invitation": invitations.issue(Invitation(note=MARKUP)),
        "reset": passwords.reset_path(world.make_user("forgetful")),
        "code": passwords.new_recovery_code(world.make_user("careful")),
    }
    return SimpleNamespace(users=users, secrets=secrets, facts=facts)


def _bots(ladder, users):
    owner = users["owner"]
    shark = season.join(ladder, "shark", owner, description=MARKUP)
    shark.owners.add(world.make_user("mate"))
    world.make_version(shark)
    world.make_bot("spare", owner).invited.add(users["other"])
    for name, user in [("rival", users["other"]), ("fourth", world.make_user("fourth"))]:
        season.join(ladder, name, user, published=True).versions.update(notes=MARKUP)
    season.settle()

    failed = world.upload(shark, owner)
    Job.objects.all().delete()
    shark.versions.update(notes=WRITTEN, build_log=WRITTEN)
    shark.versions.filter(pk=failed.pk).update(state=Version.State.FAILED, package="built.zip")
    failed.checks.update(state="failed", report=msgspec.to_builtins(FAILED))
    Version.objects.filter(bot__name="rival").update(source=failed.source.name)
    check = checks.ensure_check(shark.versions.get(number=2), Rules.named("jokers"), Clock())
    world.pass_checks(FAILED)
    return {"check": check.pk}


def _ladder(ladder, users):
    def chatty(request):
        return world.sensible(request), WRITTEN

    talk = {"strategies": [chatty, world.haphazard(1)], "logs": [WRITTEN, ""]}
    match = season.play(ladder, "shark", "house:rulebook", boards=2, **talk)
    faulted = season.play(ladder, "rival", "shark", strategies=[world.sensible, world.crashing])
    voided = season.play(ladder, "fourth", "house:random")
    seasons.void(users["admin"], ladder, voided.pk, MARKUP)
    custom = seasons.create(users["admin"], MARKUP, MARKUP, world.ONE_ROUND, Clock())
    season.settle()
    return {"match": match.pk, "faulted": faulted.pk, "voided": voided.pk, "custom": custom.slug}


def _tournaments(users):
    organiser = users["organiser"]
    bots = [Bot.objects.get(name=name) for name in ("shark", "house:random", "fourth")]

    def make(name, format, **settings):
        terms = {"rules": world.ONE_ROUND, "boards": 1, "description": MARKUP, "format": format}
        made = organising.create(organiser, terms | {"name": f"{name} {MARKUP}"} | settings)
        for bot in bots:
            entering.enter(made, bot.owners.order_by("pk").first() or organiser, bot)
        return made

    def run(tournament, rounds):
        world.pass_checks()
        tournaments.advance()
        directing.start(tournament, organiser)
        for _ in range(rounds):
            _advance_tournaments()
            for match in Match.objects.filter(venue=tournament.venue, state=Match.State.PLAYING):
                world.play_match(match)
        _advance_tournaments()
        return tournament

    finished = run(make("Finished", "double-elimination"), 5)
    private = run(make(PRIVATE_NAME, "round-robin", public=False), 3)
    held = run(make("Held", "round-robin", hold_back=True), 1)
    paused = run(make("Paused", "swiss"), 0)
    directing.pause(paused, organiser)
    ahead = make("Ahead", "swiss", entries_per_person=3, rules=Rules(max_rounds=2))
    entering.enter(ahead, organiser, Bot.objects.get(name="house:rulebook"))
    world.answer(
        checks.jobs_of(ahead.entries.get(bot=bots[0]).latest_check).get(),
        msgspec.json.encode(FAILED),
    )
    world.pass_checks()
    _advance_tournaments()
    organising.add_organiser(ahead, organiser, "deputy")

    played = held.fixtures.exclude(match=None).order_by("round").first()
    made = {"finished": finished, "private": private, "held": held, "paused": paused}
    return {name: it.slug for name, it in (made | {"ahead": ahead}).items()} | {
        "fixture": played.key,
        "held_match": played.match_id,
        "private_match": private.fixtures.exclude(match=None).first().match_id,
        "tournament_code": organising.invitation_code(ahead),
    }


def _advance_tournaments():
    for _ in range(2):
        tournaments.advance()


def _challenge(users):
    challenge = issuing.issue(users["owner"], "shark", None, "house:rulebook", None, "classic")
    challenges.advance()
    challenge.refresh_from_db()
    world.play_match(challenge.match, winner=None)
    challenges.advance()
    return {"challenge": challenge.pk, "challenge_match": challenge.match_id}


def _jobs(secret, users):
    token = workers.token_for(secret)
    worker = workers.greet(token, world.presence(MARKUP, trouble=MARKUP))
    version = world.upload("fresh", users["owner"], SHORTEST_BOT + "#")
    build = Job.objects.get(kind="build")
    waiting = world.make_match(*Bot.objects.filter(name__in=["shark", "rival"]))
    job = lifecycle.jobs_of(waiting).get()
    Job.objects.filter(pk__in=[job.pk, build.pk]).update(state="running", worker=worker, attempt=1)
    parked = lifecycle.jobs_of(world.make_match(*Bot.objects.filter(house=True)))
    parked.update(state="parked", failures=5, error=MARKUP)
    # However slowly the pages are visited, the worker is still there.
    Worker.objects.update(seen_at=timezone.now() + timedelta(hours=1))
    return {
        "job": job.pk,
        "waiting": waiting.pk,
        "result": world.result_of(world.games_of(job, [world.sensible] * 2)),
        "build": build.pk,
        "digest": version.digest,
        "parked": parked.get().pk,
        "worker_token": WorkerToken.objects.get(name=MARKUP).pk,
    }
