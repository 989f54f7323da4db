import io
import unicodedata

import pytest
from django.core.management import CommandError, call_command
from django.db import IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.test import Client

from arena.accounts.deletion import delete_account
from arena.accounts.models import User
from arena.tournaments.models import Tournament
from tests.site.accounts.test_passwords import NEW_PASSWORD, sign_in
from tests.site.accounts.test_sign_up import sign_up
from tests.site.factories import PASSWORD, make_bot, make_user

pytestmark = pytest.mark.django_db


def who_signs_in(name, password=PASSWORD):
    return sign_in(name, password).client.get("/api/v1/me/").json().get("username")


@pytest.mark.parametrize(
    ("name", "other"),
    [("Øyvind", "øyvind"), ("Οδυσσεύς", "ΟΔΥΣΣΕΎΣ"), ("Strauß", "STRAUSS"), ("Zoë", "zoe\u0308")],
)
def test_two_spellings_are_one_name(name, other):
    assert sign_up(Client(), name).status_code == 302
    assert "That username is taken" in sign_up(Client(), other).text
    assert who_signs_in(other) == name
    token = Client().post("/api/v1/tokens/", {"username": other, "password": PASSWORD})
    assert token.status_code == 201
    with pytest.raises(IntegrityError), transaction.atomic():
        User.objects.bulk_create([User(username=other)])


@pytest.mark.parametrize("name", ["Дарья", "小明", "Zoe\u0308"])
def test_a_name_may_have_letters_of_any_script(name):
    assert sign_up(Client(), name).status_code == 302
    assert who_signs_in(name) == unicodedata.normalize("NFKC", name)
    User.objects.get().full_clean()


@pytest.mark.parametrize("name", ["\u0e34ab", "ada\ufe0f", "ada\u3164", "ada\u200d"])
def test_a_name_may_not_start_with_a_mark_or_have_an_invisible_character(client, name):
    assert list(sign_up(client, name).context["form"].errors) == ["username"]


def test_owners_and_organisers_are_found_in_any_case(client, ada):
    oyvind, bot = make_user("Øyvind"), make_bot("hers", ada)
    make_bot("fjord", oyvind)
    assert "fjord" in client.get("/bots/", {"q": "øyvind"}).text
    for owner, names in [("øyvind", ["fjord"]), ("nobody", [])]:
        found = client.get("/api/v1/bots/", {"owner": owner}).json()["results"]
        assert [each["name"] for each in found] == names

    client.force_login(ada)
    client.post("/api/v1/tournaments/", {"name": "cup", "format": "swiss"}, "application/json")
    for path, users in [
        ("/api/v1/bots/hers/owners/", bot.invited),
        ("/api/v1/tournaments/cup/organisers/", Tournament.objects.get().venue.organisers),
    ]:
        client.post(path, {"username": "øyvind"}, "application/json")
        assert oyvind in users.all()
        client.delete(f"{path}øYVIND/")
        assert oyvind not in users.all()


def test_the_operators_commands_and_search_accept_any_case(admin_client, monkeypatch):
    oyvind = make_user("øyvind")
    found = admin_client.get("/admin/accounts/user/", {"q": "ØYV"}).context["cl"].result_list
    assert list(found) == [oyvind]
    call_command("reset_link", "Øyvind", stdout=(out := io.StringIO()))
    assert "/account/password/reset/" in out.getvalue()
    monkeypatch.setattr("getpass.getpass", lambda prompt: NEW_PASSWORD)
    call_command("changepassword", "Øyvind", stdout=out)
    assert who_signs_in("øyvind", NEW_PASSWORD) == "øyvind"
    with pytest.raises(CommandError, match="already taken"):
        call_command("createsuperuser", "--no-input", username="Øyvind", email="a@example.org")


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_accounts_that_already_shared_a_name_keep_working():
    names, hashed = ["Øyvind", "øyvind", "bob", "Bob"], make_user("ada").password
    try:
        state = MigrationExecutor(connection).migrate([("accounts", "0001_initial")])
        for name in names:
            state.apps.get_model("accounts.User").objects.create(username=name, password=hashed)
    finally:
        executor = MigrationExecutor(connection)
        executor.migrate(executor.loader.graph.leaf_nodes())

    assert [who_signs_in(name) for name in names] == names
    others = ["ØYVIND", "øYVIND", "ADA", "BOB"]
    assert [who_signs_in(name) for name in others] == ["Øyvind", "øyvind", "ada", None]
    for user in User.objects.all():
        user.save()
    delete_account(User.objects.get(username="bob"))
    assert "That username is taken" in sign_up(Client(), "BOB").text
    assert who_signs_in("BOB") == "Bob"

    second = User.objects.get(username="øyvind")
    second.username = "Ada"
    with pytest.raises(IntegrityError):
        second.save(update_fields=["username"])
