import re
from functools import lru_cache
from typing import Any

from django import template
from django.contrib.humanize.templatetags.humanize import ordinal
from django.db.models import Q
from django.template.loader import render_to_string
from django.utils.html import format_html_join
from django.utils.safestring import mark_safe

from arena.accounts.access import get_signed_in_user
from arena.bots.models import Version
from arena.tournaments.models import Entry, Tournament
from arena.tournaments.presentation.spectator_view import Pairing
from arena.tournaments.presentation.version_status import get_status_context
from arena.tournaments.signals import render_organiser_slot
from ranking.tournaments import EntrantStanding

register = template.Library()


@register.inclusion_tag("tournaments/includes/unfinished_list.html", takes_context=True)
def unfinished_tournaments(context: template.RequestContext) -> dict[str, Any]:
    """List five unfinished tournaments, beginning with those that have started."""
    unfinished = Tournament.objects.visible_to(context.request.user).unfinished()
    tournaments = unfinished.defer("snapshot", "description").alias(not_started=Q(size=0))
    return {"tournaments": tournaments.order_by("not_started", "-pk")[:5]}


@register.inclusion_tag("tournaments/includes/version_statuses.html", takes_context=True)
def tournament_statuses(context: template.RequestContext, version: Version) -> dict[str, object]:
    """Tell a version's owner whether it plays in the tournaments that they take part in."""
    return get_status_context(version, get_signed_in_user(context.request))


@register.simple_tag(takes_context=True)
def organiser_slot(context: template.RequestContext, slot: str, entry: Entry | None = None) -> str:
    """Show what higher apps add at this place. Use it only where the reader is an organiser."""
    answers = render_organiser_slot.send(
        Tournament,
        slot=slot,
        request=context.request,
        tournament=context["tournament"],
        entry=entry,
    )
    return format_html_join("", "{}", ((html,) for _, html in answers if html))


@register.filter
def wrap_at_separators(name: str) -> str:
    """Let a name wrap after an underscore, a dot or a colon, as it already can after a hyphen."""
    return format_html_join(mark_safe("<wbr>"), "{}", zip(re.split(r"(?<=[_.:])", name)))


@register.filter
def exact_percent(share: float) -> str:
    """Write 0.4 as 40%, and 0.375 as 37.5%."""
    return f"{100 * share:g}%"


@register.filter
def match_points(value: float) -> str:
    """Write 2.5 as 2½."""
    whole = int(value)
    return str(whole) if value == whole else f"{whole or ''}½"


@register.filter
def match_record(standing: EntrantStanding) -> str:
    """Give the matches won, drawn and lost. With three or four sides, count each place."""
    return "–".join(map(str, standing.places or (standing.won, standing.drawn, standing.lost)))


@register.filter
def match_record_label(standing: EntrantStanding) -> str:
    places = (str(ordinal(place)) for place in range(1, len(standing.places) + 1))
    return ", ".join(places) or "Won, drawn, lost"


@register.filter
def pairing_with_title(pairing: Pairing) -> str:
    return _render_pairing_with_title(pairing)


@lru_cache(maxsize=4096)
def _render_pairing_with_title(pairing: Pairing) -> str:
    # Cached because each poll of an entry's page shows all its matches, and few have changed.
    context = {"pairing": pairing, "show_title": True}
    return render_to_string("tournaments/includes/pairing.html", context)
