"""What this app adds to the organiser's pages of the tournaments app."""

from django.template.loader import render_to_string

from arena.tournaments.models import Entry, Tournament


def render_slot(slot: str, tournament: Tournament, entry: Entry | None, **kwargs: object) -> str:
    if slot == "manage-panels":
        roster = tournament.roster
        context = {
            "tournament": tournament,
            "size": roster.count(),
            "not_joined": roster.filter(user=None).count(),
        }
        return render_to_string("assignments/includes/manage_panel.html", context)
    if slot == "entry" and entry and tournament.collect_sources and not entry.bot.house:
        context = {"tournament": tournament, "entry": entry}
        return render_to_string("assignments/includes/entry_link.html", context)
    return ""
