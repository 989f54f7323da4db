from django.contrib import admin

from arena.challenges.models import Challenge
from arena.common.admin import ReadOnlyAdmin


@admin.register(Challenge)
class ChallengeAdmin(ReadOnlyAdmin[Challenge]):
    list_display = ["id", "challenger", "new", "old", "created_at", "ended_at"]
