import io
import re

import pytest
from django.contrib.auth.hashers import PBKDF2PasswordHasher
from django.core.management import CommandError, call_command
from django.test import Client

from arena.accounts import passwords, tokens
from arena.accounts.models import User
from arena.settings import accounts as accounts_settings
from tests.site.factories import PASSWORD, make_user
from tests.support import free_port

NEW = "a nil well covered"


def sign_in(name, password=PASSWORD, address="192.0.2.1"):
    form = {"login": name, "password": password}
    return Client(REMOTE_ADDR=address).post("/account/sign-in/", form)


def choose_password(link):
    """Whether the link let a new password be chosen."""
    client = Client()
    form = client.get(link)
    if form.status_code != 302:
        return False
    done = client.post(form.url, {"password1": NEW, "password2": NEW}, follow=True)
    return "Your password is changed" in done.text


def test_a_name_is_signed_in_with_in_any_case(ada):
    assert sign_in("ADA").url == "/bots/mine/"


def test_a_wrong_password_an_unknown_name_and_a_barred_account_look_the_same(ada):
    make_user("barred", is_active=False)
    for name, password in [("ada", "x"), ("nobody", "x"), ("a@example.org", "x")]:
        assert "do not match an account" in sign_in(name, password).text
    assert "do not match an account" in sign_in("barred").text


def test_guessing_locks_one_name_at_one_address_and_spares_the_classroom(ada):
    make_user("bo")
    for _ in range(10):
        sign_in("Ada", "guess")
    assert "Too many wrong passwords" in sign_in("ada").text
    assert sign_in("bo").status_code == 302
    assert sign_in("ada", address="192.0.2.2").status_code == 302


def test_guessing_from_many_addresses_or_at_many_names_is_limited_too(ada, settings):
    settings.SPAR_SIGN_IN_ATTEMPTS = 1
    for number in range(10):
        sign_in("ada", "guess", f"203.0.113.{number}")
    assert "for this username" in sign_in("ada").text
    client = Client()
    for number in range(101):
        last = client.post("/api/v1/tokens/", {"username": f"name{number}", "password": "guess"})
    assert "from your IP address" in last.json()["detail"]


def test_right_passwords_cost_nothing(ada, settings):
    settings.SPAR_SIGN_IN_ATTEMPTS = 1
    assert [sign_in("ada").status_code for _ in range(3)] == [302] * 3


def test_every_door_that_takes_a_password_shares_the_limit(client, ada, settings):
    settings.SPAR_SIGN_IN_ATTEMPTS = 1
    sign_in("ada", "guess", "127.0.0.1")
    right = {"username": "ada", "password": PASSWORD}
    limited = client.post("/api/v1/tokens/", right)
    assert (limited.status_code, "Retry-After" in limited) == (429, True)
    assert client.post("/admin/login/", right).url.startswith("/account/sign-in/")
    client.force_login(ada)
    right |= {"oldpassword": PASSWORD, "password1": NEW, "password2": NEW}
    for door in ["password", "delete", "recovery-code", "email"]:
        assert "Too many wrong passwords" in client.post(f"/account/{door}/", right).text


def test_changing_the_password_needs_the_old_one_and_signs_other_browsers_out(client, ada):
    other = Client()
    client.force_login(ada)
    other.force_login(ada)
    form = {"password1": NEW, "password2": NEW}
    assert (
        "not your password" in client.post("/account/password/", form | {"oldpassword": "x"}).text
    )
    assert client.post("/account/password/", form | {"oldpassword": PASSWORD}).url == "/account/"
    assert [it.get("/account/").status_code for it in (client, other)] == [200, 302]
    assert sign_in("ada", NEW).status_code == 302


def test_the_operators_link_resets_a_password_once_and_revokes_tokens(ada):
    tokens.issue(ada, "laptop")
    call_command("reset_link", "ada", stdout=(out := io.StringIO()))
    link = out.getvalue().strip()
    assert [choose_password(link), choose_password(link)] == [True, False]
    assert sign_in("ada", NEW).status_code == 302
    assert not ada.tokens.exists()
    with pytest.raises(CommandError, match="No active account"):
        call_command("reset_link", "nobody")


def test_a_reset_link_does_not_open_an_account_that_was_barred_since(ada):
    link = passwords.make_reset_path(ada)
    ada.is_active = False
    ada.save()
    client = Client()
    refused = client.post(client.get(link).url, {"password1": NEW, "password2": NEW})
    assert (refused.status_code, client.get("/api/v1/me/").status_code) == (403, 401)


def test_the_admin_makes_a_reset_link(admin_client, ada):
    action = {"action": "make_reset_links", "_selected_action": [ada.pk]}
    page = admin_client.post("/admin/accounts/user/", action, follow=True).text
    assert choose_password(re.search(r"/account/password/reset/[\w-]+/", page)[0])


def test_a_recovery_code_resets_a_password_once_however_it_is_typed(client, ada):
    client.force_login(ada)
    code = client.post("/account/recovery-code/", {"password": PASSWORD}).context["code"]
    typed = {"code": code.upper().replace("-", " ")}
    assert choose_password(Client().post("/account/recover/", typed).url)
    for spent in (typed, {"code": "-"}):
        assert "works only once" in Client().post("/account/recover/", spent).text


def test_with_a_mail_server_a_link_goes_to_the_present_address_only(
    client, ada, settings, mailoutbox
):
    settings.SPAR_EMAIL_URL = "smtp://localhost"
    client.force_login(ada)
    for address in ["old@example.org", "New@example.org"]:
        client.post("/account/email/", {"email": address, "password": PASSWORD})
        Client().post("/account/password/reset/", {"email": address})
    unknown = Client().post("/account/password/reset/", {"email": "old@example.org"})
    assert unknown.url == "/account/password/reset/sent/"
    assert [mail.to for mail in mailoutbox] == [["old@example.org"], ["new@example.org"]]
    links = [re.search(r"http://\S+", mail.body)[0] for mail in mailoutbox]
    assert [choose_password(link) for link in links] == [False, True]


def test_a_mail_server_that_is_down_is_said_to_be(client, db, settings):
    make_user(email="ada@example.org")
    settings.SPAR_EMAIL_URL = "smtp://127.0.0.1"
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", free_port()
    page = client.post("/account/password/reset/", {"email": "ada@example.org"})
    assert "mail server does not answer" in page.text


def test_a_password_stored_with_pbkdf2_still_works_and_is_stored_anew(db, client, settings):
    settings.PASSWORD_HASHERS = accounts_settings.PASSWORD_HASHERS
    stored = PBKDF2PasswordHasher().encode(PASSWORD, "salt", iterations=1000)
    User.objects.create(username="early", password=stored)
    client.post("/account/sign-in/", {"login": "early", "password": PASSWORD})
    assert client.get("/account/").status_code == 200
    assert User.objects.get(username="early").password.startswith("argon2$argon2id$")
