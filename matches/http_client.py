"""Makes the HTTP clients with which the `spar` command and workers reach an arena."""

from typing import Any

import httpx
from socksio import SOCKSError

LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "::1")
# httpx lets SOCKSError through if a proxy hangs up, as `ssh -D` does when it cannot connect.
CONNECTION_ERRORS = (httpx.HTTPError, SOCKSError)


class ProxySettingsError(Exception):
    """The environment's proxy variables are not valid."""


def make_http_client(
    base_url: str, transport: httpx.BaseTransport | None = None, **options: Any
) -> httpx.Client:
    """Return a client that uses the environment's proxy, unless the URL is on this machine."""
    url = httpx.URL(base_url)
    if transport is None and url.host in LOOPBACK_HOSTS:
        # A client that is given a transport ignores the proxy variables.
        transport = httpx.HTTPTransport()
    try:
        return httpx.Client(base_url=url, transport=transport, **options)
    except (ValueError, httpx.InvalidURL) as error:
        raise ProxySettingsError(
            f"The proxy settings cannot be used ({error}). HTTP_PROXY, HTTPS_PROXY and ALL_PROXY "
            "must start with http://, https:// or socks5://, and NO_PROXY must be a list of host "
            "names. Correct or unset them, in both upper and lower case."
        ) from None
