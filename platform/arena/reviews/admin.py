from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from arena.common.admin import ReadOnlyAdmin
from arena.reviews.models import GameReview

FIELDS = ("id", "game", "table", "rounds_done", "round_count", "seconds", "updated_at")


@admin.register(GameReview)
class GameReviewAdmin(ReadOnlyAdmin[GameReview]):
    """Shows no cards or verdicts, since an operator may not see every table."""

    list_display = FIELDS
    fields = FIELDS
    list_select_related = ["game", "table"]
    actions = ["discard"]

    def has_discard_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser

    @admin.action(description="Delete the selected reviews", permissions=["discard"])
    def discard(self, request: HttpRequest, reviews: QuerySet[GameReview]) -> None:
        count = reviews.delete()[1].get(GameReview._meta.label, 0)
        self.message_user(request, f"Reviews deleted: {count}. They can be asked for again.")
