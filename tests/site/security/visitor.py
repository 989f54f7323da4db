"""A client that makes a request in one role, records its effects, and rolls them back."""

import re
from typing import NamedTuple

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import Client

from tests.site.security.routes import API, UPLOAD
from tests.support import SHORTEST_BOT

WRITE = re.compile(r'(?:INSERT(?: OR IGNORE)? INTO|UPDATE|DELETE FROM) "(\w+)"')
# Even a refused request may update a rate limit, a session, or a token's last use.
BOOKKEEPING = re.compile(r'"(common_tally|django_session)"|SET "used_at"')


class Visit(NamedTuple):
    status: int
    headers: dict[str, str]
    text: str
    written_tables: set[str]
    new_session: bool


class Visitor:
    def __init__(self, arena, role):
        self.placeholders = arena.placeholders
        self.role = role
        secret = arena.secrets.get(role)
        self.token = {"Authorization": f"Bearer {secret}"} if secret else {}
        self.client = Client(raise_request_exception=False)
        if role in arena.users:
            self.client.force_login(arena.users[role])
        self.cookies = self.client.cookies.output(attrs=[], header="", sep=";")

    def visit(self, method, url, data=None):
        url, written_tables = self.fill_in(url), set()

        def record_writes(execute, sql, *rest):
            if (write := WRITE.match(sql)) and not BOOKKEEPING.search(sql):
                written_tables.add(write[1])
            return execute(sql, *rest)

        with transaction.atomic(), connection.execute_wrapper(record_writes):
            response = self._send(method, url, self.fill_in(data))
            text = response.getvalue().decode(errors="replace")
            transaction.set_rollback(True)
        headers, new_session = dict(response.headers), "sessionid" in response.cookies
        return Visit(response.status_code, headers, text, written_tables, new_session)

    def fill_in(self, value):
        if isinstance(value, dict):
            return {name: self.fill_in(item) for name, item in value.items()}
        if value is UPLOAD:
            return SimpleUploadedFile("upload.py", f"{SHORTEST_BOT}# new".encode())
        if isinstance(value, str):
            return (
                self.placeholders["result"]
                if value == "{result}"
                else value.format(**self.placeholders)
            )
        return value

    def _send(self, method, url, data):
        self.client.cookies.clear()
        options = {}
        if url.startswith(API) or self.role == "worker":
            options["headers"] = self.token
        else:
            self.client.cookies.load(self.cookies)
        if url.startswith(API) and method != "GET" and "file" not in _get_fields(data):
            options["content_type"] = "application/json"
        return getattr(self.client, method.lower())(url, data or {}, **options)


def _get_fields(data):
    return data if isinstance(data, dict) else {}
