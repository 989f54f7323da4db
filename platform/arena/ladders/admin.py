"""Read-only admin pages. Operators make changes on a ladder's own page, which logs them."""

from django.contrib import admin

from arena.common.admin import ReadOnlyAdmin
from arena.ladders.models import AuditLogEntry, Entry, Ladder


@admin.register(Ladder)
class LadderAdmin(ReadOnlyAdmin[Ladder]):
    list_display = ["name", "slug", "games", "fitted_at", "fit_seconds", "closed_at"]


@admin.register(Entry)
class EntryAdmin(ReadOnlyAdmin[Entry]):
    list_display = ["bot", "ladder", "state", "check_state", "rank"]
    list_filter = ["ladder", "state"]
    search_fields = ["bot__name"]


@admin.register(AuditLogEntry)
class AuditLogEntryAdmin(ReadOnlyAdmin[AuditLogEntry]):
    list_display = ["at", "ladder", "operator", "what", "reason"]
