"""Personal links: handing them out, joining with them, and signing up where that is closed."""

import io
import socketserver
import threading
from contextlib import contextmanager
from unittest import mock

import pytest
from django.core.management import call_command
from django.test import Client, RequestFactory
from django.utils import timezone

from arena.accounts.models import User
from arena.assignments.services import links, mailing
from arena.common.exceptions import UserError
from arena.tournaments.services import store
from tests.site.assignments.helpers import API, PAGE, import_list, join, read_csv
from tests.site.factories import PASSWORD
from tests.site.html_forms import FormClient
from tests.site.tournaments.helpers import get_user


@pytest.fixture
def link(course):
    import_list(course)
    return links.get_link_path(course.roster.first())


def allow_invites(username, *options):
    call_command("allow_invites", username, *options, stdout=io.StringIO())


def sign_up(link, username):
    data = {"username": username, "password1": PASSWORD, "password2": PASSWORD, "next": link}
    response = Client().post("/account/sign-up/", data, follow=True)
    return response if User.objects.filter(username=username).exists() else None


@pytest.mark.parametrize("mode", ["closed", "invitation"])
def test_a_link_creates_one_account_if_its_organiser_may_invite(
    course, link, teacher, settings, mode
):
    settings.SPAR_SIGN_UP = mode
    assert "allow_invites teacher" in teacher.get(PAGE + "roster/").text
    assert "cannot create an account" in Client().get(link).text
    assert sign_up(link, "early") is None
    allow_invites("teacher")
    assert "Sign up to join" in Client().get(link).text
    assert sign_up(link[:-3] + "aa/", "guesser") is None
    assert sign_up(link, "ada").redirect_chain[-1][0] == PAGE + "enter/"
    assert course.roster.first().user.username == "ada"
    assert sign_up(link, "second") is None
    allow_invites("teacher", "--revoke")
    assert sign_up(links.get_link_path(course.roster.last()), "late") is None


def test_two_sign_ups_at_once_cannot_share_a_link(link):
    allow_invites("teacher")
    request = RequestFactory().post("/", {"next": link})
    assert links.check_sign_up_link(request, redeem=True)
    with pytest.raises(UserError, match="Someone is signing up"):
        links.check_sign_up_link(request, redeem=True)


def test_the_permission_to_invite_is_not_borrowed_from_a_co_organiser(course, link, settings):
    settings.SPAR_SIGN_UP = "closed"
    course.venue.organisers.add(get_user("professor"))
    allow_invites("professor")
    assert sign_up(link, "ada") is None
    course.creator = get_user("professor")
    import_list(course)
    assert links.can_create_account(course.roster.first())
    links.renew_link(course.roster.first(), get_user("teacher"))
    assert not links.can_create_account(course.roster.first())


def test_a_link_joins_one_account_and_an_account_joins_once(course, link, teacher):
    ada, eve = FormClient(get_user("ada")), FormClient(get_user("eve"))
    assert "You organise this tournament" in teacher.get(link).text
    assert ada.get(PAGE).status_code == 404
    eves_form = eve.open_form(link.upper().replace("JOIN", "join"))
    assert ada.submit(ada.open_form(link)).url == PAGE + "enter/"
    assert ada.get(link).url == PAGE + "enter/"
    assert "used by another account" in eve.submit(eves_form, follow=True).text
    assert eve.get(PAGE).status_code == 404
    assert "already joined" in ada.get(links.get_link_path(course.roster.last())).text
    assert [member.user for member in course.roster.all()] == [get_user("ada"), None, None]


def test_replacing_a_link_takes_it_back_from_the_wrong_account(course, link, teacher, client):
    client.force_login(get_user("eve"))
    assert client.post("/api/v1" + link).json()["slug"] == "course"
    url = f"{PAGE}roster/{course.roster.first().pk}/"
    teacher.submit(teacher.open_form(url, url + "renew-link/"))
    assert (client.get(link).status_code, client.get(PAGE).status_code) == (404, 404)
    assert join(course, "ada") == course.roster.first().user


def test_the_download_and_the_slips_have_the_links_of_those_who_have_not_joined(
    course, link, teacher
):
    join(course, "chen")
    rows = read_csv(teacher.get(PAGE + "roster/links.csv"))
    assert [row["E-mail address"] for row in rows] == ["ada@example.org", "bjorn@example.org"]
    assert rows[0]["Personal link"] == "http://testserver" + link
    slips = teacher.get(PAGE + "roster/print/").text
    assert (link in slips, "Chen" in slips) == (True, False)


@contextmanager
def run_mail_server(settings, refused):
    """Yield the messages that an SMTP server on loopback has accepted."""
    accepted = []

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            self.wfile.write(b"220 ready\r\n")
            for line in self.rfile:
                if line.lower().startswith(b"data"):
                    self.wfile.write(b"354 go on\r\n")
                    accepted.append(b"".join(iter(self.rfile.readline, b".\r\n")).decode())
                self.wfile.write(b"550 unknown\r\n" if refused.encode() in line else b"250 ok\r\n")

    with socketserver.TCPServer(("127.0.0.1", 0), Handler) as server:
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = server.server_address
        settings.SPAR_EMAIL_URL = "smtp://127.0.0.1"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield accepted
        finally:
            server.shutdown()


def test_each_link_is_sent_once_and_a_refused_address_stops_no_other(
    course, link, client, settings
):
    client.force_login(course.creator)
    with run_mail_server(settings, refused="bjorn@") as accepted:
        assert client.post(API + "roster/send-links/").status_code == 403
        allow_invites("teacher")
        with mock.patch.object(mailing, "TIME_LIMIT_SECONDS", -1):
            assert client.post(API + "roster/send-links/").json()["remaining"] == 3
        for sent in (2, 0):
            result = client.post(API + "roster/send-links/").json()
            assert result == {"sent": sent, "refused": ["bjorn@example.org"], "remaining": 0}
        import_list(course, "Bjørn Åsheim,b@example.org,00102")
        assert client.post(API + "roster/send-links/").json()["sent"] == 1
    assert [link in message for message in accepted] == [True, False, False]
    assert "To: ada@example.org" in accepted[0]


def test_someone_who_joins_after_the_deadline_is_told_what_to_do(course, link):
    store.save(course, deadline=timezone.now())
    page = sign_up(link, "ada").text
    assert "Entries are closed. Ask an organiser for an extension." in page
