"""For looking. Changes go through a ladder's own pages, which put them on the record."""

from django.contrib import admin
from django.http import HttpRequest

from arena.ladders.models import Act, Entry, Ladder


class ReadOnly(admin.ModelAdmin[Ladder | Entry | Act]):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


@admin.register(Ladder)
class LadderAdmin(ReadOnly):
    list_display = ["name", "slug", "games", "fitted_at", "fit_seconds", "closed_at"]


@admin.register(Entry)
class EntryAdmin(ReadOnly):
    list_display = ["bot", "ladder", "state", "trial_state", "rank"]
    list_filter = ["ladder", "state"]
    search_fields = ["bot__name"]


@admin.register(Act)
class ActAdmin(ReadOnly):
    list_display = ["at", "ladder", "operator", "what", "reason"]
