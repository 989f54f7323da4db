"""The Review button, against a server on loopback that answers as each test tells it to."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import msgspec
import pytest
from playwright.sync_api import expect

from tests.viewer.sample_games import play_board
from tests.viewer.sample_reviews import make_review
from tests.viewer.viewer_page import ViewerPage
from viewer.export import STATIC_DIR, STYLE_SHEETS
from viewer.payload import build_payload

PAGE = """<!doctype html>{links}<script type="module" src="/viewer/main.js"></script>
<div class="viewer" data-src="/payload" {attributes}></div>"""
ATTRIBUTES = 'data-review-url="/review" data-csrf-token="token" data-try-url="/try?from=here"'
HANG_UP = (None, None)


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path.startswith("/review"):
            self.server.polls.append(self.path)
            self._answer(*self.server.status)
        elif self.path == "/payload":
            self._answer(200, build_payload(play_board()[:1]))
        elif self.path == "/":
            sheets = ("tokens.css", *STYLE_SHEETS)
            links = "".join(f'<link rel="stylesheet" href="/{sheet}">' for sheet in sheets)
            self._answer(200, PAGE.format(links=links, attributes=self.server.attributes).encode())
        else:
            super().do_GET()

    def do_POST(self):
        self.server.posts.append(self.headers["X-CSRFToken"])
        self._answer(*(self.server.start or self.server.status))

    def _answer(self, code, body):
        if code:
            self.send_response(code)
            self.end_headers()
            self.wfile.write(body if isinstance(body, bytes) else msgspec.json.encode(body))

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    """Answers a GET of the review with `status`, and a POST with `start` or else `status`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=STATIC_DIR)) as server:
        server.status, server.start = (200, {"state": "none"}), None
        server.attributes, server.polls, server.posts = ATTRIBUTES, [], []
        server.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def open_page(page, server):
    """Open the viewer with its clock stopped, so that it polls only when a test lets time pass."""
    errors = []
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.clock.install(time=0)
    page.clock.pause_at(1000)

    def open_url(fragment=""):
        page.goto("about:blank")
        page.goto(f"{server.url}#{fragment}")
        return ViewerPage(page)

    yield open_url
    assert errors == []


def test_a_review_arrives_round_by_round_while_the_game_plays(page, server, open_page):
    replay, status = play_board()[0], page.locator(".v-review-status")
    marks = {(1, 0): "mistake", (2, 0): "blunder"}
    viewer = open_page()
    server.start = (202, {"state": "queued", "message": "<b>2</b> jobs are ahead of it."})
    page.get_by_role("button", name="Review", exact=True).dblclick()
    expect(status).to_contain_text("waiting in the queue. <b>2</b> jobs are ahead of it.")
    assert server.posts == ["token"]

    # The actions are 0.8 s apart, and the answer at 1.5 s must not delay the one at 1.6 s.
    running = {"state": "running", "rounds_done": 1, "round_count": 2, "poll_seconds": 4}
    server.status = (200, running | {"review": make_review(replay, marks, rounds=[1])})
    assert viewer.press("Space") == 1
    page.clock.run_for(1500)
    expect(status).to_contain_text("Reviewing round 2 of 2")
    expect(page.locator(".v-timeline-marks .v-mark")).to_have_count(1)
    page.clock.run_for(100)
    assert viewer.index == 3
    viewer.press("Space")

    server.status = HANG_UP
    page.clock.run_for(3900)
    expect(status).to_contain_text("The server cannot be reached")
    server.status = (200, {"state": "done", "review": make_review(replay, marks)})
    page.clock.run_for(5000)
    expect(page.locator(".v-timeline-marks .v-mark")).to_have_count(2)
    expect(status).to_be_empty()
    assert (viewer.index, server.polls[-1]) == (3, "/review?rounds=1")

    viewer.press("k")
    link = page.get_by_role("link", name="Try it yourself")
    expect(link).to_have_attribute("href", f"{server.url}try?from=here&round=2&index=0")


def test_a_refusal_or_a_failure_is_explained_and_can_be_tried_again(page, server, open_page):
    viewer, status = open_page(), page.locator(".v-review-status")
    for server.start, words in [
        ((429, {"detail": "Try again in 9 minutes."}), "Try again in 9 minutes."),
        ((502, b"<h1>Bad gateway</h1>"), "Check your connection"),
        ((403, b"<h1>Forbidden</h1>"), "Reload the page"),
        ((200, {"state": "failed", "message": "The worker stopped."}), "The worker stopped."),
    ]:
        viewer.click("Review")
        expect(status).to_contain_text(words)

    server.start, server.status = (202, {"state": "queued"}), (410, {"detail": "It has expired."})
    viewer.click("Try again")
    expect(status).to_contain_text("queue")
    page.clock.run_for(1500)
    expect(status).to_contain_text("It has expired.")

    server.start = (401, {"detail": "Your session has ended.", "sign_in_url": "/login"})
    viewer.click("Try again")
    expect(page.get_by_role("link", name="Sign in to review")).to_have_attribute("href", "/login")


def test_a_link_starts_a_review_which_may_have_only_the_last_round(page, server, open_page):
    review = make_review(play_board()[0], {(2, 4): "blunder"}, rounds=[2])
    server.start = (200, {"state": "done", "review": review})
    open_page("review=start&round=2&step=4")
    expect(page.locator(".v-verdict h2")).to_contain_text("Blunder")
    expect(page.locator(".v-review-status")).to_have_text("This review covers only round 2.")


@pytest.mark.slow
def test_no_review_is_started_where_none_can_be(page, server, open_page):
    for answer, words in [
        ({"state": "none", "sign_in_url": "/login"}, "Sign in to review"),
        ({"state": "unavailable", "message": "Reviews are off."}, "Reviews are off."),
    ]:
        server.status = (200, answer)
        viewer = open_page("review=start")
        expect(page.locator(".v-review-status")).to_contain_text(words)
        viewer.click("Review")
    server.attributes = ""
    open_page("review=start").press("r")
    expect(page.get_by_text("Review", exact=True)).to_have_count(0)
    assert server.posts == []
