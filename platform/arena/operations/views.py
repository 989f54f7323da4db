from collections.abc import Callable
from functools import wraps

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from arena.common.exceptions import show_errors_on
from arena.common.repeated_forms import mark_done
from arena.common.request_info import get_site_url
from arena.jobs import queue, workers
from arena.jobs.models import Job, WorkerToken
from arena.operations.status import get_operator_details, get_status
from matches.wording import pluralise

View = Callable[..., HttpResponse]


class WorkerTokenForm(forms.Form):
    name = forms.CharField(
        max_length=100,
        label="Name of a new token",
        help_text="For example, the name of the machine.",
    )


def operator_action(view: View) -> View:
    """Allow only POST requests from staff."""

    @require_POST
    @login_required
    @wraps(view)
    def wrapper(request: HttpRequest, **route: object) -> HttpResponse:
        if not request.user.is_staff:
            raise PermissionDenied("Only the arena's operators can do this.")
        return view(request, **route)

    return wrapper


@require_safe
@never_cache
def health(request: HttpRequest) -> HttpResponse:
    """Answer a proxy's or container's health check: 200 if the site can reach its database."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return JsonResponse({"status": "The database is not responding."}, status=503)
    return JsonResponse({"status": "ok"})


@require_safe
def status_page(request: HttpRequest) -> HttpResponse:
    return _render_status(request, form=WorkerTokenForm())


@operator_action
def retry_jobs(request: HttpRequest, job: int | None = None) -> HttpResponse:
    retried = queue.retry(Job.objects.all() if job is None else Job.objects.filter(pk=job))
    messages.success(request, f"You put {pluralise(retried, 'job')} back in the queue.")
    return redirect("operations:status")


@operator_action
@never_cache
def issue_token(request: HttpRequest) -> HttpResponse:
    form = WorkerTokenForm(request.POST)
    if form.is_valid():
        with show_errors_on(form):
            secret = workers.issue_new_token(form.cleaned_data["name"])
            mark_done(request)
            return _render_status(
                request, form=WorkerTokenForm(), secret=secret, site_url=get_site_url(request)
            )
    return _render_status(request, form=form)


@operator_action
def revoke_token(request: HttpRequest, token: int) -> HttpResponse:
    name = get_object_or_404(WorkerToken, pk=token).name
    workers.revoke_token(name)
    messages.success(request, f"The token “{name}” was revoked.")
    return redirect("operations:status")


def _render_status(request: HttpRequest, **context: object) -> HttpResponse:
    context["status"] = get_status()
    if request.user.is_staff:
        context |= get_operator_details()
    return render(request, "operations/status.html", context)
