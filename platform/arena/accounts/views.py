from django.contrib import auth, messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from arena.accounts import forms, invitations, passwords, tokens
from arena.accounts.access import get_signed_in_user
from arena.accounts.deletion import delete_account
from arena.common.exceptions import UserError, show_errors_on
from arena.common.pagination import paginate
from arena.common.repeated_forms import mark_done
from arena.common.request_info import get_site_url


@login_required
@require_safe
def account(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/account.html")


@login_required
def change_email(request: HttpRequest) -> HttpResponse:
    user = get_signed_in_user(request)
    form = forms.EmailForm(request.POST or None, initial={"email": user.email})
    if form.is_valid():
        with show_errors_on(form):
            passwords.confirm(request, user, form.cleaned_data["password"])
            passwords.set_email(user, form.cleaned_data["email"])
            messages.success(request, "Your e-mail address was saved.")
            return redirect("accounts:account")
    return render(request, "accounts/email.html", {"form": form})


@login_required
@never_cache
def create_recovery_code(request: HttpRequest) -> HttpResponse:
    user, code = get_signed_in_user(request), None
    form = forms.NewRecoveryCodeForm(request.POST or None, shown=user.recovery_digest)
    if form.is_valid():
        with show_errors_on(form):
            passwords.confirm(request, user, form.cleaned_data["password"])
            code = passwords.make_recovery_code(user)
            mark_done(request)
    return render(request, "accounts/recovery_code.html", {"form": form, "code": code})


def use_recovery_code(request: HttpRequest) -> HttpResponse:
    form = forms.RecoveryForm(request.POST or None)
    if form.is_valid():
        with show_errors_on(form):
            return redirect(passwords.get_reset_path_for_code(request, form.cleaned_data["code"]))
    context = {"recovery_form": form, "form": forms.ResetByEmailForm()}
    return render(request, "account/password_reset.html", context)


@login_required
def delete_own_account(request: HttpRequest) -> HttpResponse:
    user = get_signed_in_user(request)
    form = forms.PasswordForm(request.POST or None)
    if form.is_valid():
        with show_errors_on(form):
            passwords.confirm(request, user, form.cleaned_data["password"])
            delete_account(user)
            auth.logout(request)
            messages.success(request, "Your account was deleted. Thank you for playing.")
            return redirect("/")
    return render(request, "accounts/delete.html", {"form": form})


@login_required
@never_cache
def token_list(request: HttpRequest) -> HttpResponse:
    user, secret = get_signed_in_user(request), None
    form = forms.TokenForm(request.POST or None)
    if form.is_valid():
        with show_errors_on(form):
            _, secret = tokens.issue(user, form.cleaned_data["name"])
            mark_done(request)
            form = forms.TokenForm()
    context = {
        "form": form,
        "secret": secret,
        "tokens": user.tokens.all(),
        "site_url": get_site_url(request),
    }
    return render(request, "accounts/tokens.html", context)


@login_required
@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    token = get_signed_in_user(request).tokens.filter(pk=pk).first()
    if token is None:
        raise UserError("You have no such token. It may already have been revoked.", status=404)
    token.delete()
    messages.success(request, f"The token “{token.name}” was revoked.")
    return redirect("accounts:tokens")


@login_required
@require_safe
def notice_list(request: HttpRequest) -> HttpResponse:
    own_notices = get_signed_in_user(request).notices
    page = paginate(request, own_notices.all())
    own_notices.filter(pk__in=[notice.pk for notice in page if not notice.read]).update(read=True)
    return render(request, "accounts/notices.html", {"page": page})


@require_safe
def open_invitation(request: HttpRequest, secret: str) -> HttpResponse:
    invitations.store_in_session(request, secret)
    return redirect("account_signup")
