"""The upload form, for a new bot and for a new version, and the starters."""

import io

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe
from django_htmx.http import HttpResponseClientRedirect

from arena.accounts.access import get_signed_in_user
from arena.bots import uploads
from arena.bots.access import get_owned_bot
from arena.bots.forms import BotForm, VersionForm
from arena.bots.models import Bot
from arena.bots.queue_status import languages
from arena.common.exceptions import show_errors_on
from arena.common.request_info import get_site_url
from arena.jobs import workers
from matches.packages import MAX_PACKED, STARTERS, starter_zip
from matches.packages.limits import MIB


def new_bot(request: HttpRequest) -> HttpResponse:
    if not request.user.is_authenticated:
        # Whoever asks for this page while signed out is most likely new.
        door = "account_signup" if settings.SPAR_SIGN_UP == "open" else "account_login"
        return redirect_to_login(request.path, door)
    return _upload(request, BotForm, None)


@login_required
def new_version(request: HttpRequest, name: str) -> HttpResponse:
    return _upload(request, VersionForm, get_owned_bot(request, name))


def _upload(request: HttpRequest, kind: type[VersionForm], bot: Bot | None) -> HttpResponse:
    form = kind(request.POST, request.FILES) if request.method == "POST" else kind()
    if form.is_valid():
        with show_errors_on(form):
            return _take(request, form, bot)
    context = {
        "form": form,
        "bot": bot,
        "languages": languages(),
        "obstacle": workers.get_upload_blocked_reason(),
        "site": get_site_url(request),
        "most_bytes": MAX_PACKED,
        "most_mib": MAX_PACKED // MIB,
        "too_large": uploads.TOO_LARGE,
    }
    return render(request, "bots/upload.html", context)


def _take(request: HttpRequest, form: VersionForm, bot: Bot | None) -> HttpResponse:
    user, given = get_signed_in_user(request), form.cleaned_data
    bot = bot or uploads.get_bot_for_upload(
        user, given["name"], given["file"].name, given["rule_set"]
    )
    version, new = uploads.upload_version(bot, given["file"], user, given["notes"])
    if not new:
        messages.info(request, f"That is the same source as version {version.number}.")
    page = reverse("bots:version", args=[bot.name, version.number])
    return HttpResponseClientRedirect(page) if "HX-Request" in request.headers else redirect(page)


@require_safe
def starter(request: HttpRequest, language: str) -> FileResponse:
    if language not in STARTERS:
        raise Http404
    packed = io.BytesIO(starter_zip(language))
    return FileResponse(packed, as_attachment=True, filename=f"mybot-{language}.zip")
