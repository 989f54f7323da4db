"""Uses an arena only through HTTP and commands, so that it works with any version of Spar."""

import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx

from tests.support import clean_environment

RECORDED = Path(__file__).with_name("recorded")
PASSWORD = "thirteen tricks"
SHORT_RULES = {"max_rounds": 1}

BOT = """\
import json, sys

for line in sys.stdin:
    message = json.loads(line)
    if "legal" in message:
        action = {bid} if {bid} in message["legal"] else message["legal"][{card}]
        print(json.dumps({{"id": message["id"], "action": action}}), flush=True)
"""
CRASHING_BOT = "import sys\n\nsys.stdin.readline()\nsys.exit('This bot gives up.')\n"


class Client(httpx.Client):
    """A visitor, or the owner of an API token."""

    def __init__(self, url, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        super().__init__(base_url=url, headers=headers, timeout=60, trust_env=False)

    def api(self, path, method="GET", **body):
        response = self.request(method, f"/api/v1/{path}", json=body or None)
        assert response.is_success, f"{method} {path}: {response.status_code} {response.text}"
        return response.json() if response.content else None

    def results(self, path):
        return self.api(path)["results"]

    def submit_form(self, path, **fields):
        self.get(path).raise_for_status()
        fields["csrfmiddlewaretoken"] = self.cookies["csrftoken"]
        response = self.post(path, data=fields)
        assert response.is_redirect, response.text


@contextmanager
def web_server(python, data, **settings):
    """Serve the site and yield its URL. With no scheduler or worker, the data does not change."""
    environment = clean_environment(SPAR_DATA=data, SPAR_WEB_PROCESSES=1, **settings)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        # Otherwise each answer on a connection that is kept open waits 40 ms for an ACK.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        command = [python, "-P", "-m", "gunicorn", "-c", "python:arena.server"]
        command += ["--bind", f"fd://{listener.fileno()}"]
        process = subprocess.Popen(command, cwd=data, env=environment, pass_fds=[listener.fileno()])
    try:
        yield url
    finally:
        process.terminate()
        process.wait(60)


def answer(client, path):
    """The status and body of a GET request, without the port that differs between runs."""
    response = client.get(path)
    kind = response.headers.get("Content-Type", "")
    body = None
    if response.is_success and "json" in kind:
        site = str(client.base_url).rstrip("/")
        body = httpx.Response(200, text=response.text.replace(site, "")).json()
    elif response.is_success and "csv" in kind:
        body = response.content.decode("utf-8-sig")
    return {"status": response.status_code, "body": body}
