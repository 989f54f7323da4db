import base64
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError, connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from arena.accounts import invitations, passwords
from arena.accounts.models import User
from arena.bots.models import Version
from arena.common import repeated_forms
from arena.common.models import FormSubmission
from arena.operations.retention import delete_expired_data
from tests.site.factories import PASSWORD, make_bot, make_user
from tests.site.html_forms import FormClient, find_form
from tests.support import SHORTEST_BOT

NEWCOMER = {"username": "newcomer", "password1": PASSWORD, "password2": PASSWORD}


@pytest.fixture
def ada(db):
    return make_user("ada")


def test_overlapping_sign_ups_make_one_account_and_both_are_signed_in(
    transactional_db, monkeypatch
):
    # The first request stays in its view until the second is waiting for it.
    is_waiting, redeem, sleep = threading.Event(), invitations.redeem, repeated_forms.time.sleep
    monkeypatch.setattr(invitations, "redeem", lambda r: (is_waiting.wait(20), redeem(r)))
    monkeypatch.setattr(repeated_forms.time, "sleep", lambda s: (is_waiting.set(), sleep(s)))
    browser = FormClient()
    form = browser.open_form("/account/sign-up/")

    def sign_up(client):
        try:
            return client.submit(form, **NEWCOMER)["Location"], client.get("/account/").status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(sign_up, [browser.clone(), browser])) == [("/bots/new/", 200)] * 2
    assert is_waiting.is_set()
    assert User.objects.count() == 1


def test_a_reload_shows_the_same_secret_which_is_not_stored_or_shown_after_signing_out(ada, rf):
    browser = FormClient(ada)
    form = browser.open_form("/account/recovery-code/")
    code = browser.submit(form, password=PASSWORD).context["code"]
    reloaded = browser.submit(form, password=PASSWORD)
    assert code in reloaded.text and "no-store" in reloaded["Cache-Control"]
    assert code.encode() not in base64.urlsafe_b64decode(FormSubmission.objects.get().response)

    signed_out = browser.clone()
    del signed_out.cookies["sessionid"]
    assert code not in signed_out.submit(form, password=PASSWORD).text

    FormSubmission.objects.update(expires=timezone.now())
    delete_expired_data()
    assert "no new one was created" in browser.submit(form, password=PASSWORD).text
    assert passwords.get_reset_path_for_code(rf.get("/"), code)


def test_a_late_repeat_says_that_it_did_nothing(ada, monkeypatch):
    bot, browser = make_bot("shark", ada), FormClient(ada)
    retire = browser.open_form("/bots/shark/settings/", "/bots/shark/retire/")
    browser.submit(retire, follow=True)
    browser.submit(browser.open_form(retire.page, "/bots/shark/bring-back/"), follow=True)
    monkeypatch.setattr(repeated_forms, "DOUBLE_CLICK_SECONDS", 0)
    page = browser.get(browser.submit(retire)["Location"]).text
    assert "already submitted this form" in page and "now retired" not in page
    bot.refresh_from_db()
    assert not bot.retired


def test_a_refused_form_can_be_submitted_again(ada):
    bot, browser = make_bot("shark", ada), FormClient(ada)
    form = browser.open_form("/bots/shark/settings/", "/bots/shark/retire/")
    form.action = "/bots/shark/owners/ada/remove/"
    assert "only owner" in browser.submit(form, follow=True).text
    bot.owners.add(make_user("bo"))
    browser.submit(form)
    assert not ada.bots.exists()


def test_the_same_form_with_another_file_is_a_new_submission(ada):
    bot, browser = make_bot("shark", ada), FormClient(ada)
    form, before = browser.open_form("/bots/shark/upload/"), bot.versions.count()
    for comment in "ab":
        browser.submit(form, file=SimpleUploadedFile("x.py", f"{SHORTEST_BOT}#{comment}".encode()))
    assert Version.objects.filter(bot=bot).count() == before + 2


def test_a_script_without_the_form_id_is_served_every_time(ada):
    browser = FormClient(ada)
    form = browser.open_form("/account/tokens/")
    del form.hidden["form_id"]
    for _ in range(2):
        browser.submit(form, name="CI")
    assert (ada.tokens.count(), FormSubmission.objects.count()) == (2, 0)


def test_the_repeat_of_an_interrupted_request_is_offered_again(ada, monkeypatch):
    browser = FormClient(ada)
    form = browser.open_form("/account/tokens/")
    browser.submit(form, name="CI")
    FormSubmission.objects.update(response="")
    monkeypatch.setattr(repeated_forms, "WAIT_SECONDS", 0)
    page = browser.submit(form, name="CI")
    assert (page.status_code, ada.tokens.count()) == (409, 1)
    browser.submit(find_form(page))
    assert ada.tokens.filter(name="CI").count() == 2


@pytest.mark.parametrize("verb", ["INSERT", "UPDATE"])
def test_a_form_works_even_if_its_submission_cannot_be_recorded(transactional_db, ada, verb):
    def fail(execute, sql, *rest):
        if sql.startswith(verb) and FormSubmission._meta.db_table in sql:
            raise OperationalError("database or disk is full")
        return execute(sql, *rest)

    browser = FormClient(ada)
    form = browser.open_form("/account/tokens/")
    with connection.execute_wrapper(fail):
        assert "Here is your token" in browser.submit(form, name="CI").text


def test_showing_a_form_writes_nothing_and_submitting_it_adds_two_writes(ada):
    browser = FormClient(ada)
    with CaptureQueriesContext(connection) as queries:
        form = browser.open_form("/account/tokens/")
        assert {query["sql"].split()[0] for query in queries} == {"SELECT"}
    with CaptureQueriesContext(connection) as queries:
        browser.submit(form, name="CI")
        own = [query["sql"].split()[0] for query in queries if "formsubmission" in query["sql"]]
    assert own == ["SELECT", "INSERT", "UPDATE"]
