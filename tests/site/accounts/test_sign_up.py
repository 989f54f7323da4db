import io
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from arena.accounts import tokens
from arena.accounts.models import Invitation, User
from tests.site.factories import PASSWORD

pytestmark = pytest.mark.django_db


def sign_up(client, name, password=PASSWORD, **more):
    form = {"username": name, "password1": password, "password2": password}
    return client.post("/account/sign-up/", form, **more)


def invite(*arguments):
    call_command("invite", *arguments, stdout=(out := io.StringIO()))
    return out.getvalue().strip()


def test_a_name_and_a_password_lead_straight_to_the_upload_page(client):
    assert "mail" not in client.get("/account/sign-up/").text
    assert sign_up(client, "Bjørn").url == "/bots/new/"
    assert client.get("/api/v1/me/").json()["username"] == "Bjørn"


@pytest.mark.parametrize(
    "name", ["ADA", "ａｄａ", "a", "a b", "<b>", "-x", "..", "house", "deleted-7", "x" * 31, "a\0b"]
)
def test_a_taken_or_invalid_username_is_rejected(client, ada, name):
    assert list(sign_up(client, name).context["form"].errors) == ["username"]
    assert User.objects.count() == 1


def test_a_common_password_is_rejected(client):
    assert "too common" in sign_up(client, "bo", "password").text


def test_nobody_signs_up_while_it_is_closed(client, settings):
    settings.SPAR_SIGN_UP = "closed"
    client.get(invite())
    assert "Sign-up is closed" in sign_up(client, "bo").text
    assert not User.objects.exists()
    assert client.get("/bots/new/").url.startswith("/account/sign-in/")


def test_an_invitation_works_only_as_often_as_it_has_places(settings):
    settings.SPAR_SIGN_UP = "invitation"
    assert "by invitation" in sign_up(Client(), "uninvited").text
    link = invite("--places=2")
    students = [Client() for _ in range(3)]
    for student in students:
        assert student.get(link).url == "/account/sign-up/"
    assert sign_up(students[0], "student0", "short").status_code == 200
    for number, student in enumerate(students):
        sign_up(student, f"student{number}")
    assert sorted(User.objects.values_list("username", flat=True)) == ["student0", "student1"]
    assert "used up" in Client().get(link).text


def test_an_invitation_expires_and_is_stored_hashed(client):
    link = invite()
    assert Invitation.objects.get().digest == tokens.hash_secret(link.split("/")[-2])
    assert client.get(link).status_code == 302
    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert client.get(link).status_code == 404


def test_the_admin_shows_a_new_invitations_link(admin_client):
    form = {"places": 30, "expires_at_0": "2099-01-01", "expires_at_1": "12:00"}
    page = admin_client.post("/admin/accounts/invitation/add/", form, follow=True)
    assert "http://testserver/account/invitation/join_" in page.text


def test_sign_ups_are_limited_for_each_ip_behind_a_proxy(settings):
    settings.SPAR_SIGN_UPS_PER_HOUR, settings.SPAR_PROXIES = 2, 1
    for number, address in enumerate(["192.0.2.1"] * 3 + ["192.0.2.2"]):
        forged = f"203.0.113.{number}, {address}"
        sign_up(Client(), f"student{number}", headers={"X-Forwarded-For": forged})
    assert {user.username for user in User.objects.all()} == {"student0", "student1", "student3"}


def test_a_whole_class_can_sign_up_from_one_ip():
    for number in range(35):
        assert sign_up(Client(), f"student{number}").status_code == 302
