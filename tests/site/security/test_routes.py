"""Access control, escaping and security headers on every route.

The slow tests share one sweep, which visits every route in every role. The quick ones check that
the table of routes is complete, and that a signed-in stranger is refused wherever they should be.
"""

import csv
import io
import re
from itertools import cycle
from types import SimpleNamespace

import pytest
from django.contrib import admin
from django.urls import URLResolver, get_resolver, resolve, reverse

from tests.site.security.routes import API, ROUTES
from tests.site.security.sample_arena import OWNERS_SECRET, PRIVATE_NAME, REAL_NAME, ROLES
from tests.site.security.visitor import Visitor

pytestmark = [pytest.mark.django_db, pytest.mark.timeout(900)]


@pytest.fixture
def private_files():
    """Replace the usual fixture, since these tests share the sample arena's files."""


@pytest.fixture(scope="module")
def sweep(arena):
    visitors = {role: Visitor(arena, role) for role in ROLES}
    visits = [
        (route, role, visitor.visit(route.method, route.url, route.data))
        for route in ROUTES
        for role, visitor in visitors.items()
    ]
    admin_visits = {url: visitors["admin"].visit("GET", url) for url in list_admin_pages()}
    non_admin_visits = [
        visitors[role].visit(method, url)
        for role, url in zip(cycle(ROLES[:-1]), admin_visits, strict=False)
        for method in ("GET", "POST")
    ]
    unlisted_visits = {
        f"{method} {route.url}": visitors[min(route.roles - {"anonymous"})].visit(method, route.url)
        for route, method in list_unlisted_methods()
    }
    return SimpleNamespace(
        visits=visits,
        admin_visits=admin_visits,
        non_admin_visits=non_admin_visits,
        unlisted_visits=unlisted_visits,
    )


def list_admin_pages():
    yield reverse("admin:index")
    for model in admin.site._registry:
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        yield reverse(f"{name}_changelist")
        if row := model.objects.first():
            yield reverse(f"{name}_change", args=[row.pk])


def list_unlisted_methods():
    """Yield each page with the method that the table lacks, since pages do not declare theirs."""
    listed = {(route.method, route.url) for route in ROUTES}
    for route in ROUTES:
        method = "POST" if route.method == "GET" else "GET"
        if not route.url.startswith(API) and (method, route.url) not in listed:
            yield route, method


def list_site_routes(patterns):
    """Yield each URL pattern outside the admin, with each method that its view declares."""
    for pattern in patterns:
        if not isinstance(pattern, URLResolver):
            view = pattern.callback
            declared = getattr(view, "actions", None) or dir(getattr(view, "cls", None))
            allowed = getattr(getattr(view, "cls", None), "http_method_names", [])
            methods = {"get", "post", "put", "patch", "delete"} & {*declared} & {*allowed}
            yield from ((pattern, method.upper()) for method in methods or [""])
        elif pattern.namespace != "admin":
            yield from list_site_routes(pattern.url_patterns)


def find_missing_routes(routes, fill_in):
    covered = set()
    for route in routes:
        found = resolve(fill_in(route.url).partition("?")[0])
        covered |= {(found.func, found.url_name, method) for method in ("", route.method)}
    return [
        f"{method} {pattern.name}".strip()
        for pattern, method in list_site_routes(get_resolver().url_patterns)
        if (pattern.callback, pattern.name, method) not in covered
    ]


def has_succeeded(route, visit):
    """Return whether the request had its effect, and was not refused or sent to sign in."""
    location = visit.headers.get("Location", "")
    if visit.status >= 400 or re.match(r"/account/sign-\w+/\?next=", location):
        return False
    # A form with errors is shown again.
    if route.method == "POST" and "<html" in visit.text:
        return bool(visit.written_tables)
    # The sign-in and sign-up pages redirect a signed-in user without reading the form.
    if route.url.startswith("/account/sign-"):
        return visit.status == 200 or visit.new_session
    return True


def test_the_table_has_every_route_and_every_method_of_the_api(arena):
    fill_in = Visitor(arena, "anonymous").fill_in
    assert find_missing_routes(ROUTES, fill_in) == []
    fewer = [route for route in ROUTES if route.url != "/rules/" and route.method != "PATCH"]
    assert {"rules", "PATCH bot"} <= set(find_missing_routes(fewer, fill_in))


def find_access_errors(visits):
    wrong = []
    for route, role, visit in visits:
        # The public API refuses a worker's token, even where it needs no token.
        is_allowed = role in route.roles and not (
            role == "worker" and route.url.startswith(API) and "/worker/" not in route.url
        )
        if visit.status >= 500 or has_succeeded(route, visit) != is_allowed:
            wrong.append(f"{route} as {role}: {visit.status}, but {is_allowed=}")
        elif not is_allowed and visit.written_tables:
            wrong.append(f"{route} as {role} was refused, but wrote to {visit.written_tables}")
    return wrong


def test_a_stranger_is_refused_on_every_route_that_is_not_for_them(arena):
    visitor = Visitor(arena, "other")
    routes = [route for route in ROUTES if "other" not in route.roles]
    visits = [(each, "other", visitor.visit(each.method, each.url, each.data)) for each in routes]
    assert len(visits) > 100
    assert find_access_errors(visits) == []


@pytest.mark.slow
@pytest.mark.one_database
def test_each_route_works_for_its_roles_and_for_no_other(sweep):
    assert find_access_errors(sweep.visits) == []


@pytest.mark.slow
@pytest.mark.one_database
def test_a_method_that_the_table_does_not_list_changes_nothing(sweep):
    harmful = [
        name
        for name, visit in sweep.unlisted_visits.items()
        if visit.written_tables or visit.status >= 500
    ]
    assert harmful == []


@pytest.mark.slow
@pytest.mark.one_database
def test_only_the_admin_can_open_the_admin_pages(sweep):
    assert {
        url: visit.status for url, visit in sweep.admin_visits.items() if visit.status != 200
    } == {}
    assert {visit.headers["Location"].partition("?")[0] for visit in sweep.non_admin_visits} == {
        "/admin/login/"
    }


@pytest.mark.parametrize(
    ("secret", "allowed_roles"),
    [
        (OWNERS_SECRET, {"owner"}),
        (PRIVATE_NAME, {"owner", "organiser", "admin"}),
        (REAL_NAME, {"organiser", "admin"}),
    ],
)
@pytest.mark.slow
@pytest.mark.one_database
def test_no_response_reveals_private_text_to_other_roles(sweep, secret, allowed_roles):
    # A "not found" page repeats the URL that was asked for, in its link to sign in.
    disclosures = [
        (role, str(route))
        for route, role, visit in sweep.visits
        if secret in visit.text and "{private}" not in route.url
    ]
    assert [(role, route) for role, route in disclosures if role not in allowed_roles] == []
    assert {role for role, _ in disclosures} == allowed_roles


def filter_visits(sweep, kind):
    named = [(f"{route} as {role}", visit) for route, role, visit in sweep.visits]
    named += sweep.admin_visits.items()
    return [(name, visit) for name, visit in named if kind in visit.headers.get("Content-Type", "")]


@pytest.mark.slow
@pytest.mark.one_database
def test_user_text_is_escaped_in_every_page(sweep):
    pages = [*filter_visits(sweep, "html"), *filter_visits(sweep, "svg")]
    assert [name for name, page in pages if "<marquee" in page.text] == []
    assert sum("&lt;marquee" in page.text for _, page in pages) > 100


@pytest.mark.slow
@pytest.mark.one_database
def test_user_text_is_escaped_in_every_csv_file_and_header(sweep):
    sheets = filter_visits(sweep, "csv")
    cells = [
        cell for _, visit in sheets for row in csv.reader(io.StringIO(visit.text)) for cell in row
    ]
    assert "shark" in cells
    assert [cell for cell in cells if cell.startswith(("=", "@"))] == []
    assert [
        name for name, visit in filter_visits(sweep, "") if "marquee>" in str(visit.headers)
    ] == []


@pytest.mark.slow
@pytest.mark.one_database
def test_every_response_has_the_strict_csp_and_no_page_has_inline_code(sweep):
    for name, visit in filter_visits(sweep, ""):
        policy = visit.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy, name
        assert "unsafe" not in policy, name
        assert ("frame-ancestors 'none'" in policy) != ("/embed/" in name), name
        assert visit.headers["X-Content-Type-Options"] == "nosniff", name
    inline = re.compile(r"<style|<[^>]+\s(style|on[a-z]+)=|<script(?![^>]*(src=|/json))")
    assert [name for name, page in filter_visits(sweep, "html") if inline.search(page.text)] == []
