import pytest
from django.core.files.storage import default_storage

from arena.accounts import tokens
from arena.accounts.models import User
from arena.bots.models import Version
from tests.site.factories import PASSWORD, make_bot, make_match, make_user, play_match, upload


def delete_account(client, user, password=PASSWORD):
    client.force_login(user)
    return client.post("/account/delete/", {"password": password})


def test_a_deleted_account_leaves_nothing_personal_and_frees_its_name(client, db):
    ada = make_user("ada", email="ada@example.org")
    tokens.issue(ada, "CI")
    assert "not your password" in delete_account(client, ada, "wrong").text
    assert delete_account(client, ada).url == "/"
    ada.refresh_from_db()
    assert (ada.username, ada.email, ada.is_active) == (f"deleted-{ada.pk}", "", False)
    assert not ada.has_usable_password()
    assert not ada.tokens.exists()
    assert client.get("/api/v1/me/").status_code == 401
    assert make_user("ada").pk != ada.pk


def test_results_are_kept_and_a_running_match_still_finishes(client, ada):
    adas_bot, bos_bot = make_bot("hers", ada), make_bot("his", make_user("bo"))
    played, running = (
        play_match(make_match(adas_bot, bos_bot), winner=1),
        make_match(adas_bot, bos_bot),
    )
    before = client.get(f"/api/v1/matches/{played.pk}/").json()
    delete_account(client, ada)
    after = client.get(f"/api/v1/matches/{played.pk}/").json()
    assert after == before
    assert play_match(running).games.count() == 2


def test_own_bots_are_retired_without_their_source_and_shared_bots_stay_active(
    client, ada, django_capture_on_commit_callbacks
):
    bo = make_user("bo")
    version = upload("own", ada)
    Version.objects.update(state=Version.State.READY, notes="by Ada")
    shared = make_bot("shared", ada, published=True)
    shared.owners.add(bo)
    with django_capture_on_commit_callbacks(execute=True):
        delete_account(client, ada)
    assert not default_storage.exists(version.source.name)
    version = Version.objects.get(pk=version.pk)
    assert (version.bot.retired, version.notes, version.bot.owners.count()) == (True, "", 0)
    shared.refresh_from_db()
    assert (shared.retired, shared.published, list(shared.owners.all())) == (False, True, [bo])


def test_the_last_administrator_cannot_be_deleted(client, db):
    operator = make_user("operator", is_superuser=True)
    assert "only administrator" in delete_account(client, operator).text
    assert User.objects.get(username="operator").is_active


@pytest.mark.parametrize("route", ["admin", "api"])
def test_the_admin_and_the_api_delete_in_the_same_way(client, admin_client, ada, route):
    bot = make_bot("hers", ada)
    if route == "admin":
        admin_client.post(f"/admin/accounts/user/{ada.pk}/delete/", {"post": "yes"})
    else:
        client.force_login(ada)
        client.post("/api/v1/me/delete/", {"password": PASSWORD})
    bot.refresh_from_db()
    assert bot.retired
    assert User.objects.get(pk=ada.pk).username.startswith("deleted-")
