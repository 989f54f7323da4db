import gc
import os

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from tests.support import find_program, need

settings.register_profile(
    "spar",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("spar")
if "FUZZ_EXAMPLES" not in os.environ:
    # Hypothesis borrows constants from whichever of our modules are loaded, so its examples would
    # depend on the tests that happened to run before.
    assert callable(providers._get_local_constants)
    providers._get_local_constants = providers.Constants


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.browser)


def pytest_collection_finish():
    # Otherwise every full garbage collection would scan all the libraries and tests again.
    gc.collect()
    gc.freeze()
    gc.set_threshold(50_000)


def _refuse_skip(report, config):
    if report.skipped and config.getoption("--no-skips"):
        report.outcome = "failed"
        report.longrepr = f"Skips are not allowed: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _refuse_skip((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _refuse_skip((yield), collector.config)


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    # The headless shell opens a tab in a sixth of the CPU time.
    chromium = find_program("chromium-headless-shell") or need("chromium", "chromium")
    # Playwright keeps an event loop on this thread, which Django would take for async code.
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """A fresh tab. A script's error or a breach of the content security policy fails the test."""
    context = browser.new_context(viewport={"width": 1280, "height": 900})
    context.set_default_timeout(60_000)
    page = context.new_page()
    errors = []
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on(
        "console",
        lambda line: "Content Security Policy" in line.text and errors.append(line.text),
    )
    yield page
    context.close()
    assert errors == []
