from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from arena.common.admin import ReadOnlyAdmin, StaleAdminMixin
from arena.tables.models import OptOut, Table
from arena.tables.services import seating


@admin.register(Table)
class TableAdmin(ReadOnlyAdmin[Table]):
    """Shows no seed, cards or link, since an operator may be playing too."""

    list_display = ["id", "state", "players", "position", "created_at", "updated_at"]
    fields = ["id", "state", "players", "rule_options", "scores", "worker_problem", "updated_at"]
    list_filter = ["state"]
    actions = ["abandon"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Table]:
        return super().get_queryset(request).prefetch_related("seats")

    def players(self, table: Table) -> str:
        return ", ".join(seat.name for seat in table.seats.all())

    def has_abandon_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser

    @admin.action(description="End the selected games", permissions=["abandon"])
    def abandon(self, request: HttpRequest, tables: QuerySet[Table]) -> None:
        self.message_user(request, f"Games ended: {seating.abandon(tables)}.")


@admin.register(OptOut)
class OptOutAdmin(StaleAdminMixin[OptOut]):
    raw_id_fields = ["bot"]
