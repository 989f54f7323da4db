"""A version's page: its build and check as they happen, and what can be done with it."""

from http import HTTPStatus

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from arena.accounts.access import signed_in
from arena.bots import checks, uploads
from arena.bots.access import find_bot, find_version, own_bot, source_download
from arena.bots.forms import NotesForm
from arena.bots.models import Version
from arena.bots.progress import UNDER_WAY, wait_for, wait_of


def progress_context(version: Version) -> dict[str, object]:
    wait = wait_of(version)
    return {
        "bot": version.bot,
        "version": version,
        "under_way": version.state in UNDER_WAY,
        "wait": wait,
        "check": version.checks.filter(admits=True).first(),
        "seen": f"{version.state} {wait.position} {len(wait.obstacle)}",
    }


@require_safe
def version_page(request: HttpRequest, name: str, number: int) -> HttpResponse:
    return _page(request, find_version(find_bot(name), number))


def _page(request: HttpRequest, version: Version, form: NotesForm | None = None) -> HttpResponse:
    context: dict[str, object] = {"bot": version.bot, "version": version}
    if version.bot.is_owned_by(request.user):
        others = version.checks.filter(admits=False).order_by("pk")
        context |= progress_context(version) | {
            "owned": True,
            "form": form or NotesForm(initial={"notes": version.notes}),
            "other_checks": [
                (it, wait_for(checks.jobs_of(it)) if it.state == it.State.WAITING else None)
                for it in others
            ],
        }
    return render(request, "bots/version.html", context)


@login_required
@require_safe
def progress(request: HttpRequest, name: str, number: int) -> HttpResponse:
    version = find_version(own_bot(request, name), number)
    context = progress_context(version)
    # Nothing is swapped in while nothing changes, or a screen reader would repeat itself.
    if request.GET.get("seen") == context["seen"]:
        return HttpResponse(status=HTTPStatus.NO_CONTENT)
    if "reload" in request.GET and not context["under_way"]:
        return HttpResponseClientRefresh()
    return render(request, "bots/progress.html", context | {"reload": "reload" in request.GET})


@login_required
@require_POST
def notes(request: HttpRequest, name: str, number: int) -> HttpResponse:
    version = find_version(own_bot(request, name), number)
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
    uploads.play_with(find_version(own_bot(request, name), number), signed_in(request))
    return redirect("bots:version", name, number)


@login_required
@require_POST
def check_again(request: HttpRequest, name: str, number: int, pk: int) -> HttpResponse:
    version = find_version(own_bot(request, name), number)
    uploads.check_again(get_object_or_404(version.checks, pk=pk), signed_in(request))
    return redirect("bots:version", name, number)


@require_safe
def source(request: HttpRequest, name: str, number: int) -> FileResponse:
    return source_download(request, name, number)
