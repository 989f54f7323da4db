"""For looking. Changes go through a ladder's own pages, which put them on the record."""

from django.contrib import admin

from arena.common.admin import ReadOnlyAdmin
from arena.ladders.models import Act, Entry, Ladder


@admin.register(Ladder)
class LadderAdmin(ReadOnlyAdmin[Ladder]):
    list_display = ["name", "slug", "games", "fitted_at", "fit_seconds", "closed_at"]


@admin.register(Entry)
class EntryAdmin(ReadOnlyAdmin[Entry]):
    list_display = ["bot", "ladder", "state", "check_state", "rank"]
    list_filter = ["ladder", "state"]
    search_fields = ["bot__name"]


@admin.register(Act)
class ActAdmin(ReadOnlyAdmin[Act]):
    list_display = ["at", "ladder", "operator", "what", "reason"]
