"""Views for signing up, in and out, and for passwords, under the URL names that allauth expects."""

from http import HTTPStatus
from typing import Any

from allauth.account import views
from django.conf import settings
from django.db import IntegrityError
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.urls import path, re_path, reverse

from arena.accounts import forms, invitations, passwords, rate_limits
from arena.accounts.access import get_signed_in_user
from arena.accounts.notices import send_notice
from arena.common.exceptions import UserError, show_errors_on
from arena.common.repeated_forms import mark_done
from arena.common.unsent_forms import CARRIER_FIELD, render_unsent_form


class SignInView(views.LoginView):
    """Also serves the page of an unsent form, and then offers that form again."""

    form_class = forms.SignInForm

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        response: HttpResponseBase = super().dispatch(request, *args, **kwargs)
        if CARRIER_FIELD not in request.POST or request.user.is_anonymous:
            return response
        mark_done(request)
        return render_unsent_form(request, "You are signed in again.", HTTPStatus.OK)

    def form_invalid(self, form: forms.SignInForm) -> HttpResponse:
        if CARRIER_FIELD not in self.request.POST:
            response: HttpResponse = super().form_invalid(form)
            return response
        message = " ".join(str(error) for errors in form.errors.values() for error in errors)
        return render_unsent_form(self.request, message, HTTPStatus.OK, must_sign_in=True)


class SignUpView(views.SignupView):
    form_class = forms.SignUpForm

    def form_valid(self, form: forms.SignUpForm) -> HttpResponse:
        with show_errors_on(form):
            rate_limits.limit_sign_up(self.request)
            invitations.redeem(self.request)
            try:
                response = super().form_valid(form)
            except IntegrityError:
                raise UserError("That username is taken. Choose another.", "username") from None
            if not form.cleaned_data.get("email"):
                send_notice(
                    [get_signed_in_user(self.request)],
                    "Welcome to Spar. Create a recovery code in case you forget your password.",
                    reverse("accounts:recovery_code"),
                )
            return response
        return self.form_invalid(form)


class ChangePasswordView(views.PasswordChangeView):
    form_class = forms.ChangePasswordForm

    def form_valid(self, form: forms.ChangePasswordForm) -> HttpResponse:
        with show_errors_on(form):
            old = form.cleaned_data["oldpassword"]
            passwords.confirm(self.request, get_signed_in_user(self.request), old, "oldpassword")
            return super().form_valid(form)
        return self.form_invalid(form)


class ResetPasswordView(views.PasswordResetView):
    form_class = forms.ResetByEmailForm

    def form_valid(self, form: forms.ResetByEmailForm) -> HttpResponse:
        with show_errors_on(form):
            if not settings.SPAR_EMAIL_URL:
                raise UserError("This arena cannot send e-mail. Use a recovery code instead.")
            rate_limits.limit_reset_email(self.request, form.cleaned_data["email"])
            return super().form_valid(form)
        return self.form_invalid(form)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(recovery_form=forms.RecoveryForm(), **kwargs)


class NewPasswordView(views.PasswordResetFromKeyView):
    form_class = forms.NewPasswordForm

    def form_valid(self, form: forms.NewPasswordForm) -> HttpResponse:
        # The account may have been stolen, so revoke every other way into it.
        form.user.tokens.all().delete()
        form.user.recovery_digest = ""
        send_notice(
            [form.user],
            "Your password was reset. Your API tokens and recovery code no longer work.",
            reverse("accounts:account"),
        )
        return super().form_valid(form)


urlpatterns = [
    path("sign-up/", SignUpView.as_view(), name="account_signup"),
    path("sign-in/", SignInView.as_view(), name="account_login"),
    path("sign-out/", views.LogoutView.as_view(), name="account_logout"),
    path("password/", ChangePasswordView.as_view(), name="account_change_password"),
    path("password/reset/", ResetPasswordView.as_view(), name="account_reset_password"),
    path("password/reset/sent/", views.password_reset_done, name="account_reset_password_done"),
    re_path(
        r"^password/reset/(?P<uidb36>[0-9A-Za-z]+)-(?P<key>[\w-]+)/$",
        NewPasswordView.as_view(success_url="/account/"),
        name="account_reset_password_from_key",
    ),
]
