"""Tags and filters that every template has without loading them."""

import secrets
from datetime import UTC, datetime
from typing import Any

from django import template
from django.template.defaulttags import CsrfTokenNode
from django.utils import timezone
from django.utils.html import format_html

from arena.common.formatting import format_duration, render_markdown
from arena.common.pagination import Page
from arena.common.stale_forms import shown_input
from arena.common.unsent_forms import FORM_ID_FIELD

register = template.Library()
register.filter("markdown", render_markdown)
register.simple_tag(shown_input)

NO_VALUE = "–"


@register.simple_tag(takes_context=True)
def csrf_token(context: template.Context) -> str:
    """Extend Django's tag, which every form has, with the id that `repeated_forms` needs."""
    return format_html(
        '{}<input type="hidden" name="{}" value="{}">',
        CsrfTokenNode().render(context),
        FORM_ID_FIELD,
        secrets.token_hex(32),
    )


@register.inclusion_tag("common/pager.html", takes_context=True)
def pager(context: template.RequestContext, page: Page[Any]) -> dict[str, Any]:
    return {"page": page, "request": context.request}


@register.filter
def duration(seconds: float | None) -> str:
    return format_duration(seconds) if isinstance(seconds, int | float) else NO_VALUE


@register.filter
def signed(number: float | None, digits: int = 0) -> str:
    if not isinstance(number, int | float):
        return NO_VALUE
    if not round(number, digits):
        return f"{0:.{digits}f}"
    return f"{number:+.{digits}f}".replace("-", "−")


@register.filter
def percent(share: float | None, digits: int = 0) -> str:
    return f"{share:.{digits}%}" if isinstance(share, int | float) else NO_VALUE


@register.filter
def local_time(when: datetime | None) -> str:
    """Render a date and time in UTC, which site.js converts to the reader's time zone."""
    if not when:
        return NO_VALUE
    return format_html(
        '<time datetime="{}" data-local>{}</time>', _format_iso(when), _format_utc(when)
    )


@register.filter
def ago(when: datetime | None) -> str:
    if not when:
        return NO_VALUE
    seconds = (timezone.now() - when).total_seconds()
    if seconds < -1:
        text = f"in {format_duration(-seconds)}"
    else:
        rounded = seconds if seconds < 60 else seconds // 60 * 60
        text = "just now" if seconds < 10 else f"{format_duration(rounded)} ago"
    return format_html(
        '<time datetime="{}" title="{}">{}</time>', _format_iso(when), _format_utc(when), text
    )


def _format_iso(when: datetime) -> str:
    return when.isoformat(timespec="seconds")


def _format_utc(when: datetime) -> str:
    when = when.astimezone(UTC)
    return f"{when.day} {when:%b %Y, %H:%M} UTC"
