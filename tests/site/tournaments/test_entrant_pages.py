"""What an entrant is told about invitations, uploads and checks."""

from datetime import timedelta

import msgspec
import pytest
from django.core.files.base import ContentFile
from django.utils import timezone

from arena.bots import versions
from arena.bots.models import Bot, Version
from arena.jobs.models import Job
from arena.tournaments.models import Tournament
from arena.tournaments.services.invitations import get_invitation_path
from matches import packages
from matches.worker.protocol import BuildReport
from tests.site import factories
from tests.site.tournaments.helpers import (
    advance_and_reload,
    finish_checks,
    get_entry,
    get_user,
    open_tournament,
)
from tests.support import SHORTEST_BOT

CUP, ENTRY = "/tournaments/cup/", "/tournaments/cup/entrants/bot1/"
VERSION = "/bots/bot1/versions/2/"


@pytest.fixture
def pupil(client):
    client.force_login(get_user("pupil1"))
    return client


def upload_and_enter(client, filename, **data):
    file = ContentFile(SHORTEST_BOT.encode(), name=filename)
    button = {} if "add_to" in data else {"upload": ""}
    return client.post(CUP + "enter/", {"file": file, **button, **data}, follow=True).text


def fail_build(version):
    report = msgspec.json.encode(BuildReport(False, "No room.", False))
    factories.deliver_result(versions.get_jobs(version).get(), report)


@pytest.mark.parametrize("is_seen_while_building", [False, True])
def test_an_open_page_learns_that_the_newest_upload_failed(pupil, is_seen_while_building):
    tournament = open_tournament(1)
    bot = get_entry(tournament, 1).bot
    version = factories.upload(bot, get_user("pupil1"))
    if is_seen_while_building:
        tournament = advance_and_reload(tournament)
    fail_build(version)
    advance_and_reload(tournament)
    poll = f"?revision={tournament.revision}"
    assert "Newest upload failed" in pupil.get(CUP + poll).text
    page = pupil.get(ENTRY + poll).text
    assert "Version 1 will play instead" in page
    assert "Version 2 failed its build" in page
    assert "Version 2 cannot play in Cup" in pupil.get(VERSION).text
    factories.make_version(bot)
    finish_checks(tournament)
    page = pupil.get(ENTRY).text
    assert "Version 3 will play." in page
    assert "failed" not in page


def test_going_back_to_the_working_version_clears_the_failure():
    tournament = open_tournament(1)
    working = get_entry(tournament, 1).version
    fail_build(factories.upload(working.bot, get_user("pupil1")))
    assert get_entry(advance_and_reload(tournament), 1).has_failed_upload
    versions.make_live(working)
    assert not get_entry(advance_and_reload(tournament), 1).has_failed_upload


@pytest.mark.parametrize(
    ("checklist", "text"),
    [
        (factories.PASSED_CHECKLIST, "Version 2 will play in Cup"),
        (factories.FAILED_CHECKLIST, "Version 2 failed its check for Cup"),
    ],
)
def test_a_versions_page_follows_the_tournaments_check(pupil, checklist, text):
    tournament = open_tournament(1)
    factories.make_version(get_entry(tournament, 1).bot)
    for _ in range(2):
        page = pupil.get(VERSION).text
        assert "Version 2 is being checked for Cup" in page
        assert f'hx-get="{VERSION}tournaments/"' in page
        advance_and_reload(tournament)
    finish_checks(tournament, checklist)
    update = pupil.get(VERSION + "tournaments/").text
    assert text in update
    assert "hx-get" not in update


def test_a_versions_page_says_that_it_came_too_late(pupil):
    tournament = open_tournament(1)
    Tournament.objects.update(deadline=timezone.now())
    factories.make_version(get_entry(tournament, 1).bot)
    page = pupil.get(VERSION).text
    assert "came after the entries for Cup had closed" in page
    assert "Version 1 will play there instead" in page


def test_a_joined_user_is_told_that_another_bot_is_not_entered(pupil, client):
    tournament, user = open_tournament(1), get_user("pupil1")
    factories.make_bot("spare", user)
    page, api = "/bots/spare/versions/1/", "/api/v1/bots/spare/versions/1/tournaments/"
    assert "spare is not entered in Cup." in pupil.get(page).text
    assert pupil.get(api).json() == [
        {
            "tournament": "cup",
            "outcome": "not-entered",
            "message": "spare is not entered in Cup. "
            "Your entry there is bot1, and only its versions count.",
            "page": f"http://testserver{CUP}entrants/bot1/",
        }
    ]
    assert [row["outcome"] for row in pupil.get(api.replace("spare", "bot1")).json()] == ["plays"]
    tournament.entries.all().delete()
    assert pupil.get(api).json()[0]["page"] == f"http://testserver{CUP}enter/"
    Tournament.objects.update(deadline=timezone.now())
    assert pupil.get(api).json() == []
    client.force_login(get_user("teacher"))
    assert client.get(api).status_code == 403


@pytest.mark.parametrize("mode", ["open", "invitation", "closed"])
def test_the_invitation_offers_sign_up_only_where_it_would_work(client, settings, mode):
    settings.SPAR_SIGN_UP = mode
    invitation = client.get(get_invitation_path(open_tournament(0))).text
    assert ("Sign up to accept" in invitation) == (mode == "open")
    assert ("ask an organiser for a personal link" in invitation) == (mode != "open")
    client.force_login(get_user("teacher"))
    manage = client.get(CUP + "manage/").text
    assert ("only for people who have an account" in manage) == (mode != "open")


def test_the_invitation_leads_an_entrant_to_the_existing_entry(pupil):
    invitation = get_invitation_path(open_tournament(1))
    for url in (invitation, CUP + "enter/"):
        page = pupil.get(url).text
        assert "You have already entered <strong>bot1</strong>" in page
        assert "Accept the invitation" not in page
        assert "Upload and enter" not in page
    assert pupil.post(invitation).url == CUP


@pytest.mark.parametrize("name", ["new-bot", "bot1", "spare"])
def test_nothing_is_uploaded_if_entries_close_while_the_file_is_unpacked(pupil, monkeypatch, name):
    open_tournament(1, entries_per_person=2)
    factories.make_bot("spare", get_user("pupil1"))
    unpack = packages.unpack

    def unpack_until_the_deadline(*arguments):
        Tournament.objects.update(deadline=timezone.now() - timedelta(seconds=1))
        return unpack(*arguments)

    monkeypatch.setattr(packages, "unpack", unpack_until_the_deadline)
    page = upload_and_enter(pupil, "bot.py", name=name)
    assert "Nothing was uploaded. Entries are closed." in page
    assert (Bot.objects.count(), Version.objects.count(), Job.objects.count()) == (2, 2, 0)


def test_an_upload_asks_before_it_replaces_a_bot_that_is_named_like_the_file(pupil):
    tournament = open_tournament(0)
    bot = factories.make_bot("lucky", get_user("pupil1"), published=True)
    page = upload_and_enter(pupil, "lucky.py", ask_first=True)
    assert "anyone could download this upload" in page
    assert 'value="lucky-2"' in page
    assert (bot.versions.count(), tournament.entries.count()) == (1, 0)
    upload_and_enter(pupil, "lucky.py", ask_first=True, name="lucky-2", add_to="lucky")
    assert (bot.versions.count(), tournament.entries.get().bot) == (2, bot)
