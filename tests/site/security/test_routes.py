"""Every route is visited once in every role. The tests then read what came of it."""

import csv
import io
import re
from itertools import cycle
from types import SimpleNamespace

import pytest
from django.contrib import admin
from django.db import transaction
from django.test import override_settings
from django.urls import URLResolver, get_resolver, resolve, reverse

from tests.site.security import sample_arena
from tests.site.security.routes import API, ROUTES
from tests.site.security.sample_arena import OWNERS_SECRET, PRIVATE_NAME, ROLES
from tests.site.security.visitor import Visitor

pytestmark = [pytest.mark.django_db, pytest.mark.timeout(900)]


@pytest.fixture(scope="module")
def swept(django_db_setup, django_db_blocker, tmp_path_factory):
    files = tmp_path_factory.mktemp("files")
    with (
        django_db_blocker.unblock(),
        override_settings(MEDIA_ROOT=files, SPAR_EMAIL_URL="smtp://localhost"),
        transaction.atomic(),
    ):
        arena = sample_arena.build()
        visitors = {role: Visitor(arena, role) for role in ROLES}
        visits = [
            (route, role, visitor.visit(route.method, route.url, route.data))
            for route in ROUTES
            for role, visitor in visitors.items()
        ]
        by_admin = {url: visitors["admin"].visit("GET", url) for url in admin_pages()}
        intrusions = [
            visitors[role].visit(method, url)
            for role, url in zip(cycle(ROLES[:-1]), by_admin, strict=False)
            for method in ("GET", "POST")
        ]
        strays = {
            f"{method} {route.url}": visitors[min(route.roles - {"anonymous"})].visit(
                method, route.url
            )
            for route, method in unlisted_methods()
        }
        transaction.set_rollback(True)
    return SimpleNamespace(
        visits=visits,
        by_admin=by_admin,
        intrusions=intrusions,
        strays=strays,
        filled=visitors["admin"].filled,
    )


def admin_pages():
    yield reverse("admin:index")
    for model in admin.site._registry:
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        yield reverse(f"{name}_changelist")
        if row := model.objects.first():
            yield reverse(f"{name}_change", args=[row.pk])


def unlisted_methods():
    """A page's view does not declare its methods, so the one that the table lacks is tried."""
    listed = {(route.method, route.url) for route in ROUTES}
    for route in ROUTES:
        method = "POST" if route.method == "GET" else "GET"
        if not route.url.startswith(API) and (method, route.url) not in listed:
            yield route, method


def site_routes(patterns):
    """The name of each route outside the admin, with each method that its view declares."""
    for pattern in patterns:
        if not isinstance(pattern, URLResolver):
            view = pattern.callback
            declared = getattr(view, "actions", None) or dir(getattr(view, "cls", None))
            allowed = getattr(getattr(view, "cls", None), "http_method_names", [])
            methods = {"get", "post", "put", "patch", "delete"} & {*declared} & {*allowed}
            yield from ((pattern, method.upper()) for method in methods or [""])
        elif pattern.namespace != "admin":
            yield from site_routes(pattern.url_patterns)


def missing_from(routes, filled):
    covered = set()
    for route in routes:
        found = resolve(filled(route.url).partition("?")[0])
        covered |= {(found.func, found.url_name, method) for method in ("", route.method)}
    return [
        f"{method} {pattern.name}".strip()
        for pattern, method in site_routes(get_resolver().url_patterns)
        if (pattern.callback, pattern.name, method) not in covered
    ]


def worked(route, visit):
    """Whether the request did what it was for, and was not sent away or refused."""
    location = visit.headers.get("Location", "")
    if visit.status >= 400 or re.match(r"/account/sign-\w+/\?next=", location):
        return False
    # A form that is refused comes back.
    if route.method == "POST" and "<html" in visit.text:
        return bool(visit.wrote)
    # The doors send whoever has no use for them on, without looking at the form.
    if route.url.startswith("/account/sign-"):
        return visit.status == 200 or visit.new_session
    return True


def test_the_table_has_every_route_and_every_method_of_the_api(swept):
    assert missing_from(ROUTES, swept.filled) == []
    fewer = [route for route in ROUTES if route.url != "/rules/" and route.method != "PATCH"]
    assert {"rules", "PATCH bot"} <= set(missing_from(fewer, swept.filled))


def test_each_route_works_for_its_roles_and_for_no_other(swept):
    wrong = []
    for route, role, visit in swept.visits:
        # To the public API a worker's token is a wrong token, which is worse than none.
        may = role in route.roles and not (
            role == "worker" and route.url.startswith(API) and "/worker/" not in route.url
        )
        if visit.status >= 500 or worked(route, visit) != may:
            wrong.append(f"{route} as {role}: {visit.status}, but may={may}")
        elif not may and visit.wrote:
            wrong.append(f"{route} as {role} was refused, but wrote to {visit.wrote}")
    assert not wrong, "\n".join(wrong)


def test_a_method_that_the_table_does_not_list_changes_nothing(swept):
    harmful = [name for name, it in swept.strays.items() if it.wrote or it.status >= 500]
    assert harmful == []


def test_the_admin_is_for_the_admin(swept):
    assert {url: it.status for url, it in swept.by_admin.items() if it.status != 200} == {}
    assert {it.headers["Location"].partition("?")[0] for it in swept.intrusions} == {
        "/admin/login/"
    }


@pytest.mark.parametrize(
    ("secret", "knowing"),
    [(OWNERS_SECRET, {"owner"}), (PRIVATE_NAME, {"owner", "organiser", "admin"})],
)
def test_no_answer_holds_what_is_private_to_others(swept, secret, knowing):
    # A "not found" page repeats the address that was asked for, in its link to sign in.
    told = [
        (role, str(route))
        for route, role, visit in swept.visits
        if secret in visit.text and "{private}" not in route.url
    ]
    assert [(role, route) for role, route in told if role not in knowing] == []
    assert {role for role, _ in told} == knowing


def answers(swept, kind):
    named = [(f"{route} as {role}", visit) for route, role, visit in swept.visits]
    named += swept.by_admin.items()
    return [(name, it) for name, it in named if kind in it.headers.get("Content-Type", "")]


def test_what_users_write_stays_text_in_every_page(swept):
    pages = [*answers(swept, "html"), *answers(swept, "svg")]
    assert [name for name, page in pages if "<marquee" in page.text] == []
    assert sum("&lt;marquee" in page.text for _, page in pages) > 100


def test_what_users_write_stays_text_in_every_sheet_and_header(swept):
    sheets = answers(swept, "csv")
    cells = [cell for _, it in sheets for row in csv.reader(io.StringIO(it.text)) for cell in row]
    assert "shark" in cells
    assert [cell for cell in cells if cell.startswith(("=", "@"))] == []
    assert [name for name, it in answers(swept, "") if "marquee>" in str(it.headers)] == []


def test_every_answer_has_the_strict_policy_and_no_page_leans_on_what_it_bars(swept):
    for name, visit in answers(swept, ""):
        policy = visit.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy, name
        assert "unsafe" not in policy, name
        assert ("frame-ancestors 'none'" in policy) != ("/embed/" in name), name
        assert visit.headers["X-Content-Type-Options"] == "nosniff", name
    inline = re.compile(r"<style|<[^>]+\s(style|on[a-z]+)=|<script(?![^>]*(src=|/json))")
    assert [name for name, page in answers(swept, "html") if inline.search(page.text)] == []
