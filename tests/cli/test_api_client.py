"""`spar login` and `spar submit` against a scripted server. test_submit.py uses a real arena."""

import json
import os
import stat
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from spar.api_client import ApiClient
from spar.commands import submit
from spar.credentials import normalise_url
from spar.errors import CommandError, UsageError

VERSION = {"bot": "x", "number": 1, "state": "building", "page": "the-page"}


@pytest.fixture
def responses(monkeypatch):
    """A list of (status, body) that a loopback server sends in turn. The last one repeats."""
    script = []

    class ScriptedHandler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, body = script.pop(0) if len(script) > 1 else script[0]
            self.send_response(status)
            self.send_header("Location", "https://moved.invalid/api/v1/bots/")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        do_POST = do_GET

    with HTTPServer(("127.0.0.1", 0), ScriptedHandler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("SPAR_URL", f"127.0.0.1:{server.server_port}")
        monkeypatch.setenv("SPAR_TOKEN", "made-up")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield script
        server.shutdown()


def test_submit_shows_the_queue_and_survives_a_restart_of_the_arena(responses, capsys):
    responses += [
        (201, VERSION | {"queue_position": 3}),
        (502, ""),
        (200, VERSION | {"state": "ready"}),
    ]
    submit.run("house:random")
    output = capsys.readouterr()
    assert "number 3 in the queue" in output.err
    assert output.out.endswith("x v1 is live: the-page\n")


def test_submit_says_if_the_version_was_not_handed_in(responses, capsys):
    status = {"outcome": "not-entered", "message": "x is not entered in Cup.", "page": "enter-here"}
    responses += [(201, VERSION | {"state": "ready"}), (200, [status])]
    submit.run("house:random")
    assert "x is not entered in Cup. enter-here\n" in capsys.readouterr().err


def test_submit_says_what_it_waits_for_and_gives_up_at_its_timeout(responses, capsys):
    responses.append((201, VERSION | {"obstacle": "No worker has Go.\x1b[2J"}))
    with pytest.raises(CommandError, match="It continues on the arena: the-page"):
        submit.run("house:random", timeout=1)
    assert "No worker has Go.\\x1b[2J" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        ((308, ""), "has moved to https://moved.invalid. "),
        ((200, "a home page"), "does not look like a Spar arena"),
        ((404, "not found"), "status 404"),
        ((413, "too large"), "too large for the arena's web server"),
        ((507, {"detail": "Full."}), "The disk of .* is full"),
        ((400, {"name": ["Taken."]}), "name: Taken."),
    ],
)
def test_an_unexpected_response_is_explained(responses, response, cause):
    responses.append(response)
    with pytest.raises(CommandError, match=cause):
        submit.run("house:random")


def test_login_saves_the_token_where_only_its_owner_can_read_it(
    responses, run_spar, tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    responses += [(201, {"id": 7, "token": "new-token"}), (200, {"username": "kari"})]
    url = f"http://{os.environ['SPAR_URL']}"
    result = run_spar("login", url, input="kari\nsecret\n")
    assert result.returncode == 0
    assert f"You are signed in to {url} as kari." in result.stdout
    saved = tmp_path / "spar/login.json"
    assert json.loads(saved.read_text()) == {"url": url, "token": "new-token", "token_id": 7}
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600


def test_submit_shows_the_log_of_a_failed_build(responses, run_spar):
    responses.append((201, VERSION | {"state": "failed", "build_log": "bot.c:1: error"}))
    result = run_spar("submit", "house:random")
    assert result.returncode == 1
    assert "The build log:\nbot.c:1: error" in result.stdout


def test_a_token_cannot_break_out_of_its_header():
    with pytest.raises(CommandError, match="not a valid token"):
        ApiClient("http://127.0.0.1", "a\r\nX-Other: b")


@pytest.mark.parametrize(
    ("text", "url"),
    [
        (" Spar.Example/bots/new/ ", "https://spar.example"),
        ("localhost:8000", "http://localhost:8000"),
        ("HTTP://kari:secret@[::1]:81/", "http://[::1]:81"),
    ],
)
def test_a_pasted_url_is_normalised(text, url):
    assert normalise_url(text) == url


@pytest.mark.parametrize("text", ["", "ftp://x", "http://", "x:port", "http://[x"])
def test_an_invalid_url_is_a_usage_error(text):
    with pytest.raises(UsageError):
        normalise_url(text)
