"""`spar login`: signs in to an arena and saves a token."""

import getpass
import socket
import sys
from contextlib import suppress
from typing import Annotated

import typer

from spar.errors import CommandError, UsageError
from spar.output import escape


def run(
    url: Annotated[
        str,
        typer.Argument(metavar="URL", help="The arena's URL, such as https://spar.example.org."),
    ],
    username: Annotated[
        str | None,
        typer.Option(
            "--username", metavar="NAME", help="Your username. Without it, you are asked."
        ),
    ] = None,
    with_token: Annotated[
        bool, typer.Option("--with-token", help="Sign in with an API token instead of a password.")
    ] = False,
) -> None:
    """Sign in to an arena, and save a token for `spar submit`.

    If there is no terminal, the username and password are read from stdin, one per line. In CI,
    set SPAR_URL and SPAR_TOKEN instead of running this command.
    """
    from spar import credentials
    from spar.api_client import ApiClient
    from spar.updates import warn_if_outdated

    url = credentials.normalise_url(url)
    if credentials.is_unencrypted(url):
        warning = f"{url} does not use HTTPS, so others on the network can read what you send."
        print(f"Warning: {escape(warning)}", file=sys.stderr)
    if with_token:
        token = _ask(f"Token (from {url}/account/tokens/)", is_secret=True)
        login = credentials.Credentials(url, token.strip())
    else:
        username = username or _ask("Username", is_secret=False).strip()
        password = _ask("Password", is_secret=True)
        with ApiClient(url) as client:
            login = client.sign_in(username, password, f"spar login on {socket.gethostname()}")
    with ApiClient(url, login.token) as client:
        name = client.fetch_username()
    previous = credentials.load()
    file = credentials.save(login)
    if previous and previous.token_id and previous.url == url and previous.token != login.token:
        with suppress(CommandError), ApiClient(url, previous.token) as client:
            client.revoke_token(previous.token_id)
    print(escape(f"You are signed in to {url} as {name}."))
    print(escape(f"Your token is saved in {file}, which only you can read."))
    warn_if_outdated(url)


def _ask(prompt: str, is_secret: bool) -> str:
    answer = ""
    with suppress(EOFError):
        if sys.stdin.isatty():
            answer = (getpass.getpass if is_secret else input)(f"{escape(prompt)}: ")
        else:
            answer = sys.stdin.buffer.readline().decode("utf-8-sig", "replace").rstrip("\r\n")
    if not answer.strip():
        raise UsageError(f"No {prompt.split()[0].lower()} was given.")
    return answer
