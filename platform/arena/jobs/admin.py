from django.contrib import admin

from arena.common.admin import ReadOnlyAdmin
from arena.jobs.models import Job, Worker


@admin.register(Job)
class JobAdmin(ReadOnlyAdmin[Job]):
    list_display = ["id", "kind", "subject", "state", "priority", "account", "attempt", "failures"]
    list_filter = ["kind", "state", "priority"]


@admin.register(Worker)
class WorkerAdmin(ReadOnlyAdmin[Worker]):
    list_display = ["name", "token", "sandbox", "slots", "seen_at"]
