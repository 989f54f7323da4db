import pytest

from tests.site.factories import PASSWORD, make_bot, make_user
from tests.site.html_forms import FormClient, find_form, list_forms

NOTES = 'Bids <nil> "more" often.\r\nSecond line: ø'


@pytest.fixture
def bot(db):
    return make_bot("shark", make_user("ada"))


@pytest.fixture
def browser(bot):
    return FormClient(bot.owners.get())


@pytest.fixture
def form(browser):
    return browser.open_form("/bots/shark/versions/1/", "notes")


def test_the_text_survives_a_wrong_password_and_a_sign_in_from_another_tab(bot, browser, form):
    del browser.cookies["sessionid"]
    page = browser.submit(form, notes=NOTES)
    assert "Bids &lt;nil&gt;" in page.text and "no-store" in page["Cache-Control"]
    page = browser.submit(find_form(page), login="ada", password="wrong")
    assert "do not match" in page.text

    browser.submit(browser.open_form("/account/sign-in/"), login="ada", password=PASSWORD)
    page = browser.submit(find_form(page), login="ada", password=PASSWORD)
    assert bot.versions.get().notes == ""
    browser.submit(find_form(page))
    assert bot.versions.get().notes.splitlines() == NOTES.splitlines()


@pytest.mark.parametrize("origin", ["http://example.org", "null", "http://testserver:81"])
def test_a_form_from_another_site_is_not_offered_again(browser, form, origin):
    page = browser.submit(form, origin=origin, notes="Planted.")
    assert page.status_code == 403 and "Planted" not in page.text
    assert form.action not in [each.action for each in list_forms(page)]


def test_a_second_sign_in_tab_goes_on_to_its_page(bot):
    browser = FormClient()
    first, second = (browser.open_form("/account/sign-in/") for _ in range(2))
    browser.submit(first, login="ada", password=PASSWORD)
    page = browser.submit(second, follow=True, login="ada", password=PASSWORD)
    assert page.request["PATH_INFO"] == "/bots/mine/"


def test_a_form_that_is_no_longer_allowed_gives_its_text_back(bot, browser, form):
    bot.owners.set([make_user("bo")])
    page = browser.submit(form, notes=NOTES)
    assert page.status_code == 403 and "Second line: ø" in page.text


def test_opening_the_url_of_a_button_explains_itself(browser):
    page = browser.get("/bots/shark/retire/")
    assert (page.status_code, page["Allow"]) == (405, "POST")
    assert "press it there" in page.text
