"""The upload page, for a new bot or a new version, and the download of starter bots."""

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
from arena.bots.forms import NewBotForm, NewVersionForm
from arena.bots.languages import list_languages
from arena.bots.limits import get_max_upload_mb
from arena.bots.models import Bot
from arena.bots.ownership import get_owners
from arena.common.exceptions import show_errors_on
from arena.common.request_info import get_site_url
from arena.common.stale_forms import require_fresh
from arena.jobs import workers
from matches.packages import STARTERS, starter_zip

PUBLISHED_MEANWHILE_MESSAGE = (
    "This bot's source code was published after you opened the page, so anyone could download "
    "this version. Upload it again if you still want to."
)


def upload_new_bot(request: HttpRequest) -> HttpResponse:
    if not request.user.is_authenticated:
        # A visitor who opens this page while signed out probably has no account yet.
        url_name = "account_signup" if settings.SPAR_SIGN_UP == "open" else "account_login"
        return redirect_to_login(request.path, url_name)
    form = NewBotForm(request.POST, request.FILES) if request.method == "POST" else NewBotForm()
    if form.is_valid():
        with show_errors_on(form), form.asking_for_entry():
            user, data = get_signed_in_user(request), form.cleaned_data
            name = data["add_to"] or data["name"]
            bot = uploads.get_bot_for_upload(user, name, data["file"].name, data["rule_set"])
            if bot.pk and not name and data["ask_first"]:
                return _ask_about_existing_bot(request, bot)
            return _save_upload(request, form, bot)
    return _render_form(request, form)


@login_required
def upload_new_version(request: HttpRequest, name: str) -> HttpResponse:
    bot = get_owned_bot(request, name)
    form = (
        NewVersionForm(request.POST, request.FILES)
        if request.method == "POST"
        else NewVersionForm()
    )
    if form.is_valid():
        with show_errors_on(form), form.asking_for_entry():
            if bot.published:
                require_fresh(request, bot.published, message=PUBLISHED_MEANWHILE_MESSAGE)
            return _save_upload(request, form, bot)
    return _render_form(request, form, bot=bot)


def _ask_about_existing_bot(request: HttpRequest, bot: Bot) -> HttpResponse:
    """Show the form again, to ask whether the file is a new bot or a version of this one."""
    data = request.POST.copy()
    data["name"] = uploads.suggest_free_name(bot.name)
    other_owners = [owner for owner in get_owners(bot) if owner != request.user]
    form = NewBotForm(data, request.FILES)
    return _render_form(request, form, existing=bot, other_owners=other_owners)


def _render_form(request: HttpRequest, form: NewVersionForm, **context: object) -> HttpResponse:
    context |= {
        "form": form,
        "languages": list_languages(),
        "blocked_reason": workers.get_upload_blocked_reason(),
        "site_url": get_site_url(request),
        "allowed_packages": settings.SPAR_PYTHON_PACKAGE_SETTINGS.allowed,
        "max_mb": get_max_upload_mb(),
    }
    return render(request, "bots/upload.html", context)


def _save_upload(request: HttpRequest, form: NewVersionForm, bot: Bot) -> HttpResponse:
    user, data = get_signed_in_user(request), form.cleaned_data
    version, created = uploads.upload_version(
        bot, data["file"], user, data["notes"], entry=data["entry"]
    )
    if not created:
        text = f"This upload is the same as version {version.number}, so no version was added."
        if data["notes"] not in ("", version.notes):
            text += f" That version keeps its notes. To add yours, copy them: “{data['notes']}”"
        messages.info(request, text)
    return redirect_after_upload(request, reverse("bots:version", args=[bot.name, version.number]))


def redirect_after_upload(request: HttpRequest, url: str) -> HttpResponse:
    return HttpResponseClientRedirect(url) if "HX-Request" in request.headers else redirect(url)


@require_safe
def download_starter(request: HttpRequest, language: str) -> FileResponse:
    if language not in STARTERS:
        raise Http404
    packed = io.BytesIO(starter_zip(language))
    return FileResponse(packed, as_attachment=True, filename=f"mybot-{language}.zip")
