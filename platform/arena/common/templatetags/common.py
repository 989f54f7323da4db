"""Tags and filters that every template has without loading them."""

from datetime import UTC, datetime
from typing import Any

from django import template
from django.utils import timezone
from django.utils.html import format_html

from arena.common.formatting import format_duration, render_markdown
from arena.common.pagination import Page

register = template.Library()
register.filter("markdown", render_markdown)

NOTHING = "–"


@register.inclusion_tag("common/pager.html", takes_context=True)
def pager(context: template.RequestContext, page: Page[Any]) -> dict[str, Any]:
    return {"page": page, "request": context.request}


@register.filter
def duration(seconds: float | None) -> str:
    return format_duration(seconds) if isinstance(seconds, int | float) else NOTHING


@register.filter
def signed(number: float | None, digits: int = 0) -> str:
    if not isinstance(number, int | float):
        return NOTHING
    if not round(number, digits):
        return f"{0:.{digits}f}"
    return f"{number:+.{digits}f}".replace("-", "−")


@register.filter
def percent(share: float | None, digits: int = 0) -> str:
    return f"{share:.{digits}%}" if isinstance(share, int | float) else NOTHING


@register.filter
def local_time(when: datetime | None) -> str:
    """A date and time in UTC, which site.js rewrites in the reader's own zone."""
    if not when:
        return NOTHING
    return format_html('<time datetime="{}" data-local>{}</time>', _iso(when), _in_utc(when))


@register.filter
def ago(when: datetime | None) -> str:
    if not when:
        return NOTHING
    seconds = (timezone.now() - when).total_seconds()
    if seconds < -1:
        text = f"in {format_duration(-seconds)}"
    else:
        whole = seconds if seconds < 60 else seconds // 60 * 60
        text = "just now" if seconds < 10 else f"{format_duration(whole)} ago"
    return format_html('<time datetime="{}" title="{}">{}</time>', _iso(when), _in_utc(when), text)


def _iso(when: datetime) -> str:
    return when.isoformat(timespec="seconds")


def _in_utc(when: datetime) -> str:
    when = when.astimezone(UTC)
    return f"{when.day} {when:%b %Y, %H:%M} UTC"
