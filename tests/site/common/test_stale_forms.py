import pytest
from django import forms
from django.contrib import admin

from arena.accounts import passwords, tokens
from arena.accounts.models import User
from arena.bots.models import Bot
from arena.common.admin import StaleAdminMixin
from arena.common.stale_forms import StaleFormMixin
from arena.ladders.models import Entry, Ladder
from arena.ladders.services import seasons
from tests.site.factories import PASSWORD, make_bot, make_user
from tests.site.html_forms import FormClient, find_form
from tests.site.ladders.ladder_helpers import add_bot, open_ladder, update_ladders

MANAGE = "/ladders/classic/operate/"


class SettingsForm(StaleFormMixin, forms.Form):
    description = forms.CharField()
    published = forms.BooleanField(required=False)


OLD = {"description": "Old", "published": True}
TYPED = {"description": "Mine", "published": "on"}


def test_a_fresh_form_and_a_script_without_the_fingerprint_are_accepted():
    for extra in ({"shown": SettingsForm(initial=OLD)["shown"].value()}, {}):
        form = SettingsForm(TYPED | extra, initial=OLD)
        assert form.is_valid()
        assert form.cleaned_data == {"description": "Mine", "published": True}


def test_a_stale_form_keeps_the_text_and_takes_the_new_state_of_a_checkbox():
    new = {"description": "Theirs", "published": False}
    form = SettingsForm(TYPED | {"shown": SettingsForm(initial=OLD)["shown"].value()}, initial=new)
    assert "changed to “Theirs”" in form.errors["description"][0]
    assert "turned off" in form.errors["published"][0]
    assert 'value="Mine"' in str(form) and "checked" not in str(form["published"])
    assert SettingsForm(TYPED | {"shown": form["shown"].value()}, initial=new).is_valid()


@pytest.fixture
def operator(db):
    operator = make_user("operator", is_staff=True)
    add_bot(open_ladder(), "shark", operator)
    update_ladders()
    return operator


def close_season(operator):
    seasons.close_season(operator, Ladder.objects.get(slug="classic"), "Over.")


@pytest.mark.parametrize(
    "typed",
    [
        {"act": "close", "close-reason": "My reason."},
        {"act": "disqualify", "disqualify-bot": "shark", "disqualify-reason": "My reason."},
    ],
)
def test_an_operators_stale_form_spares_the_new_season_until_it_is_sent_again(operator, typed):
    browser, field = FormClient(operator), f"{typed['act']}-reason"
    form = browser.open_form(MANAGE, field)
    close_season(operator)
    new_season = Ladder.objects.get(slug="classic")
    page = browser.submit(form, **typed)
    assert "season that this page showed has ended" in page.text
    assert not new_season.audit_log.exists()
    browser.submit(find_form(page, field), act=typed["act"])
    assert new_season.audit_log.get().reason == "My reason."


def test_a_stale_leave_button_spares_the_new_season(operator):
    browser = FormClient(operator)
    form = browser.open_form("/ladders/classic/bots/shark/")
    close_season(operator)
    assert "has ended" in browser.submit(form, follow=True).text
    assert not Entry.objects.filter(state=Entry.State.LEFT).exists()


def test_a_stale_page_does_not_bring_an_old_email_address_back(db):
    ada = make_user("ada", email="old@example.org")
    browser = FormClient(ada)
    form = browser.open_form("/account/email/")
    passwords.set_email(ada, "new@example.org")
    assert "changed to “new@example.org”" in browser.submit(form, password=PASSWORD).text
    ada.refresh_from_db()
    assert ada.email == "new@example.org"


def test_revoking_a_token_that_is_gone_leads_back_to_the_list(db):
    ada = make_user("ada")
    token, _ = tokens.issue(ada, "CI")
    browser = FormClient(ada)
    form = browser.open_form("/account/tokens/", f"/account/tokens/{token.pk}/revoke/")
    token.delete()
    assert "already have been revoked" in browser.submit(form, follow=True).text


@pytest.mark.parametrize("flag", ["is_active", "is_staff"])
def test_a_stale_admin_page_does_not_give_a_status_back(admin_user, flag):
    ada, browser = make_user("ada", is_staff=True), FormClient(admin_user)
    form = browser.open_form(f"/admin/accounts/user/{ada.pk}/change/", "username")
    User.objects.filter(pk=ada.pk).update(**{flag: False}, password="a-new-hash")
    page = browser.submit(form, first_name="Ada")
    assert "turned off after you opened the page" in page.text
    assert "a-new-hash" not in page.text
    assert browser.submit(find_form(page, "username")).status_code == 302
    assert User.objects.values_list(flag, "first_name").get(pk=ada.pk) == (False, "Ada")


def test_a_stale_admin_page_does_not_publish_a_bot_or_restore_its_owner(admin_user):
    ada, bo, browser = make_user("ada"), make_user("bo"), FormClient(admin_user)
    bot = make_bot("shark", ada)
    bot.owners.add(bo)
    Bot.objects.update(published=True)
    form = browser.open_form(f"/admin/bots/bot/{bot.pk}/change/", "name")
    Bot.objects.update(published=False)
    bot.owners.remove(bo)
    page = browser.submit(form, name="minnow", rule_set="classic", owners=[ada.pk, bo.pk])
    assert page.text.count("after you opened the page") == 2
    assert list(Bot.objects.values_list("name", "published", "owners")) == [
        ("shark", False, ada.pk)
    ]
    browser.submit(find_form(page, "name"), rule_set="classic", owners=[ada.pk])
    assert Bot.objects.values_list("name", "published").get() == ("minnow", False)


def test_every_admin_that_can_edit_refuses_stale_pages(rf, admin_user):
    request = rf.get("/admin/")
    request.user = admin_user
    editors = [a for a in admin.site._registry.values() if a.has_change_permission(request)]
    assert editors
    assert [each for each in editors if not isinstance(each, StaleAdminMixin)] == []
