"""Helpers that fill a roster, and hand in real files."""

import csv
import io
import zipfile

import msgspec
from django.core.files.base import ContentFile

from arena.assignments.importing.cells import read_sheet
from arena.assignments.importing.people import get_layout, read_people
from arena.assignments.services import links, roster
from arena.bots.models import Version
from arena.jobs.models import Job
from arena.tournaments.services.entries import upload_and_enter
from arena.tournaments.tasks import advance_tournaments
from tests.site import factories
from tests.site.tournaments.helpers import get_user
from tests.support import SHORTEST_BOT

PAGE, API = "/tournaments/course/", "/api/v1/tournaments/course/"
CLASS_LIST = """\
Name,E-mail,Student number,Group
Ada Lovelace,ada@example.org,00101,A
Bjørn Åsheim,bjorn@example.org,00102,B
Chen Wei,chen@example.org,00103,A
"""


def read_rows(content, **options):
    sheet = read_sheet(content.encode() if isinstance(content, str) else content, **options)
    return read_people(sheet, get_layout(sheet))


def import_list(tournament, content=CLASS_LIST, **options):
    return roster.import_people(tournament, tournament.creator, read_rows(content), **options)


def get_people(tournament):
    return list(tournament.roster.values_list("name", "email", "student_number"))


def join(tournament, username):
    """Let this user join as the person whose e-mail address starts with the username."""
    user = get_user(username)
    links.join(tournament.roster.get(email__startswith=f"{username}@"), user)
    return user


def hand_in(tournament, user, name, files=None, works=True):
    """Upload and enter a bot, and pass or fail its build and checks without running it."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path, content in (files or {"bot.py": f"{SHORTEST_BOT}# {name}\n"}).items():
            archive.writestr(path, content)
    entry = upload_and_enter(tournament, user, ContentFile(packed.getvalue(), "bot.zip"), name)
    version = entry.bot.versions.latest("number")
    Job.objects.all().delete()
    built = {"package": "built.zip", "package_digest": version.digest, "build_log": f"Built {name}"}
    state = Version.State.READY if works else Version.State.FAILED
    Version.objects.filter(pk=version.pk).update(state=state, **built)
    checklist = factories.PASSED_CHECKLIST if works else factories.FAILED_CHECKLIST
    version.checks.get_or_create(**tournament.field_values)
    version.checks.update(
        state="passed" if works else "failed",
        report=msgspec.to_builtins(checklist),
        seconds_per_game=0.1,
    )
    for _ in range(2):
        advance_tournaments()
    return Version.objects.get(pk=version.pk)


def read_csv(response):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))


def read_zip(response):
    with zipfile.ZipFile(io.BytesIO(response.getvalue())) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
