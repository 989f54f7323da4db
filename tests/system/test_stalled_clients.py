"""The site's real web server, with one thread and a short time limit, and clients that stall."""

import socket
import sys
import time

import httpx
import pytest

from tests.support import eventually, free_port
from tests.system.cluster import Component

pytestmark = pytest.mark.slow

STALL_SECONDS = 1
LARGE = 16 << 20
CONFIG = f"""
import tempfile
from arena import server_worker
from arena.server import worker_class

server_worker.STALL_SECONDS = {STALL_SECONDS}
wsgi_app, threads, loglevel, control_socket_disable = "config:app", 1, "warning", True

def app(environ, start_response):
    body = environ["wsgi.input"].read() if environ["PATH_INFO"] == "/" else bytes({LARGE})
    start_response("200 OK", [("Content-Length", str(len(body)))])
    if environ["PATH_INFO"] != "/file":
        return [body]
    file = tempfile.TemporaryFile()
    file.truncate({LARGE})
    return environ["wsgi.file_wrapper"](file)
"""
HALF_A_POST = b"POST / HTTP/1.1\r\nHost: spar\r\nContent-Length: 10\r\n\r\nhalf"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("server"), free_port()
    (folder / "config.py").write_text(CONFIG)
    command = [sys.executable, "-m", "gunicorn", "-c", "python:config", "-b", f"127.0.0.1:{port}"]
    server = Component("site", command, folder, SPAR_DATA=folder).start()
    server.address, server.url = ("127.0.0.1", port), f"http://127.0.0.1:{port}"

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(server.address) == 0

    try:
        eventually(is_listening)
        assert echo(server, b"ready") == b"ready"
        yield server
    finally:
        server.stop()


def echo(server, body):
    return httpx.post(server.url, content=body, timeout=60, trust_env=False).content


@pytest.mark.parametrize(
    "sent",
    [
        pytest.param(b"GET / HTTP/1.1\r\nHo", id="in the headers"),
        pytest.param(HALF_A_POST, id="in the body"),
        pytest.param(b"GET /page HTTP/1.1\r\nHost: spar\r\n\r\n", id="in a response"),
        pytest.param(b"GET /file HTTP/1.1\r\nHost: spar\r\n\r\n", id="in a download"),
    ],
)
def test_a_client_that_vanishes_gives_its_thread_back(server, sent):
    with socket.create_connection(server.address) as vanished:
        vanished.sendall(sent)
        assert echo(server, b"next") == b"next"
    assert server.log == ""


def test_half_a_request_is_not_taken_for_a_whole_one(server):
    with socket.create_connection(server.address, timeout=60) as client:
        client.sendall(HALF_A_POST)
        client.shutdown(socket.SHUT_WR)
        assert client.recv(100) == b""


def test_a_slow_upload_and_a_slow_download_may_take_longer_than_the_limit(server):
    def trickle():
        for _ in range(15):
            time.sleep(STALL_SECONDS / 10)
            yield bytes(1 << 20)

    received = 0
    with httpx.stream("POST", server.url, content=trickle(), timeout=60, trust_env=False) as answer:
        for chunk in answer.iter_bytes(1 << 20):
            time.sleep(STALL_SECONDS / 8)
            received += len(chunk)
    assert received == 15 << 20
