import pytest
from django.contrib.admin.models import LogEntry

from arena.accounts.deletion import delete_account
from arena.accounts.models import User
from arena.accounts.signals import delete_account_data
from arena.common.exceptions import UserError
from tests.site.factories import PASSWORD, make_user

USERS = "/admin/accounts/user/"
FLAGS = ["is_active", "is_staff", "is_superuser"]


def edit(client, user, **changes):
    form = {name: getattr(user, name) for name in ["username", *FLAGS]}
    form |= {"date_joined_0": "2020-01-01", "date_joined_1": "12:00"}
    return client.post(f"{USERS}{user.pk}/change/", form | changes)


def delete_selected(client, *users):
    form = {"action": "delete_selected", "_selected_action": [u.pk for u in users], "post": "yes"}
    return client.post(USERS, form, headers={"Referer": USERS}, follow=True)


def test_a_bulk_deletion_of_every_administrator_deletes_and_logs_nothing(
    admin_client, admin_user, ada
):
    second = make_user("zed", is_staff=True, is_superuser=True)
    assert "Nothing was deleted" in delete_selected(admin_client, ada, admin_user, second).text
    assert (User.objects.filter(is_active=True).count(), LogEntry.objects.count()) == (3, 0)
    assert "deleted 2 users" in delete_selected(admin_client, ada, second).text
    assert list(User.objects.filter(is_active=True)) == [admin_user]


def test_a_bulk_deletion_that_is_refused_halfway_is_undone(admin_client, ada):
    def refuse_bo(user, **kwargs):
        user.notices.create(text="changed")
        if user.username == "bo":
            raise UserError("Not this one.")

    delete_account_data.connect(refuse_bo)
    try:
        assert "Not this one." in delete_selected(admin_client, ada, make_user("bo")).text
    finally:
        delete_account_data.disconnect(refuse_bo)
    ada.refresh_from_db()
    assert (ada.username, ada.notices.count()) == ("ada", 0)


@pytest.mark.parametrize("flag", FLAGS)
def test_the_only_administrator_keeps_each_status_until_there_is_another(
    admin_client, admin_user, flag
):
    assert "only administrator" in edit(admin_client, admin_user, **{flag: False}).text
    assert User.objects.values_list(flag, flat=True).get()
    make_user("second", is_staff=True, is_superuser=True)
    assert edit(admin_client, admin_user, **{flag: False}).status_code == 302
    assert not User.objects.values_list(flag, flat=True).get(pk=admin_user.pk)


@pytest.mark.parametrize("lack", [{flag: False} for flag in FLAGS] + [{"password": "!"}])
def test_a_user_who_cannot_use_the_admin_is_no_replacement(admin_client, admin_user, lack):
    User.objects.create(username="second", **dict.fromkeys(FLAGS, True) | lack)
    assert "only administrator" in edit(admin_client, admin_user, is_staff=False).text
    deletion = admin_client.post(f"{USERS}{admin_user.pk}/delete/", {"post": "yes"})
    assert "only administrator" in deletion.text


def test_the_only_administrator_cannot_turn_their_password_off(admin_client, admin_user, ada):
    form = {"usable_password": "false", "unset-password": "1"}
    assert "only administrator" in admin_client.post(f"{USERS}{admin_user.pk}/password/", form).text
    admin_client.post(f"{USERS}{ada.pk}/password/", form)
    assert [user for user in User.objects.all() if user.has_usable_password()] == [admin_user]


@pytest.mark.parametrize("name", ["Bob", "øyvind", "ｂｏｂ", "Deleted-9", "a b"])
def test_a_taken_or_invalid_name_is_refused_for_a_renamed_or_a_new_user(admin_client, ada, name):
    make_user("bob"), make_user("Øyvind")
    form = {"username": name, "password1": PASSWORD, "password2": PASSWORD}
    for page in [edit(admin_client, ada, username=name), admin_client.post(f"{USERS}add/", form)]:
        assert list(page.context["adminform"].form.errors) == ["username"]


@pytest.mark.parametrize("name", ["Ada", "Дарья", "ada@example.org"])
def test_a_user_can_be_renamed(admin_client, ada, name):
    assert edit(admin_client, ada, username=name).status_code == 302
    assert User.objects.named(name.upper()).get().username == name


def test_a_user_who_shares_a_name_can_still_be_edited(admin_client, ada):
    (twin,) = User.objects.bulk_create([User(username="Ada", namesake_number=1)])
    assert edit(admin_client, twin, is_staff=True).status_code == 302
    assert User.objects.named("Ada").get().is_staff


def test_a_stale_form_does_not_bring_a_deleted_account_back(admin_client, ada):
    delete_account(User.objects.get(pk=ada.pk))
    assert edit(admin_client, ada).status_code == 403
    assert not User.objects.named("ada").exists()
