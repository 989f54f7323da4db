"""A read-only admin page. Superusers use a tournament's own pages, which log each change."""

from django.contrib import admin

from arena.common.admin import ReadOnlyAdmin
from arena.tournaments.models import Tournament


@admin.register(Tournament)
class TournamentAdmin(ReadOnlyAdmin[Tournament]):
    list_display = ["name", "state", "kind", "size", "creator", "created_at"]
    list_filter = ["state", "kind"]
    search_fields = ["name", "creator__username_key"]
    exclude = ["snapshot", "secret_seed"]
