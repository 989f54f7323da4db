"""Signing up, in and out, and passwords: allauth's views, under the names that allauth expects."""

from typing import Any

from allauth.account import views as allauth
from django.conf import settings
from django.db import IntegrityError
from django.http import HttpResponse
from django.urls import path, re_path, reverse

from arena.accounts import forms, invitations, passwords, rate_limits
from arena.accounts.access import get_signed_in_user
from arena.accounts.notices import send_notice
from arena.common.exceptions import UserError, show_errors_on


class SignUp(allauth.SignupView):
    form_class = forms.SignUpForm

    def form_valid(self, form: forms.SignUpForm) -> HttpResponse:
        with show_errors_on(form):
            rate_limits.limit_sign_up(self.request)
            invitations.take_place(self.request)
            try:
                response = super().form_valid(form)
            except IntegrityError:
                raise UserError("That name was taken just now.", "username") from None
            if not form.cleaned_data.get("email"):
                send_notice(
                    [get_signed_in_user(self.request)],
                    "Welcome. Make a recovery code, in case you forget your password.",
                    reverse("accounts:recovery_code"),
                )
            return response
        return self.form_invalid(form)


class ChangePassword(allauth.PasswordChangeView):
    form_class = forms.ChangePasswordForm

    def form_valid(self, form: forms.ChangePasswordForm) -> HttpResponse:
        with show_errors_on(form):
            old = form.cleaned_data["oldpassword"]
            passwords.confirm(self.request, get_signed_in_user(self.request), old, "oldpassword")
            return super().form_valid(form)
        return self.form_invalid(form)


class ResetPassword(allauth.PasswordResetView):
    form_class = forms.ResetByMailForm

    def form_valid(self, form: forms.ResetByMailForm) -> HttpResponse:
        with show_errors_on(form):
            if not settings.SPAR_EMAIL_URL:
                raise UserError("This arena sends no mail.")
            rate_limits.limit_reset_email(self.request, form.cleaned_data["email"])
            return super().form_valid(form)
        return self.form_invalid(form)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(recovery=forms.RecoveryForm(), **kwargs)


class ChooseNewPassword(allauth.PasswordResetFromKeyView):
    form_class = forms.NewPasswordForm

    def form_valid(self, form: forms.NewPasswordForm) -> HttpResponse:
        # A reset may be the answer to a theft, so whatever else opens the account goes too.
        form.user.tokens.all().delete()
        form.user.recovery_digest = ""
        send_notice(
            [form.user],
            "Your password was reset, which also revoked your API tokens and recovery code.",
            reverse("accounts:account"),
        )
        return super().form_valid(form)


urlpatterns = [
    path("sign-up/", SignUp.as_view(), name="account_signup"),
    path("sign-in/", allauth.LoginView.as_view(form_class=forms.SignInForm), name="account_login"),
    path("sign-out/", allauth.LogoutView.as_view(), name="account_logout"),
    path("password/", ChangePassword.as_view(), name="account_change_password"),
    path("password/reset/", ResetPassword.as_view(), name="account_reset_password"),
    path("password/reset/sent/", allauth.password_reset_done, name="account_reset_password_done"),
    re_path(
        r"^password/reset/(?P<uidb36>[0-9A-Za-z]+)-(?P<key>[\w-]+)/$",
        ChooseNewPassword.as_view(success_url="/account/"),
        name="account_reset_password_from_key",
    ),
]
