from django.contrib import admin

from arena.common.admin import ReadOnlyAdmin
from arena.games.models import Match


@admin.register(Match)
class MatchAdmin(ReadOnlyAdmin[Match]):
    list_display = ["id", "kind", "venue", "label", "state", "boards_done", "boards", "created_at"]
    list_filter = ["kind", "state"]
    list_select_related = ["venue"]
    # An operator may have a bot in the match, and the seed would reveal the deals.
    exclude = ["seed"]
    readonly_fields = ["public_seed"]
