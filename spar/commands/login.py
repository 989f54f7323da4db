import getpass
import socket
import sys
from contextlib import suppress
from typing import Annotated

import typer

from spar.errors import Failure, WrongCall
from spar.output import plain


def run(
    url: Annotated[str, typer.Argument(metavar="URL", help="The arena's address.")],
    username: Annotated[
        str | None, typer.Option("--username", metavar="NAME", help="Asked for if left out.")
    ] = None,
    with_token: Annotated[
        bool, typer.Option("--with-token", help="Paste an API token in place of a password.")
    ] = False,
) -> None:
    """Sign in to an arena, and keep a token for `spar submit`.

    Without a terminal the answers are read from stdin, one a line. In CI, skip this command and
    set SPAR_URL and SPAR_TOKEN.
    """
    from spar import credentials
    from spar.api_client import Arena

    url = credentials.arena_address(url)
    if credentials.is_exposed(url):
        print(f"{plain(url)} is not https, so the network can read this.", file=sys.stderr)
    if with_token:
        token = _ask(f"Token (from {url}/account/tokens/)", secret=True)
        login = credentials.Credentials(url, token.strip())
    else:
        username = username or _ask("Username", secret=False).strip()
        password = _ask("Password", secret=True)
        with Arena(url) as arena:
            login = arena.sign_in(username, password, f"spar login on {socket.gethostname()}")
    with Arena(url, login.token) as arena:
        name = arena.username()
    former = credentials.stored()
    file = credentials.store(login)
    if former and former.token_id and former.url == url and former.token != login.token:
        with suppress(Failure), Arena(url, former.token) as arena:
            arena.revoke(former.token_id)
    print(plain(f"Signed in to {url} as {name}. The token is in {file}, which only you can read."))


def _ask(what: str, secret: bool) -> str:
    answer = ""
    with suppress(EOFError):
        if sys.stdin.isatty():
            answer = (getpass.getpass if secret else input)(f"{plain(what)}: ")
        else:
            answer = sys.stdin.buffer.readline().decode("utf-8-sig", "replace").rstrip("\r\n")
    if not answer.strip():
        raise WrongCall(f"No {what.split()[0].lower()} was given.")
    return answer
