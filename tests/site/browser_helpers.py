"""Helpers for tests that drive the site in a browser."""

from django.test import Client


def sign_in(page, live_server, user):
    client = Client()
    client.force_login(user)
    session = {"name": "sessionid", "value": client.cookies["sessionid"].value}
    page.context.add_cookies([session | {"url": live_server.url}])
