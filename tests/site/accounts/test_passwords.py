import io
import re

import pytest
from django.contrib.auth.hashers import PBKDF2PasswordHasher
from django.core.management import CommandError, call_command
from django.test import Client

from arena.accounts import passwords, tokens
from arena.accounts.models import User
from arena.settings.accounts import PASSWORD_HASHERS
from tests.site.factories import PASSWORD, make_user
from tests.support import free_port

NEW_PASSWORD = "a nil well covered"


def sign_in(name, password=PASSWORD, ip="192.0.2.1"):
    form = {"login": name, "password": password}
    return Client(REMOTE_ADDR=ip).post("/account/sign-in/", form)


def choose_password(link):
    """Try to set a new password through a reset link, and return whether that worked."""
    client = Client()
    form = client.get(link)
    if form.status_code != 302:
        return False
    done = client.post(
        form.url, {"password1": NEW_PASSWORD, "password2": NEW_PASSWORD}, follow=True
    )
    return "Your password was changed" in done.text


def test_the_username_is_not_case_sensitive(ada):
    assert sign_in("ADA").url == "/bots/mine/"


def test_a_wrong_password_an_unknown_name_and_an_inactive_account_get_the_same_error(ada):
    make_user("inactive", is_active=False)
    for name, password in [("ada", "x"), ("nobody", "x"), ("a@example.org", "x")]:
        assert "do not match an account" in sign_in(name, password).text
    assert "do not match an account" in sign_in("inactive").text


def test_wrong_passwords_lock_out_only_that_username_at_that_ip(ada):
    make_user("bo")
    for _ in range(10):
        sign_in("Ada", "guess")
    assert "Too many wrong passwords" in sign_in("ada").text
    assert sign_in("bo").status_code == 302
    assert sign_in("ada", ip="192.0.2.2").status_code == 302


def test_guessing_from_many_ips_or_at_many_usernames_is_limited_too(ada, settings):
    settings.SPAR_SIGN_IN_ATTEMPTS = 1
    for number in range(10):
        sign_in("ada", "guess", f"203.0.113.{number}")
    assert "for this username" in sign_in("ada").text
    client = Client()
    for number in range(101):
        last = client.post("/api/v1/tokens/", {"username": f"name{number}", "password": "guess"})
    assert "from your IP address" in last.json()["detail"]


def test_recovery_lifts_a_lock_out_at_every_ip_once_the_password_is_new(ada, settings):
    settings.SPAR_SIGN_IN_ATTEMPTS = 1
    for number in range(10):
        sign_in("ada", "guess", f"192.0.2.{number}")
    link = Client().post("/account/recover/", {"code": passwords.make_recovery_code(ada)}).url
    assert "Too many wrong passwords" in sign_in("ada").text
    assert choose_password(link)
    for ip in ["192.0.2.1", "203.0.113.1"]:
        assert sign_in("ada", NEW_PASSWORD, ip).status_code == 302


@pytest.mark.parametrize(("name", "other"), [("ada", "ＡＤＡ"), ("nobody", "Ｎobody")])
def test_all_spellings_share_one_limit_whether_or_not_the_name_exists(ada, settings, name, other):
    settings.SPAR_SIGN_IN_ATTEMPTS = 1
    sign_in(name, "guess")
    assert "Too many wrong passwords" in sign_in(other).text


def test_correct_passwords_do_not_count_towards_the_limit(ada, settings):
    settings.SPAR_SIGN_IN_ATTEMPTS = 1
    assert [sign_in("ada").status_code for _ in range(3)] == [302] * 3


def test_every_page_that_takes_a_password_shares_the_limit(client, ada, settings):
    settings.SPAR_SIGN_IN_ATTEMPTS = 1
    sign_in("ada", "guess", "127.0.0.1")
    credentials = {"username": "ada", "password": PASSWORD}
    limited = client.post("/api/v1/tokens/", credentials)
    assert (limited.status_code, "Retry-After" in limited) == (429, True)
    assert client.post("/admin/login/", credentials).url.startswith("/account/sign-in/")
    client.force_login(ada)
    credentials |= {"oldpassword": PASSWORD, "password1": NEW_PASSWORD, "password2": NEW_PASSWORD}
    for page in ["password", "delete", "recovery-code", "email"]:
        assert "Too many wrong passwords" in client.post(f"/account/{page}/", credentials).text


def test_changing_the_password_needs_the_old_one_and_signs_other_browsers_out(client, ada):
    other = Client()
    client.force_login(ada)
    other.force_login(ada)
    form = {"password1": NEW_PASSWORD, "password2": NEW_PASSWORD}
    assert (
        "not your password" in client.post("/account/password/", form | {"oldpassword": "x"}).text
    )
    assert client.post("/account/password/", form | {"oldpassword": PASSWORD}).url == "/account/"
    assert [browser.get("/account/").status_code for browser in (client, other)] == [200, 302]
    assert sign_in("ada", NEW_PASSWORD).status_code == 302


def test_the_operators_link_resets_a_password_once_and_revokes_tokens(ada):
    tokens.issue(ada, "laptop")
    call_command("reset_link", "ada", stdout=(out := io.StringIO()))
    link = out.getvalue().strip()
    assert [choose_password(link), choose_password(link)] == [True, False]
    assert sign_in("ada", NEW_PASSWORD).status_code == 302
    assert not ada.tokens.exists()
    with pytest.raises(CommandError, match="No active account"):
        call_command("reset_link", "nobody")


def test_a_reset_link_does_not_open_a_deactivated_account(ada):
    link = passwords.make_reset_path(ada)
    ada.is_active = False
    ada.save()
    client = Client()
    response = client.post(
        client.get(link).url, {"password1": NEW_PASSWORD, "password2": NEW_PASSWORD}
    )
    assert (response.status_code, client.get("/api/v1/me/").status_code) == (403, 401)


def test_the_admin_makes_a_reset_link(admin_client, ada):
    action = {"action": "make_reset_links", "_selected_action": [ada.pk]}
    page = admin_client.post("/admin/accounts/user/", action, follow=True).text
    assert choose_password(re.search(r"/account/password/reset/[\w-]+/", page)[0])


def test_a_recovery_code_resets_a_password_once_however_it_is_typed(client, ada):
    client.force_login(ada)
    code = client.post("/account/recovery-code/", {"password": PASSWORD}).context["code"]
    typed = {"code": code.upper().replace("-", " ")}
    assert choose_password(Client().post("/account/recover/", typed).url)
    for invalid in (typed, {"code": "-"}):
        assert "works only once" in Client().post("/account/recover/", invalid).text


def test_a_reset_link_is_sent_only_to_the_current_email_address(client, ada, settings, mailoutbox):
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


def test_the_user_is_told_when_the_mail_server_is_down(client, db, settings):
    make_user(email="ada@example.org")
    settings.SPAR_EMAIL_URL = "smtp://127.0.0.1"
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", free_port()
    page = client.post("/account/password/reset/", {"email": "ada@example.org"})
    assert "mail server is not responding" in page.text


def test_reset_emails_are_limited_for_each_address_in_any_case(client, db, settings, mailoutbox):
    make_user(email="ada@example.org")
    settings.SPAR_EMAIL_URL = "smtp://localhost"
    for address in ["ada@example.org"] * 5 + ["ADA@example.org"]:
        last = client.post("/account/password/reset/", {"email": address})
    assert "Too many reset links for this e-mail address" in last.text
    assert len(mailoutbox) == 5


def test_a_pbkdf2_password_still_works_and_is_rehashed(db, client, settings):
    settings.PASSWORD_HASHERS = PASSWORD_HASHERS
    stored = PBKDF2PasswordHasher().encode(PASSWORD, "salt", iterations=1000)
    User.objects.create(username="early", password=stored)
    client.post("/account/sign-in/", {"login": "early", "password": PASSWORD})
    assert client.get("/account/").status_code == 200
    assert User.objects.get(username="early").password.startswith("argon2$argon2id$")
