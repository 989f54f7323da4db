from django.core import serializers
from django.test import Client

from arena.accounts import tokens
from arena.accounts.models import Token
from arena.accounts.notices import send_notice
from tests.site.factories import PASSWORD, make_user


def get_me(secret):
    return Client().get("/api/v1/me/", headers={"Authorization": f"Bearer {secret}"})


def test_a_token_is_issued_for_a_password_and_stored_only_as_a_hash(client, ada):
    assert client.post("/api/v1/tokens/", {"username": "ada", "password": "x"}).status_code == 401
    response = client.post(
        "/api/v1/tokens/", {"username": "ada", "password": PASSWORD, "name": "CI"}
    )
    secret = response.json()["token"]
    assert get_me(secret).json()["username"] == "ada"
    stored = Token.objects.get()
    assert stored.used_at is not None
    assert secret.removeprefix("spar_") not in serializers.serialize("json", [stored])
    assert get_me(stored.digest).status_code == 401


def test_the_page_shows_a_token_once_and_revokes_only_that_one(client, ada):
    client.force_login(ada)
    first, second = (client.post("/account/tokens/", {"name": name}) for name in ("a", "b"))
    assert "no-store" in first["Cache-Control"]
    assert first.context["secret"] in first.text
    assert first.context["secret"] not in client.get("/account/tokens/").text
    client.post(f"/account/tokens/{ada.tokens.get(name='a').pk}/revoke/")
    assert "revoked" in get_me(first.context["secret"]).json()["detail"]
    assert get_me(second.context["secret"]).status_code == 200


def test_the_token_of_an_inactive_account_does_not_work(ada):
    _, secret = tokens.issue(ada, "CI")
    ada.is_active = False
    ada.save()
    assert get_me(secret).status_code == 401


def test_tokens_have_a_limit(client, ada, monkeypatch):
    monkeypatch.setattr(tokens, "MAX_TOKENS", 1)
    tokens.issue(ada, "CI")
    client.force_login(ada)
    assert "Revoke one first" in client.post("/account/tokens/", {"name": "more"}).text


def test_a_session_needs_its_csrf_token_in_the_api_and_a_token_does_not(ada):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(ada)
    assert browser.post("/api/v1/notices/read/").status_code == 403
    assert "reload the page" in browser.post("/account/tokens/", {"name": "x"}).text
    header = {"Authorization": f"Bearer {tokens.issue(ada, 'CI')[1]}"}
    program = Client(enforce_csrf_checks=True)
    assert program.post("/api/v1/notices/read/", headers=header).status_code == 204


def test_notices_are_private_and_are_new_until_seen(client, ada):
    send_notice([ada, ada], "For ada.", "/bots/")
    send_notice([make_user("bo")], "For bo.")
    client.force_login(ada)
    unread = client.get("/api/v1/notices/?read=false").json()["results"]
    assert [notice["text"] for notice in unread] == ["For ada."]
    assert "Notices, unread" in client.get("/account/").text
    assert ">New<" in client.get("/account/notices/").text
    assert ">New<" not in client.get("/account/notices/").text
    assert ada.unread_notices() == 0
