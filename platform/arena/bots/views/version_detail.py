"""The progress of a version's build and check, and the buttons on the version's page."""

from http import HTTPStatus

from django.contrib.auth.decorators import login_required
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from arena.accounts.access import get_signed_in_user
from arena.bots import uploads
from arena.bots.access import get_owned_bot, get_version_or_404, serve_source
from arena.bots.limits import may_need_higher_limits
from arena.bots.models import Version
from arena.bots.queue_status import get_version_queue_status
from arena.common.stale_forms import require_fresh

LIVE_CHANGED_MESSAGE = (
    "Another version went live after you opened the page, so nothing was done. "
    "Look at the bot's versions, and choose again."
)


def get_progress_context(version: Version) -> dict[str, object]:
    """Return the context for `bots/progress.html`, which only the bot's owners may see."""
    queue_status = get_version_queue_status(version)
    check = version.checks.filter(is_initial=True).first()
    return {
        "bot": version.bot,
        "version": version,
        "queue_status": queue_status,
        "check": check,
        "may_need_more": check is not None and may_need_higher_limits(check),
        # The browser sends this back with each poll, which tells whether anything has changed.
        "seen": f"{version.state} {queue_status.position} {len(queue_status.blocked_reason)}",
    }


@login_required
@require_safe
def version_progress(request: HttpRequest, name: str, number: int) -> HttpResponse:
    """Answer a poll. With `?reload`, the whole page is reloaded when the version has finished."""
    version = get_version_or_404(get_owned_bot(request, name), number)
    context = get_progress_context(version)
    # Send nothing if nothing has changed, or a screen reader would repeat itself.
    if request.GET.get("seen") == context["seen"]:
        return HttpResponse(status=HTTPStatus.NO_CONTENT)
    if "reload" in request.GET and not version.is_pending:
        return HttpResponseClientRefresh()
    return render(request, "bots/progress.html", context | {"reload": "reload" in request.GET})


@login_required
@require_POST
def make_live(request: HttpRequest, name: str, number: int) -> HttpResponse:
    version = get_version_or_404(get_owned_bot(request, name), number)
    # A second click finds its own version live, which is not a surprise.
    if version.pk != version.bot.live_version_id:
        require_fresh(request, version.bot.live_version_id, message=LIVE_CHANGED_MESSAGE)
    uploads.request_live_version(version, get_signed_in_user(request))
    return redirect("bots:version", name, number)


@login_required
@require_POST
def retry_check(request: HttpRequest, name: str, number: int, pk: int) -> HttpResponse:
    version = get_version_or_404(get_owned_bot(request, name), number)
    check = get_object_or_404(version.checks, pk=pk)
    uploads.request_check_retry(check, get_signed_in_user(request))
    return redirect("bots:version", name, number)


@require_safe
def download_source(request: HttpRequest, name: str, number: int) -> FileResponse:
    return serve_source(request, name, number)
