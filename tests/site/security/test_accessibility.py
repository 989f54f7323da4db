"""axe checks every page in the table of routes: light on a desktop, and dark on a phone."""

from importlib.resources import files

import pytest

from tests.site.browser_helpers import sign_in
from tests.site.security import sample_arena
from tests.site.security.routes import API, ROUTES
from tests.site.security.visitor import Visitor

AXE = (files("axe_playwright_python") / "axe.min.js").read_text()
RUN_AXE = """async (options) => {
    const quick = { resultTypes: ["violations"], preload: false };
    const { violations } = await axe.run({ ...quick, ...options });
    return violations
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .map(({ id, nodes }) => `${id} at ${nodes[0].target} and ${nodes.length - 1} more`);
}"""
# "region" is the slowest rule, and its violations are never serious.
ALL_RULES = {"rules": {"region": {"enabled": False}}}
# Only these rules can give another result with a different colour scheme or width.
VISUAL_RULES = {"runOnly": ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]}
# Each page is visited in the first of these roles that may open it, since that role sees most.
PREFERRED_ROLES = ["owner", "organiser", "admin", "anonymous", "other"]


@pytest.fixture(autouse=True)
def load_axe(page):
    page.add_init_script(AXE)


def list_pages(arena):
    """Yield a role and a URL for every whole HTML page in the table of routes."""
    visitors = {role: Visitor(arena, role) for role in PREFERRED_ROLES}
    for route in ROUTES:
        if route.method == "GET" and not route.url.startswith(API):
            role = next(role for role in PREFERRED_ROLES if role in route.roles)
            role = "admin" if route.url == "/status/" else role
            if "<html" in visitors[role].visit("GET", route.url).text:
                yield role, visitors[role].fill_in(route.url)
    yield from [("anonymous", url) for url in ("/", "/nowhere/", arena.placeholders["reset"])]


def redraw(page, scheme, width, height):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": height})
    # The viewer is told of a new size in one frame, and draws it in the next.
    for _ in range(3):
        page.evaluate("new Promise(requestAnimationFrame)")


def find_violations(page):
    if page.locator(".viewer[data-src]").count():
        page.wait_for_selector(".v-felt[data-layout]", state="attached")
    redraw(page, "light", 1280, 900)
    violations = page.evaluate(RUN_AXE, ALL_RULES)
    redraw(page, "dark", 375, 700)
    violations += [f"dark: {violation}" for violation in page.evaluate(RUN_AXE, VISUAL_RULES)]
    if page.evaluate("document.documentElement.scrollWidth") > 375:
        violations.append("wider than a phone")
    return violations


@pytest.mark.timeout(900)
@pytest.mark.slow
def test_no_page_has_a_serious_violation_or_is_wider_than_a_phone(page, live_server):
    arena = sample_arena.build()
    page.emulate_media(reduced_motion="reduce")
    # Polling is turned off, since an element that is replaced while axe reads it has no colours.
    page.add_init_script(
        "addEventListener('htmx:beforeRequest', (event) => event.preventDefault())"
    )
    found = []
    for role, url in list_pages(arena):
        page.context.clear_cookies()
        if role in arena.users:
            sign_in(page, live_server, arena.users[role])
        page.goto(live_server + url)
        found += [f"{url}: {violation}" for violation in find_violations(page)]
    assert not found, "\n".join(found)


def test_axe_finds_the_violations_on_a_bad_page(page):
    page.goto("data:text/html,")
    page.set_content('<img src="data:,"><p style="color: #eee; width: 500px">Faint and wide</p>')
    violations = " ".join(find_violations(page))
    for violation in ["image-alt", "dark: color-contrast", "wider than a phone"]:
        assert violation in violations
