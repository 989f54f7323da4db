"""The command line and the worker behind a proxy. The arena's name is known only to the proxy."""

import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from matches.worker.site_client import SiteClient, SiteUnavailable
from spar.api_client import ApiClient
from spar.errors import CommandError
from tests.site.factories import make_worker_info
from tests.support import free_port


class Arena(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b'{"username": "kari"}')


class SocksProxy(Arena):
    """Answers as the arena for arena.test. For any other host it hangs up, as `ssh -D` does."""

    def handle(self):
        self.rfile.read(3)
        self.wfile.write(b"\5\0")
        host_and_port = self.rfile.read(self.rfile.read(5)[-1] + 2)
        if host_and_port.startswith(b"arena.test"):
            self.wfile.write(b"\5\0\0\1" + bytes(6))
            super().handle()


@pytest.fixture(autouse=True)
def without_the_machines_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def port(request):
    with HTTPServer(("127.0.0.1", 0), request.param) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server.server_port
        server.shutdown()


@pytest.mark.parametrize("port", [SocksProxy], indirect=True)
@pytest.mark.parametrize("scheme", ["socks5", "socks5h"])
def test_an_arena_is_reached_through_a_socks_proxy(port, scheme, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"{scheme}://127.0.0.1:{port}")
    with ApiClient("http://arena.test") as client:
        assert client.fetch_username() == "kari"


@pytest.mark.parametrize("port", [SocksProxy], indirect=True)
def test_a_socks_proxy_that_hangs_up_is_an_outage(port, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", f"socks5://127.0.0.1:{port}")
    with ApiClient("http://other.test") as client, pytest.raises(CommandError, match="your proxy"):
        client.fetch_username()
    with pytest.raises(SiteUnavailable):
        SiteClient("http://other.test", "token").send_heartbeat(make_worker_info("attic"))


@pytest.mark.parametrize("port", [Arena], indirect=True)
def test_an_arena_on_this_machine_is_reached_directly(port, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"socks://127.0.0.1:{free_port()}")
    with ApiClient(f"http://127.0.0.1:{port}") as client:
        assert client.fetch_username() == "kari"


@pytest.mark.parametrize("proxy", ["socks://kari:secret@127.0.0.1:1/", "http://127.0.0.1:port"])
def test_a_proxy_that_cannot_be_used_is_explained_without_its_password(proxy, monkeypatch):
    monkeypatch.setenv("all_proxy", proxy)
    with pytest.raises(CommandError, match="ALL_PROXY must start with") as refused:
        ApiClient("http://arena.test")
    assert "secret" not in str(refused.value)
