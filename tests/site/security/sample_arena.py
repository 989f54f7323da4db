"""A small arena with data for every route, and with markup in every text that users can write."""

from datetime import timedelta
from types import SimpleNamespace

import msgspec
from django.utils import timezone

from arena.accounts import invitations, passwords, tokens
from arena.accounts.models import Invitation
from arena.accounts.notices import send_notice
from arena.assignments.services import links
from arena.bots import checks
from arena.bots.models import Bot, Version
from arena.challenges import services
from arena.challenges.tasks import advance_challenges
from arena.games import lifecycle
from arena.games.models import Match
from arena.jobs import workers
from arena.jobs.models import Job, Worker, WorkerToken
from arena.ladders.services import moderation, seasons
from arena.tournaments.models import Tournament
from arena.tournaments.services import creation, entries, extensions, organisers, pause, start
from arena.tournaments.services.invitations import get_invitation_code
from arena.tournaments.tasks import advance_tournaments
from matches.clock import Clock
from matches.packages import CheckFailure, Checklist, CheckStep
from matches.worker.protocol import JOB_KINDS
from spades import Rules
from tests.site import factories
from tests.site.jobs.sample_wheel import add_sample_wheel
from tests.site.ladders import ladder_helpers
from tests.site.tables.sample_tables import add_sample_tables
from tests.support import SHORTEST_BOT

ROLES = ["anonymous", "other", "owner", "organiser", "worker", "admin"]

# Unescaped, this would be a spreadsheet formula, or close an attribute and open an element.
MARKUP = "=1+1 \"'><marquee>"
# This is in every text that only a bot's owners may read.
OWNERS_SECRET = "ownerssecret"
# This is in the name of a tournament that only invited users may know about.
PRIVATE_NAME = "privatename"
# This is in everything that a roster says about a person.
REAL_NAME = "realname"

PRIVATE_TEXT = f"{OWNERS_SECRET} {MARKUP}"
FAILED = Checklist(
    False, [CheckStep("Start", False, PRIVATE_TEXT)], CheckFailure("crash", *[PRIVATE_TEXT] * 5)
)


def build():
    """Fill the arena. Return the users and API tokens by role, and the values for `routes`."""
    users = {role: factories.make_user(role) for role in ("other", "owner", "organiser")}
    users["admin"] = factories.make_user("admin", is_staff=True, is_superuser=True)
    factories.make_user("deputy", is_staff=True, is_superuser=True)
    secrets = {role: tokens.issue(user, MARKUP)[1] for role, user in users.items()}
    secrets["worker"] = workers.issue_token(MARKUP)
    send_notice(users.values(), MARKUP, "/")

    ladder = ladder_helpers.open_ladder()
    placeholders = {
        **_add_bots(ladder, users),
        **_add_ladder_matches(ladder, users),
        **_add_tournaments(users),
        **_add_rosters(users),
        **_add_challenge(users),
        **_add_jobs(secrets["worker"], users),
        **add_sample_tables(users, secrets["worker"], MARKUP, PRIVATE_TEXT),
        "token": users["owner"].tokens.get().pk,
        "invitation": invitations.issue(Invitation(note=MARKUP)),
        "reset": passwords.make_reset_path(factories.make_user("forgetful")),
        "code": passwords.make_recovery_code(factories.make_user("careful")),
    }
    return SimpleNamespace(users=users, secrets=secrets, placeholders=placeholders)


def _add_bots(ladder, users):
    owner = users["owner"]
    shark = ladder_helpers.add_bot(ladder, "shark", owner, description=MARKUP)
    shark.owners.add(factories.make_user("mate"))
    factories.make_version(shark)
    factories.make_bot("spare", owner).invited.add(users["other"])
    for name, user in [("rival", users["other"]), ("fourth", factories.make_user("fourth"))]:
        ladder_helpers.add_bot(ladder, name, user, published=True).versions.update(notes=MARKUP)
    ladder_helpers.update_ladders()

    failed = factories.upload(shark, owner)
    Job.objects.all().delete()
    shark.versions.update(notes=PRIVATE_TEXT, build_log=PRIVATE_TEXT)
    shark.versions.filter(pk=failed.pk).update(state=Version.State.FAILED, package="built.zip")
    failed.checks.update(state="failed", report=msgspec.to_builtins(FAILED))
    Version.objects.filter(bot__name="rival").update(source=failed.source.name)
    check = checks.ensure_check(shark.versions.get(number=2), Rules.named("jokers"), Clock())
    factories.pass_checks(FAILED)
    return {"check": check.pk}


def _add_ladder_matches(ladder, users):
    def write_private_note(request):
        return factories.sensible_strategy(request), PRIVATE_TEXT

    options = {
        "strategies": [write_private_note, factories.make_random_strategy(1)],
        "logs": [PRIVATE_TEXT, ""],
    }
    match = ladder_helpers.play_rated_match(ladder, "shark", "house:rulebook", boards=2, **options)
    faulted = ladder_helpers.play_rated_match(
        ladder,
        "rival",
        "shark",
        strategies=[factories.sensible_strategy, factories.crashing_strategy],
    )
    voided = ladder_helpers.play_rated_match(ladder, "fourth", "house:random")
    moderation.void_match(users["admin"], ladder, voided.pk, MARKUP)
    custom = seasons.create_ladder(users["admin"], MARKUP, MARKUP, factories.ONE_ROUND, Clock())
    ladder_helpers.update_ladders()
    return {"match": match.pk, "faulted": faulted.pk, "voided": voided.pk, "custom": custom.slug}


def _add_tournaments(users):
    organiser = users["organiser"]
    bots = [Bot.objects.get(name=name) for name in ("shark", "house:random", "fourth")]

    def make(name, format, **settings):
        defaults = {
            "rules": factories.ONE_ROUND,
            "boards": 1,
            "description": MARKUP,
            "format": format,
        }
        made = creation.create_tournament(
            organiser, defaults | {"name": f"{name} {MARKUP}"} | settings
        )
        for bot in bots:
            entries.enter_bot(made, bot.owners.order_by("pk").first() or organiser, bot)
        return made

    def run(tournament, rounds):
        factories.pass_checks()
        advance_tournaments()
        start.request_start(tournament, organiser)
        for _ in range(rounds):
            _advance_tournaments()
            for match in Match.objects.filter(venue=tournament.venue, state=Match.State.PLAYING):
                factories.play_match(match)
        _advance_tournaments()
        return tournament

    finished = run(make("Finished", "double-elimination"), 5)
    private = run(make(PRIVATE_NAME, "round-robin", public=False), 3)
    held = run(make("Held", "round-robin", hold_back=True), 1)
    paused = run(make("Paused", "swiss"), 0)
    pause.pause_tournament(paused, organiser)
    opponents = {"opponents": ["house:rulebook"], "pass_marks": {"house:rulebook": 0.4}}
    gauntlet = run(make("Gauntlet", "gauntlet", **opponents), 1)
    next_week = timezone.now() + timedelta(days=7)
    extensions.grant_extension(gauntlet, organiser, "deputy", next_week, MARKUP)
    upcoming = make("Upcoming", "swiss", entries_per_person=3, rules=Rules(max_rounds=2))
    entries.enter_bot(upcoming, organiser, Bot.objects.get(name="house:rulebook"))
    factories.deliver_result(
        checks.get_jobs(upcoming.entries.get(bot=bots[0]).latest_check).get(),
        msgspec.json.encode(FAILED),
    )
    factories.pass_checks()
    _advance_tournaments()
    organisers.add_organiser(upcoming, organiser, "deputy")

    played = held.fixtures.exclude(match=None).order_by("round").first()
    made = {"finished": finished, "private": private, "held": held, "paused": paused}
    return {name: each.slug for name, each in (made | {"upcoming": upcoming}).items()} | {
        "gauntlet": gauntlet.slug,
        "next_week": next_week.isoformat(),
        "fixture": played.key,
        "held_match": played.match_id,
        "private_match": private.fixtures.exclude(match=None).first().match_id,
        "tournament_code": get_invitation_code(upcoming),
    }


def _add_rosters(users):
    """Give every tournament a roster, and let one more collect the source of the bot fourth."""
    organiser, pupil = users["organiser"], Bot.objects.get(name="fourth").owners.get()
    organiser.can_invite = True
    organiser.save()
    options = {"name": "Course", "format": "swiss", "collect_sources": True}
    course = creation.create_tournament(organiser, options)
    entries.enter_bot(course, pupil, pupil.bots.get())
    pupil.uploads.update(source=Version.objects.get(bot__name="rival").source.name)
    for tournament in Tournament.objects.order_by("pk"):
        joined = [pupil] if tournament == course else [pupil, users["owner"]]
        for number, user in enumerate([*joined, None]):
            member = tournament.roster.create(
                name=f"{MARKUP} {REAL_NAME}",
                email=f"{REAL_NAME}{number}@example.org",
                student_number=f"{REAL_NAME}{number}",
                columns=[[f"{MARKUP} {REAL_NAME}"] * 2],
                user=user,
                invited_by=organiser,
            )
    return {"member": member.pk, "personal_code": links.get_code(member)}


def _advance_tournaments():
    for _ in range(2):
        advance_tournaments()


def _add_challenge(users):
    challenge = services.create_challenge(
        users["owner"], "shark", None, "house:rulebook", None, "classic"
    )
    advance_challenges()
    challenge.refresh_from_db()
    factories.play_match(challenge.match, winner=None)
    advance_challenges()
    return {"challenge": challenge.pk, "challenge_match": challenge.match_id}


def _add_jobs(secret, users):
    token = workers.find_token(secret)
    info = factories.make_worker_info(MARKUP, problem=MARKUP, kinds=list(JOB_KINDS))
    worker = workers.register_worker(token, info)
    version = factories.upload("fresh", users["owner"], SHORTEST_BOT + "#")
    build = Job.objects.get(kind="build")
    waiting = factories.make_match(*Bot.objects.filter(name__in=["shark", "rival"]))
    job = lifecycle.get_jobs(waiting).get()
    Job.objects.filter(pk__in=[job.pk, build.pk]).update(state="running", worker=worker, attempt=1)
    failed_jobs = lifecycle.get_jobs(factories.make_match(*Bot.objects.filter(house=True)))
    failed_jobs.update(state="parked", failures=5, error=MARKUP)
    # The worker must count as connected, however long the test takes.
    Worker.objects.update(seen_at=timezone.now() + timedelta(hours=1))
    return {
        "job": job.pk,
        "waiting": waiting.pk,
        "result": factories.encode_result(
            factories.play_job_games(job, [factories.sensible_strategy] * 2)
        ),
        "build": build.pk,
        "digest": version.digest,
        "package": waiting.participants.first().version.package_digest,
        "failed_job": failed_jobs.get().pk,
        "wheel_link": add_sample_wheel(),
        "worker_token": WorkerToken.objects.get(name=MARKUP).pk,
    }
