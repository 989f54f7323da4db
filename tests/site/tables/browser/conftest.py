import threading
from contextlib import ExitStack

import pytest
from django.db import connection

from arena.tables.models import Table
from tests.site.tables.browser.table_page import ChromiumTable, FirefoxTable
from tests.site.tables.helpers import make_house_bots, play_bots
from tests.support import need

PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}


@pytest.fixture(autouse=True)
def bots(live_server, transactional_db, monkeypatch):
    """Play the bots' turns in a thread, as a worker would. The deals are the same in every run."""
    monkeypatch.setattr("matches.deals.new_seed", lambda: "browser")
    monkeypatch.setattr("arena.tables.presentation.state.BOT_POLL_MS", 20)
    monkeypatch.setattr("arena.tables.presentation.state.FRIEND_POLL_MS", 50)
    monkeypatch.setattr("arena.tables.presentation.state.OWN_TURN_POLL_MS", 300)
    make_house_bots()
    stopped = threading.Event()

    def play():
        while not stopped.wait(0.02):
            for table in Table.objects.filter(bot_due=True):
                play_bots(table)
        connection.close()

    thread = threading.Thread(target=play)
    thread.start()
    yield
    stopped.set()
    thread.join()


@pytest.fixture
def open_chromium(browser, live_server, bots):
    """Open a browser of its own for each person. A script's error fails the test."""
    errors = []

    def open_page(*, phone=False):
        options = PHONE if phone else {"viewport": {"width": 1280, "height": 800}}
        stored = [{"name": "spar-table-speed", "value": "Instant"}]
        state = {"cookies": [], "origins": [{"origin": live_server.url, "localStorage": stored}]}
        context = browser.new_context(reduced_motion="reduce", storage_state=state, **options)
        stack.enter_context(context)
        context.set_default_timeout(60_000)
        context.on("weberror", lambda error: errors.append(str(error.error)))
        context.on(
            "console",
            lambda line: "Content Security Policy" in line.text and errors.append(line.text),
        )
        return ChromiumTable(context.new_page(), live_server.url, has_touch=phone)

    with ExitStack() as stack:
        yield open_page
    assert errors == []


@pytest.fixture
def firefox(live_server, bots):
    from selenium import webdriver

    options = webdriver.FirefoxOptions()
    options.binary_location = need("firefox-esr", "firefox-esr")
    options.add_argument("--headless")
    options.set_preference("ui.prefersReducedMotion", 1)
    # Given a driver, Selenium downloads nothing.
    service = webdriver.FirefoxService(need("geckodriver", "geckodriver"))
    with webdriver.Firefox(options, service) as driver:
        driver.set_window_size(1280, 900)
        yield FirefoxTable(driver, live_server.url)
