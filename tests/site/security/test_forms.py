"""Every POST route of the pages, submitted twice, from a stale page, and after the session ended.

The forms come from the table of routes, which `test_routes.py` keeps complete. Each is submitted
with the hidden fields of the real page that has it.
"""

import secrets
from contextlib import contextmanager
from dataclasses import replace
from types import SimpleNamespace
from urllib.parse import unquote

import pytest
from django.apps import apps
from django.contrib.sessions.models import Session
from django.db import connection, transaction
from django.db.models import DateTimeField
from django.urls import resolve

from tests.site.factories import PASSWORD
from tests.site.html_forms import Form, FormClient, find_form, list_forms
from tests.site.security import routes
from tests.site.security.routes import (
    ADMIN,
    API,
    CLASSIC,
    HELD,
    ORGANISERS,
    PAUSED,
    REASON,
    ROUTES,
    UPCOMING,
    UPLOAD,
    post,
)
from tests.site.security.visitor import WRITE, Visitor

pytestmark = [pytest.mark.django_db, pytest.mark.slow, pytest.mark.one_database]

# The table has one request for each route, and these routes have several forms.
MORE_FORMS = [
    *post(ADMIN, CLASSIC + "operate/", act="void", **{"void-match": "{match}", "void-reason": "x"}),
    *post(
        ADMIN,
        CLASSIC + "operate/",
        act="disqualify",
        **{"disqualify-bot": "shark", "disqualify-reason": "x"},
    ),
    *post(ORGANISERS, HELD + "manage/pause/"),
    *post(ORGANISERS, PAUSED + "manage/resume/"),
    *post(ORGANISERS, HELD + "manage/cancel/", **REASON),
    *post(ORGANISERS, HELD + "manage/reveal-all/"),
    *post(ORGANISERS, HELD + "manage/play-again/", key="{fixture}", **REASON),
    *post(ORGANISERS, UPCOMING + "manage/renew-invitation/"),
    *post(ORGANISERS, UPCOMING + "manage/add-organiser/", username="other"),
    *post(ORGANISERS, UPCOMING + "manage/remove-organiser/", username="deputy"),
    *post({"anonymous"}, "{reset}", **routes.NEW_PASSWORD),
    *post(ADMIN, "/admin/auth/group/add/", name="Judges"),
]
PAGES = [route for route in ROUTES if route.method == "GET" and not route.url.startswith(API)]
POSTS = [route for route in ROUTES if route.method == "POST" and not route.url.startswith(API)]
PAGES += routes.get(ORGANISERS, PAUSED + "manage/")
FORMS = [*POSTS, *MORE_FORMS]

# Submitting one of these from a second copy of its page asks for a second thing.
CREATES_ANOTHER = {"/account/tokens/", "/tournaments/new/", routes.FINISHED + "manage/clone/"}
CREATES_ANOTHER |= {"/play/", "/play/now/", "/matches/{match}/games/1/0/play/"}
CREATES_ANOTHER |= {routes.ENDED_PAGE + "play/", routes.DEAL_PAGE + "next/"}
# These only make the scheduler and open pages look again.
CHANGE_COUNTERS = {"changes", "revision", "updated_revision"}
BOOKKEEPING = {"common_ratelimitcounter", "common_formsubmission", "django_session"}


@pytest.fixture
def private_files():
    """Replace the usual fixture, since these tests share the sample arena's files."""


def choose_role(route):
    order = ["anonymous"] if route.url.startswith(("/account/", "{")) else []
    order += ["organiser"] if route.url.startswith("/tournaments/") else []
    order += ["admin"] if route.url.startswith("/status/") else []
    return next(role for role in [*order, "owner", "admin", "other"] if role in route.roles)


@contextmanager
def rolled_back():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


@pytest.fixture(scope="module")
def site(arena):
    """The sample arena, with the forms of all its pages and each page's answer to a bare POST."""
    fill_in = Visitor(arena, "anonymous").fill_in
    forms, post_statuses = [], {}
    for route in PAGES:
        with rolled_back():
            browser, url = FormClient(arena.users.get(choose_role(route))), fill_in(route.url)
            page = browser.get(url, follow=True)
            if "html" in page["Content-Type"]:
                forms += list_forms(page)
            browser.handler.enforce_csrf_checks = False
            post_statuses[url] = browser.post(url).status_code
    return SimpleNamespace(
        users=arena.users, fill_in=fill_in, forms=forms, post_statuses=post_statuses
    )


class Tab:
    """A browser that has the route's form open."""

    def __init__(self, site, route):
        self.site, self.route, self.role = site, route, choose_role(route)
        self.browser = FormClient(site.users.get(self.role))
        url = site.fill_in(route.url)
        if route.url == "{reset}":
            self.form = self.browser.open_form(url)
            return
        candidates = [form for form in site.forms if form.action == url] or [Form("/", url)]
        data = {name: str(value) for name, value in site.fill_in(route.data).items()}
        form = max(
            candidates,
            key=lambda each: len(each.names & set(data)) + len(each.hidden.items() & data.items()),
        )
        own = self.browser.open_form("/account/recover/", "code").hidden
        self.form = replace(form, values={}, hidden=form.hidden | own)

    def submit(self, browser=None, **hidden):
        data = self.site.fill_in(self.route.data) | hidden
        return (browser or self.browser).submit(self.form, **data)


@contextmanager
def record_changes():
    """Yield a set that afterwards names the tables whose rows differ in more than their times."""
    models = {each._meta.db_table: each for each in apps.get_models(include_auto_created=True)}
    before, changed = {}, set()

    def read(table):
        fields = [
            field.attname
            for field in models[table]._meta.concrete_fields
            if field.name not in CHANGE_COUNTERS and not isinstance(field, DateTimeField)
        ]
        return list(models[table]._base_manager.order_by("pk").values_list(*fields))

    def read_before_writing(execute, sql, *rest):
        if (write := WRITE.match(sql)) and write[1] not in {*BOOKKEEPING, *before}:
            before[write[1]] = read(write[1])
        return execute(sql, *rest)

    with connection.execute_wrapper(read_before_writing):
        yield changed
    changed.update(table for table, rows in before.items() if read(table) != rows)


def describe(response):
    return response.status_code, response.get("Location"), response.text


def get_user_id(browser):
    return browser.session.get("_auth_user_id")


def find_uncovered(site, covered_routes):
    def get_view(url):
        return resolve(url.partition("?")[0]).view_name

    covered = {get_view(site.fill_in(route.url)) for route in covered_routes}
    takes_post = [url for url, status in site.post_statuses.items() if status != 405]
    return {get_view(url) for url in [*takes_post, *(form.action for form in site.forms)]} - covered


def test_every_route_that_takes_a_post_is_covered(site):
    # These read no field, and change nothing but the session.
    harmless = {"pages:rules", "pages:guide", "admin:logout", resolve("/admin/login/").view_name}
    assert find_uncovered(site, FORMS) <= harmless
    fewer = [route for route in FORMS if route.url != "/tournaments/new/"]
    assert "tournaments:new" in find_uncovered(site, fewer)
    assert [form.action for form in site.forms if "form_id" not in form.hidden] == []


@pytest.mark.parametrize("route", FORMS, ids=str)
def test_a_double_submit_works_once_and_leads_to_the_same_place(site, route):
    tab = Tab(site, route)
    # After a double click, the browser may or may not have the first response's cookies.
    impatient = tab.browser.clone()
    first = tab.submit()
    assert first.status_code == 302 or "Copy" in first.text
    for browser in (impatient, tab.browser.clone()):
        with record_changes() as changed:
            assert describe(tab.submit(browser)) == describe(first)
        assert changed == set()
        assert get_user_id(browser) == get_user_id(tab.browser)


@pytest.mark.parametrize("route", FORMS, ids=str)
def test_a_page_that_another_tab_has_overtaken_does_no_harm(site, route):
    tab = Tab(site, route)
    tab.submit()
    with record_changes() as changed:
        response = tab.submit(form_id=secrets.token_hex(32))
    assert bool(changed) == (route.url in CREATES_ANOTHER), changed
    assert response.status_code == 302 or "<h1" in response.text
    assert response.status_code < 500


@pytest.mark.parametrize("route", FORMS, ids=str)
def test_every_form_survives_an_expired_session(site, route):
    tab = Tab(site, route)
    with rolled_back():
        expected = tab.submit(tab.browser.clone())
    data = site.fill_in(route.data)
    asked_again = {
        name: value
        for name, value in data.items()
        if "password" in name or route.data[name] is UPLOAD
    }
    # Only a signed-in user has a session to lose. Everyone has a CSRF token.
    del tab.browser.cookies["csrftoken"]
    if tab.role != "anonymous":
        Session.objects.all().delete()

    with record_changes() as changed:
        page = tab.submit()
    assert (page.status_code, changed) == (403, set())
    for _ in range(3):
        if "Not submitted yet" not in page.text:
            break
        assert PASSWORD not in page.text
        form = find_form(page)
        if "unsent_form" in form.hidden:
            page = tab.browser.submit(form, login=tab.role, password=PASSWORD)
        else:
            assert set(asked_again) <= form.names
            assert all(form.hidden[name] == str(data[name]) for name in data.keys() - asked_again)
            again = site.fill_in({name: route.data[name] for name in asked_again})
            page = tab.browser.submit(form, **again)
    if "/invitation/" in route.url or route.url.startswith("/join/"):
        # It has no fields, and its own page asks a visitor to sign in.
        assert f"/account/sign-in/?next={tab.form.action}" in unquote(page.text)
        return
    assert page.status_code == expected.status_code and "Not submitted yet" not in page.text
    if "Location" in expected:
        assert resolve(page.url).view_name == resolve(expected.url).view_name
