import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from arena.bots.models import Version
from arena.tournaments.services.creation import create_tournament
from tests.site.browser_helpers import sign_in
from tests.site.factories import PASSWORD, make_bot, make_user
from tests.support import SHORTEST_BOT, need

pytestmark = pytest.mark.slow
expect.set_options(timeout=60_000)
BOT_FILE = {"name": "shark.py", "mimeType": "text/plain", "buffer": SHORTEST_BOT.encode()}


@pytest.fixture
def ada(page, live_server):
    user = make_user("ada")
    sign_in(page, live_server, user)
    return user


def submit_sign_in(page):
    page.get_by_label("Username").fill("ada")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()


def test_reloading_keeps_the_recovery_code(page, live_server, ada):
    page.goto(f"{live_server}/account/recovery-code/")
    page.get_by_label("Your password").fill(PASSWORD)
    page.get_by_role("button", name="Create code").dblclick()
    code = page.locator("#code").inner_text()
    page.reload()
    expect(page.locator("#code")).to_have_text(code)


def test_notes_are_saved_after_signing_in_again(page, live_server, ada):
    make_bot("shark", ada)
    page.goto(f"{live_server}/bots/shark/versions/1/")
    page.locator("[name=notes]").fill("Two\nlines")
    Session.objects.all().delete()
    page.locator("form:has([name=notes]) button").click()
    submit_sign_in(page)
    page.get_by_role("button", name="Submit the form").click()
    expect(page.locator("textarea[name=notes]")).to_have_value("Two\nlines")


def test_an_upload_keeps_its_file_while_its_user_signs_in_from_another_tab(page, live_server, ada):
    page.goto(f"{live_server}/bots/new/")
    page.set_input_files("#file", BOT_FILE)
    Session.objects.all().delete()
    page.click("#send")
    expect(page.locator("#upload-error")).to_contain_text("another tab")
    tab = page.context.new_page()
    tab.goto(f"{live_server}/account/sign-in/")
    submit_sign_in(tab)
    tab.wait_for_url("**/bots/mine/")
    page.click("#send")
    page.wait_for_url("**/versions/1/")
    assert Version.objects.filter(bot__name="shark").count() == 1


def test_a_refused_action_keeps_what_was_typed(page, live_server, ada):
    create_tournament(ada, {"name": "Cup", "format": "swiss"})
    page.goto(f"{live_server}/tournaments/cup/manage/")
    field = page.locator("[action$='add-organiser/'] [name=username]")
    field.fill("nobody")
    field.press("Enter")
    expect(page.locator("main > .callout.bad")).to_be_visible()
    expect(field).to_have_value("nobody")


def test_a_button_that_htmx_disabled_works_again_after_back(browser, live_server):
    # Playwright turns the back/forward cache off, unless it is told not to.
    with browser.browser_type.launch(
        executable_path=need("chromium", "chromium"),
        ignore_default_args=["--disable-back-forward-cache"],
    ) as caching_browser:
        page = caching_browser.new_page()
        page.goto(f"{live_server}/bots/")
        page.locator(".filters button").evaluate(
            """(button) => {
                button.disabled = window.wasKept = true;
                button.dataset.disabledByHtmx = "";
            }"""
        )
        page.goto(f"{live_server}/rules/")
        page.evaluate("history.back()")
        page.wait_for_function("() => window.wasKept")
        assert page.evaluate("() => document.querySelector('.filters button').disabled") is False
