"""Makes a request as one role, notes what came of it, and undoes it."""

import re
from typing import NamedTuple

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import Client

from tests.site.security.routes import API, UPLOAD
from tests.support import SHORTEST_BOT

WRITE = re.compile(r'(?:INSERT(?: OR IGNORE)? INTO|UPDATE|DELETE FROM) "(\w+)"')
# A refused request may be counted, and a session or a token's last use may be noted.
BOOKKEEPING = re.compile(r'"(common_tally|django_session)"|SET "used_at"')


class Visit(NamedTuple):
    status: int
    headers: dict[str, str]
    text: str
    wrote: set[str]
    new_session: bool


class Visitor:
    def __init__(self, scene, role):
        self.facts = scene.facts
        self.role = role
        secret = scene.secrets.get(role)
        self.token = {"Authorization": f"Bearer {secret}"} if secret else {}
        self.client = Client(raise_request_exception=False)
        if role in scene.users:
            self.client.force_login(scene.users[role])
        self.cookies = self.client.cookies.output(attrs=[], header="", sep=";")

    def visit(self, method, url, data=None):
        url, wrote = self.filled(url), set()

        def watch(execute, sql, *rest):
            if (write := WRITE.match(sql)) and not BOOKKEEPING.search(sql):
                wrote.add(write[1])
            return execute(sql, *rest)

        with transaction.atomic(), connection.execute_wrapper(watch):
            response = self._send(method, url, self.filled(data))
            text = response.getvalue().decode(errors="replace")
            transaction.set_rollback(True)
        headers, new_session = dict(response.headers), "sessionid" in response.cookies
        return Visit(response.status_code, headers, text, wrote, new_session)

    def filled(self, value):
        if isinstance(value, dict):
            return {name: self.filled(item) for name, item in value.items()}
        if value is UPLOAD:
            return SimpleUploadedFile("upload.py", f"{SHORTEST_BOT}# new".encode())
        if isinstance(value, str):
            return self.facts["result"] if value == "{result}" else value.format(**self.facts)
        return value

    def _send(self, method, url, data):
        self.client.cookies.clear()
        options = {}
        if url.startswith(API) or self.role == "worker":
            options["headers"] = self.token
        else:
            self.client.cookies.load(self.cookies)
        if url.startswith(API) and method != "GET" and "file" not in _fields(data):
            options["content_type"] = "application/json"
        return getattr(self.client, method.lower())(url, data or {}, **options)


def _fields(data):
    return data if isinstance(data, dict) else {}
