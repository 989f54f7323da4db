"""Tells an author when the tools that an arena serves are not those that are installed."""

import sys
from contextlib import suppress
from importlib.metadata import version
from urllib.parse import unquote

from matches.http_client import CONNECTION_ERRORS, make_http_client
from spar.output import escape

REQUIREMENTS_PATH = "/tools/requirements.txt"
TIMEOUT_SECONDS = 5


def warn_if_outdated(url: str) -> None:
    """Say how to upgrade tools that came from an arena. A full package is left to its owner."""
    installed = version("spar-arena")
    if "+tools." not in installed:
        return
    with suppress(*CONNECTION_ERRORS), make_http_client(url, timeout=TIMEOUT_SECONDS) as client:
        response = client.get(REQUIREMENTS_PATH)
        if response.is_success and f"-{installed}-" not in unquote(response.text):
            print(
                "Note: this arena has another version of Spar's tools. To get it, run:\n"
                f"  pip install -r {escape(url)}{REQUIREMENTS_PATH}",
                file=sys.stderr,
            )
