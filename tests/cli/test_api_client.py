"""What `spar submit` makes of answers that a healthy arena never gives."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from spar.api_client import Arena
from spar.commands.submit import run as submit
from spar.credentials import arena_address
from spar.errors import Failure, WrongCall

VERSION = {"bot": "x", "number": 1, "state": "building", "page": "the-page"}


@pytest.fixture
def answers(monkeypatch):
    """A list of (status, body) that a server on loopback gives in turn, and the last for ever."""
    script = []

    class Scripted(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, body = script.pop(0) if len(script) > 1 else script[0]
            self.send_response(status)
            self.send_header("Location", "https://moved.invalid/api/v1/bots/")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        do_POST = do_GET

    with HTTPServer(("127.0.0.1", 0), Scripted) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("SPAR_URL", f"127.0.0.1:{server.server_port}")
        monkeypatch.setenv("SPAR_TOKEN", "made-up")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield script
        server.shutdown()


def test_it_shows_the_queue_and_outlasts_a_restart_of_the_arena(answers, capsys):
    answers += [
        (201, VERSION | {"queue_position": 3}),
        (502, ""),
        (200, VERSION | {"state": "ready"}),
    ]
    submit("house:random")
    said = capsys.readouterr()
    assert "number 3 in the queue" in said.err
    assert said.out.endswith("x v1 is live: the-page\n")


def test_it_says_what_it_waits_for_and_gives_up_at_its_timeout(answers, capsys):
    answers.append((201, VERSION | {"obstacle": "No worker has Go.\x1b[2J"}))
    with pytest.raises(Failure, match="The check goes on: the-page"):
        submit("house:random", timeout=1)
    assert "No worker has Go.\\x1b[2J" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((308, ""), "has moved to https://moved.invalid. "),
        ((200, "a home page"), "does not answer as a Spar arena does"),
        ((404, "not found"), "status 404"),
        ((413, "too large"), "too large for the arena's web server"),
        ((400, {"name": ["Taken."]}), "name: Taken."),
    ],
)
def test_an_odd_answer_is_explained(answers, answer, cause):
    answers.append(answer)
    with pytest.raises(Failure, match=cause):
        submit("house:random")


def test_a_token_cannot_break_out_of_its_header():
    with pytest.raises(Failure, match="not a token"):
        Arena("http://127.0.0.1", "a\r\nX-Other: b")


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        (" Spar.Example/bots/new/ ", "https://spar.example"),
        ("localhost:8000", "http://localhost:8000"),
        ("HTTP://kari:secret@[::1]:81/", "http://[::1]:81"),
    ],
)
def test_an_address_is_taken_as_people_paste_it(typed, address):
    assert arena_address(typed) == address


@pytest.mark.parametrize("typed", ["", "ftp://x", "http://", "x:port", "http://[x"])
def test_what_is_no_address_is_a_wrong_call(typed):
    with pytest.raises(WrongCall):
        arena_address(typed)
