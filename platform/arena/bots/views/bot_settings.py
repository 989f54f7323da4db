"""The page for a bot's settings and owners, and its buttons."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from arena.accounts.access import get_signed_in_user
from arena.accounts.models import User
from arena.bots import ownership
from arena.bots.access import get_bot_or_404, get_owned_bot
from arena.bots.forms import InvitationForm, SettingsForm
from arena.bots.models import Bot
from arena.common.exceptions import show_errors_on
from arena.common.stale_forms import require_fresh


@login_required
def edit_settings(request: HttpRequest, name: str) -> HttpResponse:
    bot = get_owned_bot(request, name)
    if request.method != "POST":
        return _render_settings(request, bot)
    form = SettingsForm(request.POST, initial=_get_settings(bot))
    if not form.is_valid():
        return _render_settings(request, bot, form=form)
    # A field that was left alone is not written, in case another owner is saving at this moment.
    changes = {field: form.cleaned_data[field] for field in form.changed_data}
    ownership.update_bot(bot, get_signed_in_user(request), **changes)
    messages.success(request, "The settings have been saved.")
    return redirect(bot)


def _get_settings(bot: Bot) -> dict[str, Any]:
    return model_to_dict(bot, list(SettingsForm.base_fields))


def _render_settings(
    request: HttpRequest, bot: Bot, **forms: SettingsForm | InvitationForm
) -> HttpResponse:
    owners = ownership.get_owners(bot)
    context = {
        "bot": bot,
        "owners": owners,
        "removable_owners": owners[owners.index(get_signed_in_user(request)) :]
        if len(owners) > 1
        else [],
        "form": SettingsForm(initial=_get_settings(bot)),
        "invitation_form": InvitationForm(),
    }
    return render(request, "bots/settings.html", context | forms)


@login_required
@require_POST
def set_retired(request: HttpRequest, name: str, retired: bool) -> HttpResponse:
    bot = get_owned_bot(request, name)
    ownership.update_bot(bot, get_signed_in_user(request), retired=retired)
    messages.success(request, f"{bot} is {'now retired' if retired else 'active again'}.")
    return redirect(bot)


@login_required
@require_POST
def invite_owner(request: HttpRequest, name: str) -> HttpResponse:
    bot = get_owned_bot(request, name)
    form = InvitationForm(request.POST)
    if form.is_valid():
        with show_errors_on(form):
            ownership.invite_owner(bot, form.cleaned_data["username"], get_signed_in_user(request))
            messages.success(
                request, "The invitation has been sent. They will find it in their notices."
            )
            return redirect("bots:settings", name)
    return _render_settings(request, bot, invitation_form=form)


@login_required
@require_POST
def accept_invitation(request: HttpRequest, name: str) -> HttpResponse:
    bot = get_bot_or_404(name)
    ownership.accept_invitation(bot, get_signed_in_user(request))
    messages.success(request, f"You are now an owner of {bot}.")
    return redirect(bot)


@login_required
@require_POST
def remove_owner(request: HttpRequest, name: str, username: str) -> HttpResponse:
    user = get_signed_in_user(request)
    bot = get_bot_or_404(name)
    if bot.owners.filter(username=username).exists():
        message = (
            f"{username} has accepted the invitation and is now an owner, so nothing was done."
        )
        require_fresh(request, "owner", message=message)
    ownership.remove_owner(bot, username, user)
    has_left = user in User.objects.named(username)
    return redirect("bots:mine") if has_left else redirect("bots:settings", name)
