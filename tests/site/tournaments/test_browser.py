"""Tournaments in a browser: the full-screen view, and one whole event with real bot processes."""

import pytest
from playwright.sync_api import expect

from arena.bots import versions
from arena.bots.models import Bot, Version
from arena.jobs.models import Job
from arena.tournaments.models import Tournament
from arena.tournaments.presentation import full_screen
from arena.tournaments.tasks import advance_tournaments
from tests.site import factories
from tests.site.browser_helpers import sign_in
from tests.site.tournaments.helpers import (
    get_entry,
    get_user,
    open_tournament,
    play_to_end,
    start_tournament,
)
from tests.support import SHORTEST_BOT

TIMEOUT_MS = 60_000


def run_scheduler_and_worker():
    """Do everything that the scheduler and a worker would do between two clicks."""
    advance_tournaments()
    while factories.run_queued_jobs():
        advance_tournaments()


@pytest.fixture
def pupil(browser):
    context = browser.new_context(viewport={"width": 375, "height": 750})
    context.set_default_timeout(TIMEOUT_MS)
    yield context.new_page()
    context.close()


@pytest.mark.slow
def test_a_tournament_goes_from_its_creation_to_the_podium(page, pupil, live_server):
    expect.set_options(timeout=TIMEOUT_MS)
    versions.add_house_bots()
    unused = Version.objects.exclude(bot__name__in=["house:random", "house:rulebook"])
    Job.objects.filter(subject__in=unused.values("pk")).delete()
    page.on("dialog", lambda question: question.accept())
    sign_in(page, live_server, get_user("teacher"))

    page.goto(f"{live_server.url}/tournaments/")
    page.get_by_role("link", name="New tournament").click()
    page.get_by_label("Name", exact=True).fill("Class 3B")
    expect(page.get_by_label("Number of rounds", exact=True)).to_be_hidden()
    page.locator("fieldset details summary").click()
    page.locator("[name=rules_max_rounds]").fill("3")
    page.get_by_label("Boards per match").fill("2")
    page.get_by_label("Who may watch").select_option(label="Only invited users")
    page.get_by_label("Hold the results back").check()
    page.get_by_role("button", name="Create the tournament").click()
    page.get_by_role("button", name="Add house:random").click()
    page.get_by_role("button", name="Add house:rulebook").click()
    expect(page.get_by_role("button", name="Add house:rulebook")).to_be_hidden()

    pupil.goto(page.get_by_label("Invitation link").input_value())
    pupil.get_by_role("link", name="Sign up to accept").click()
    pupil.locator("[name=username]").fill("kari")
    for field in pupil.locator("[type=password]").all():
        field.fill(factories.PASSWORD)
    pupil.keyboard.press("Enter")
    pupil.get_by_role("button", name="Accept the invitation").click()
    bot = {"name": "lucky.py", "mimeType": "text/plain", "buffer": SHORTEST_BOT.encode()}
    pupil.locator("#file").set_input_files(bot)
    pupil.get_by_role("button", name="Upload and enter").click()
    expect(pupil.get_by_text("Being checked")).to_be_visible()
    run_scheduler_and_worker()
    expect(pupil.get_by_text("Version 1 will play")).to_be_visible()

    page.get_by_role("link", name="Seed manually").click()
    page.get_by_label("Bots, with the best seed first").fill("house:rulebook\nlucky")
    page.get_by_role("button", name="Save the seeding").click()
    page.get_by_role("button", name="Start now").click()
    expect(page.get_by_text("Starting")).to_be_visible()
    run_scheduler_and_worker()
    expect(pupil.get_by_text("plays against house:random next")).to_be_visible()
    expect(page.get_by_role("button", name="Reveal: Semi-finals")).to_be_visible()

    pupil.get_by_role("link", name="Class 3B").click()
    page.get_by_role("link", name="Full screen").click()
    for window in (page, pupil):
        expect(window.locator(".bracket .box")).to_have_count(2)
        expect(window.locator(".side.won")).to_have_count(0)
    page.wait_for_load_state()
    page.keyboard.press("r")
    for window in (page, pupil):
        expect(window.locator(".side.won")).to_have_count(1)
    expect(pupil.locator(".side.mine").first).to_contain_text("lucky")
    page.get_by_role("button", name="Reveal the next round").click()
    champion = Tournament.objects.get().entries.filter(rank=1)
    for window in (page, pupil):
        expect(window.locator(".podium li")).to_have_count(3)
        expect(window.locator(".podium .step-1 a")).to_have_text(champion.get().bot.name)
    assert pupil.evaluate("document.documentElement.scrollWidth") == 375

    pupil.locator("a.box").first.click()
    expect(pupil.get_by_role("heading", level=1)).to_contain_text("lucky")


def test_the_full_screen_view_is_controlled_with_keys(page, live_server, monkeypatch):
    monkeypatch.setattr(full_screen, "STANDINGS_ROWS_PER_SLIDE", 1)
    tournament = play_to_end(start_tournament(2, format="round-robin", hold_back=True))
    sign_in(page, live_server, tournament.creator)
    page.goto(f"{live_server.url}/tournaments/cup/screen/")
    page.keyboard.press("Space")
    expect(page.locator("#pause-slides")).to_have_attribute("aria-pressed", "true")
    slide = page.locator("#standings-slides .slide:visible")
    expect(slide).to_contain_text("bot1")
    page.keyboard.press("ArrowLeft")
    expect(slide).to_contain_text("bot2")
    page.keyboard.press("r")
    expect(page.locator(".podium .step-1 a")).to_have_text("bot1", timeout=TIMEOUT_MS)
    expect(slide).to_contain_text("bot1")


@pytest.mark.slow
def test_no_hidden_field_blocks_the_settings_in_silence(page, live_server):
    sign_in(page, live_server, get_user("teacher"))
    page.goto(f"{live_server.url}/tournaments/new/")
    page.get_by_label("Name", exact=True).fill("Cup")
    page.get_by_label("Swiss:").check()
    page.get_by_label("Number of rounds", exact=True).fill("99")
    page.get_by_label("Number of bots in a final knockout").fill("1")
    page.get_by_label("Single elimination:").check()
    options, option = page.locator("fieldset summary"), page.locator("[name=rules_max_rounds]")
    options.click()
    option.fill("0")
    options.click()
    page.get_by_role("button", name="Create the tournament").click()
    expect(option).to_be_focused()
    option.fill("3")
    page.keyboard.press("Enter")
    expect(page.get_by_text("The tournament is open.")).to_be_visible()


@pytest.mark.slow
def test_enter_in_the_reason_for_disqualifying_disqualifies(page, live_server):
    tournament = open_tournament(1)
    page.on("dialog", lambda question: question.accept())
    sign_in(page, live_server, tournament.creator)
    page.goto(f"{live_server.url}/tournaments/cup/entrants/bot1/")
    page.get_by_text("Disqualify bot1").click()
    page.get_by_label("Reason for disqualifying").fill("Copied.")
    page.keyboard.press("Enter")
    expect(page.get_by_text("bot1 has been disqualified.")).to_be_visible()
    assert get_entry(tournament, 1).state == "disqualified"


@pytest.mark.slow
def test_long_names_and_tie_breaks_fit_phones_and_projectors(page, live_server):
    play_to_end(start_tournament(4, format="swiss", rounds=2))
    play_to_end(start_tournament(4, name="Shield"))
    Bot.objects.filter(name="bot1").update(name="Donaudampfschifffahrtsgesellschaftsbot")
    for width, height in [(390, 720), (1280, 720)]:
        page.set_viewport_size({"width": width, "height": height})
        for part in ("standings", "screen"):
            page.goto(f"{live_server.url}/tournaments/cup/{part}/")
            winner = page.locator(".step-1 a")
            lines = "e => e.clientHeight / parseFloat(getComputedStyle(e).lineHeight)"
            assert round(winner.evaluate(lines)) == 1
            assert winner.evaluate("e => e.scrollWidth <= e.clientWidth")
            for name in ("Buchholz", "Games won", "Margin"):
                box = page.get_by_role("columnheader", name=name).bounding_box()
                assert 20 < box["width"] <= width - box["x"]
    page.goto(f"{live_server.url}/tournaments/shield/screen/")
    assert page.locator(".bracket .side").first.bounding_box()["height"] > 30
    assert page.locator(".bracket .name").first.evaluate("e => e.scrollWidth <= e.clientWidth")


@pytest.mark.slow
def test_a_gauntlet_goes_from_its_form_through_practice_to_a_mark(page, pupil, live_server):
    expect.set_options(timeout=TIMEOUT_MS)
    versions.add_house_bots()
    unused = Version.objects.exclude(bot__name="house:random")
    Job.objects.filter(subject__in=unused.values("pk")).delete()
    page.on("dialog", lambda question: question.accept())
    sign_in(page, live_server, get_user("teacher"))
    page.goto(f"{live_server.url}/tournaments/new/")
    page.get_by_label("Name", exact=True).fill("Homework")
    expect(page.get_by_label("house:random very weak")).to_be_hidden()
    page.get_by_label("Gauntlet:").check()
    expect(page.get_by_label("Seeding", exact=True)).to_be_hidden()
    page.get_by_label("house:random very weak").check()
    page.get_by_label("Pass mark against house:random").fill("0")
    page.locator("fieldset details summary").click()
    page.locator("[name=rules_max_rounds]").fill("2")
    page.get_by_label("Boards per match").fill("2")
    page.get_by_role("button", name="Create the tournament").click()
    expect(page.get_by_text("To pass, win 0% of the games")).to_be_visible()

    sign_in(pupil, live_server, get_user("pupil"))
    pupil.goto(f"{live_server.url}/tournaments/homework/enter/")
    upload = {"name": "mine.py", "mimeType": "text/plain", "buffer": SHORTEST_BOT.encode()}
    pupil.locator("[name=file]").set_input_files(upload)
    pupil.get_by_role("button", name="Upload and enter").click()
    expect(pupil.get_by_role("heading", name="Practice")).to_be_visible()
    # The scheduler queues the practice on the pass after the one in which it sees the check pass.
    for _ in range(2):
        run_scheduler_and_worker()
    expect(pupil.locator("#practice").get_by_role("link", name="Games")).to_be_visible()

    page.get_by_role("button", name="Start now").click()
    expect(page.get_by_text("Starting", exact=True)).to_be_visible()
    run_scheduler_and_worker()
    expect(pupil.get_by_text("and has passed")).to_be_visible()
    assert pupil.evaluate("document.documentElement.scrollWidth") == 375
    assert Tournament.objects.get().state == "finished"
