"""Every page in the table of routes, in a browser: light on a desktop, and dark on a phone."""

from importlib.resources import files

import pytest

from tests.site.browser_helpers import sign_in
from tests.site.security import sample_arena
from tests.site.security.routes import API, ROUTES
from tests.site.security.visitor import Visitor

AXE = (files("axe_playwright_python") / "axe.min.js").read_text()
FAULTS = """async (options) => {
    const quick = { resultTypes: ["violations"], preload: false };
    const { violations } = await axe.run({ ...quick, ...options });
    return violations
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .map(({ id, nodes }) => `${id} at ${nodes[0].target} and ${nodes.length - 1} more`);
}"""
# "region" is the slowest rule, and its faults are never serious.
ALL = {"rules": {"region": {"enabled": False}}}
# Only these rules can come out otherwise with another scheme and width.
CHANGING = {"runOnly": ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]}
# Whoever sees most on a page goes first.
PREFERRED = ["owner", "organiser", "admin", "anonymous"]


@pytest.fixture(autouse=True)
def with_axe(page):
    page.add_init_script(AXE)


def pages(arena):
    """The role and the address of everything in the table that is a page of its own."""
    visitors = {role: Visitor(arena, role) for role in PREFERRED}
    for route in ROUTES:
        if route.method == "GET" and not route.url.startswith(API):
            role = next(role for role in PREFERRED if role in route.roles)
            role = "admin" if route.url == "/status/" else role
            if "<html" in visitors[role].visit("GET", route.url).text:
                yield role, visitors[role].filled(route.url)
    yield from [("anonymous", url) for url in ("/", "/nowhere/", arena.facts["reset"])]


def redraw(page, scheme, width, height):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": height})
    # The viewer hears of a new size in one frame, and draws it in the next.
    for _ in range(3):
        page.evaluate("new Promise(requestAnimationFrame)")


def faults_of(page):
    if page.locator(".viewer[data-src]").count():
        page.wait_for_selector(".v-felt[data-layout]", state="attached")
    redraw(page, "light", 1280, 900)
    faults = page.evaluate(FAULTS, ALL)
    redraw(page, "dark", 375, 700)
    faults += [f"dark: {fault}" for fault in page.evaluate(FAULTS, CHANGING)]
    if page.evaluate("document.documentElement.scrollWidth") > 375:
        faults.append("wider than a phone")
    return faults


@pytest.mark.timeout(900)
def test_no_page_has_a_serious_fault_or_is_wider_than_a_phone(page, live_server):
    arena = sample_arena.build()
    page.emulate_media(reduced_motion="reduce")
    # A part that is swapped while it is examined has no colours, so live parts hold still.
    page.add_init_script("addEventListener('htmx:beforeRequest', (it) => it.preventDefault())")
    found = []
    for role, url in pages(arena):
        page.context.clear_cookies()
        if role in arena.users:
            sign_in(page, live_server, arena.users[role])
        page.goto(live_server + url)
        found += [f"{url}: {fault}" for fault in faults_of(page)]
    assert not found, "\n".join(found)


def test_the_check_would_notice_a_fault(page):
    page.goto("data:text/html,")
    page.set_content('<img src="data:,"><p style="color: #eee; width: 500px">Faint and wide</p>')
    faults = " ".join(faults_of(page))
    for fault in ["image-alt", "dark: color-contrast", "wider than a phone"]:
        assert fault in faults
