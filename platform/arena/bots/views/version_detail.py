"""A version's page: its build and check as they happen, and what can be done with it."""

from http import HTTPStatus

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from arena.accounts.access import get_signed_in_user
from arena.bots import checks, uploads
from arena.bots.access import get_bot_or_404, get_owned_bot, get_version_or_404, serve_source
from arena.bots.forms import NotesForm
from arena.bots.models import Version
from arena.bots.queue_status import PENDING_STATES, get_queue_status, get_version_queue_status


def get_progress_context(version: Version) -> dict[str, object]:
    wait = get_version_queue_status(version)
    return {
        "bot": version.bot,
        "version": version,
        "is_pending": version.state in PENDING_STATES,
        "queue_status": wait,
        "check": version.checks.filter(is_initial=True).first(),
        "seen": f"{version.state} {wait.position} {len(wait.blocked_reason)}",
    }


@require_safe
def version_page(request: HttpRequest, name: str, number: int) -> HttpResponse:
    return _page(request, get_version_or_404(get_bot_or_404(name), number))


def _page(request: HttpRequest, version: Version, form: NotesForm | None = None) -> HttpResponse:
    context: dict[str, object] = {"bot": version.bot, "version": version}
    if version.bot.is_owned_by(request.user):
        others = version.checks.filter(is_initial=False).order_by("pk")
        context |= get_progress_context(version) | {
            "is_owner": True,
            "form": form or NotesForm(initial={"notes": version.notes}),
            "other_checks": [
                (
                    it,
                    get_queue_status(checks.get_jobs(it)) if it.state == it.State.WAITING else None,
                )
                for it in others
            ],
        }
    return render(request, "bots/version.html", context)


@login_required
@require_safe
def progress(request: HttpRequest, name: str, number: int) -> HttpResponse:
    version = get_version_or_404(get_owned_bot(request, name), number)
    context = get_progress_context(version)
    # Nothing is swapped in while nothing changes, or a screen reader would repeat itself.
    if request.GET.get("seen") == context["seen"]:
        return HttpResponse(status=HTTPStatus.NO_CONTENT)
    if "reload" in request.GET and not context["is_pending"]:
        return HttpResponseClientRefresh()
    return render(request, "bots/progress.html", context | {"reload": "reload" in request.GET})


@login_required
@require_POST
def notes(request: HttpRequest, name: str, number: int) -> HttpResponse:
    version = get_version_or_404(get_owned_bot(request, name), number)
    form = NotesForm(request.POST)
    if not form.is_valid():
        return _page(request, version, form)
    version.notes = form.cleaned_data["notes"]
    version.save(update_fields=["notes"])
    messages.success(request, "The notes are saved.")
    return redirect("bots:version", name, number)


@login_required
@require_POST
def play(request: HttpRequest, name: str, number: int) -> HttpResponse:
    uploads.request_live_version(
        get_version_or_404(get_owned_bot(request, name), number), get_signed_in_user(request)
    )
    return redirect("bots:version", name, number)


@login_required
@require_POST
def check_again(request: HttpRequest, name: str, number: int, pk: int) -> HttpResponse:
    version = get_version_or_404(get_owned_bot(request, name), number)
    uploads.request_check_retry(
        get_object_or_404(version.checks, pk=pk), get_signed_in_user(request)
    )
    return redirect("bots:version", name, number)


@require_safe
def source(request: HttpRequest, name: str, number: int) -> FileResponse:
    return serve_source(request, name, number)
