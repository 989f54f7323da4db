"""A bot's settings and its owners."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from arena.accounts.access import get_signed_in_user
from arena.bots import ownership
from arena.bots.access import get_bot_or_404, get_owned_bot
from arena.bots.forms import InvitationForm, SettingsForm
from arena.bots.models import Bot
from arena.common.exceptions import show_errors_on


@login_required
def settings(request: HttpRequest, name: str) -> HttpResponse:
    bot = get_owned_bot(request, name)
    if request.method != "POST":
        return _page(request, bot)
    form = SettingsForm(request.POST)
    if not form.is_valid():
        return _page(request, bot, form=form)
    ownership.update_bot(bot, get_signed_in_user(request), **form.cleaned_data)
    messages.success(request, "The settings are saved.")
    return redirect(bot)


def _page(request: HttpRequest, bot: Bot, **forms: SettingsForm | InvitationForm) -> HttpResponse:
    owners = ownership.get_owners(bot)
    context = {
        "bot": bot,
        "owners": owners,
        "removable": owners[owners.index(get_signed_in_user(request)) :] if len(owners) > 1 else [],
        "form": SettingsForm(initial=model_to_dict(bot, list(SettingsForm.base_fields))),
        "invitation": InvitationForm(),
    }
    return render(request, "bots/settings.html", context | forms)


@login_required
@require_POST
def retire(request: HttpRequest, name: str, retired: bool) -> HttpResponse:
    bot = get_owned_bot(request, name)
    ownership.update_bot(bot, get_signed_in_user(request), retired=retired)
    messages.success(request, f"{bot} is {'retired' if retired else 'back in play'}.")
    return redirect(bot)


@login_required
@require_POST
def invite(request: HttpRequest, name: str) -> HttpResponse:
    bot = get_owned_bot(request, name)
    form = InvitationForm(request.POST)
    if form.is_valid():
        with show_errors_on(form):
            ownership.invite_owner(bot, form.cleaned_data["username"], get_signed_in_user(request))
            messages.success(request, "The invitation is waiting in their notices.")
            return redirect("bots:settings", name)
    return _page(request, bot, invitation=form)


@login_required
@require_POST
def accept(request: HttpRequest, name: str) -> HttpResponse:
    bot = get_bot_or_404(name)
    ownership.accept_invitation(bot, get_signed_in_user(request))
    messages.success(request, f"You are now an owner of {bot}.")
    return redirect(bot)


@login_required
@require_POST
def remove_owner(request: HttpRequest, name: str, username: str) -> HttpResponse:
    user = get_signed_in_user(request)
    ownership.remove_owner(get_bot_or_404(name), username, user)
    return redirect("bots:mine") if username == user.username else redirect("bots:settings", name)
