"""Which URL a request was sent to, and which IP address it came from."""

import ipaddress

from django.conf import settings
from django.http import HttpRequest


def get_site_url(request: HttpRequest) -> str:
    """Return the site's public URL, without a trailing slash."""
    return settings.SPAR_URL or request.build_absolute_uri("/").rstrip("/")


def get_client_ip(request: HttpRequest) -> str:
    """Return the client's IP address, or its /64 network for IPv6.

    A client can send any X-Forwarded-For, so only what the operator's proxies added is trusted.
    """
    hops = [hop.strip() for hop in request.headers.get("X-Forwarded-For", "").split(",")]
    text: str = request.META.get("REMOTE_ADDR", "")
    if settings.SPAR_PROXIES and len(hops) >= settings.SPAR_PROXIES:
        text = hops[-settings.SPAR_PROXIES] or text
    # Some proxies add the client's port, which is new for every connection.
    if text.startswith("[") or text.count(":") == 1:
        text = text.rsplit("]" if "]" in text else ":", 1)[0].lstrip("[")
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        return text
    if isinstance(address, ipaddress.IPv4Address):
        return str(address)
    # One IPv6 subscriber can use any address in a /64 network.
    return str(address.ipv4_mapped or ipaddress.ip_network((int(address), 64), strict=False))
