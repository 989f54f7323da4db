"""A version's page. It is in this app because it also shows ratings and tournaments."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from arena.bots import checks, environments, file_deletion
from arena.bots.access import get_bot_or_404, get_owned_bot, get_version_or_404
from arena.bots.forms import EditNotesForm
from arena.bots.models import Check, Version
from arena.bots.queue_status import QueueStatus, get_queue_status
from arena.bots.views.version_detail import get_progress_context
from arena.ladders.presentation.stats import get_version_ratings


@require_safe
def version_detail(request: HttpRequest, name: str, number: int) -> HttpResponse:
    return _render_version(request, get_version_or_404(get_bot_or_404(name), number))


def _render_version(
    request: HttpRequest, version: Version, form: EditNotesForm | None = None
) -> HttpResponse:
    entries = list(version.bot.entries.select_related("ladder").order_by("ladder"))
    ratings = get_version_ratings(entries, version)
    context: dict[str, object] = {"bot": version.bot, "version": version, "ratings": ratings}
    if version.bot.is_owned_by(request.user):
        others = version.checks.filter(is_initial=False).order_by("pk")
        context |= get_progress_context(version) | {
            "is_owner": True,
            "files_needed_reason": file_deletion.get_blocked_reason(version),
            "form": form or EditNotesForm(initial={"notes": version.notes}),
            "environment_failures": environments.get_recent_failures(version),
            "other_checks": [(check, _get_check_queue_status(check)) for check in others],
        }
    return render(request, "pages/version_detail.html", context)


def _get_check_queue_status(check: Check) -> QueueStatus | None:
    return get_queue_status(checks.get_jobs(check)) if check.state == Check.State.WAITING else None


@login_required
@require_POST
def update_notes(request: HttpRequest, name: str, number: int) -> HttpResponse:
    version = get_version_or_404(get_owned_bot(request, name), number)
    form = EditNotesForm(request.POST, initial={"notes": version.notes})
    if not form.is_valid():
        return _render_version(request, version, form)
    version.notes = form.cleaned_data["notes"]
    version.save(update_fields=["notes"])
    messages.success(request, "The notes have been saved.")
    return redirect("bots:version", name, number)
