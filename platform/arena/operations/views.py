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
from arena.common.request_info import get_site_url
from arena.jobs import queue, workers
from arena.jobs.models import Job, WorkerToken
from arena.operations.status import particulars, status

View = Callable[..., HttpResponse]


class TokenForm(forms.Form):
    name = forms.CharField(
        max_length=100, label="Name of a new token", help_text="Such as the machine's name."
    )


def operators_act(view: View) -> View:
    @require_POST
    @login_required
    @wraps(view)
    def guarded(request: HttpRequest, **route: object) -> HttpResponse:
        if not request.user.is_staff:
            raise PermissionDenied("Only the arena's operators can do this.")
        return view(request, **route)

    return guarded


@require_safe
@never_cache
def health(request: HttpRequest) -> HttpResponse:
    """For a proxy or a container's health check: the site is up, and reaches its database."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return JsonResponse({"status": "The database does not answer."}, status=503)
    return JsonResponse({"status": "ok"})


@require_safe
def status_page(request: HttpRequest) -> HttpResponse:
    return _page(request, form=TokenForm())


@operators_act
def retry(request: HttpRequest, job: int | None = None) -> HttpResponse:
    retried = queue.retry(Job.objects.all() if job is None else Job.objects.filter(pk=job))
    messages.success(request, f"Jobs put back in the queue: {retried}.")
    return redirect("operations:status")


@operators_act
@never_cache
def issue_token(request: HttpRequest) -> HttpResponse:
    form = TokenForm(request.POST)
    if form.is_valid():
        with show_errors_on(form):
            secret = workers.issue_new_token(form.cleaned_data["name"])
            return _page(request, form=TokenForm(), secret=secret, address=get_site_url(request))
    return _page(request, form=form)


@operators_act
def revoke_token(request: HttpRequest, token: int) -> HttpResponse:
    name = get_object_or_404(WorkerToken, pk=token).name
    workers.revoke_token(name)
    messages.success(request, f"The token {name} is revoked.")
    return redirect("operations:status")


def _page(request: HttpRequest, **context: object) -> HttpResponse:
    context["status"] = status()
    if request.user.is_staff:
        context |= particulars()
    return render(request, "operations/status.html", context)
