from typing import Any

import allauth.account.forms
from django import forms
from django.conf import settings

from arena.accounts.adapter import USERNAME_RULE
from arena.accounts.models import Token
from arena.common.stale_forms import StaleFormMixin

PASSWORD_RULE = "Use at least 8 characters. Do not use only digits, or a common password."
EMAIL_HELP = "Your e-mail address is used only to reset your password. It is not public."


def _set_labels(form: forms.Form, **fields: tuple[str, str]) -> None:
    """Give allauth's fields the site's labels and help texts."""
    for name, (label, help_text) in fields.items():
        form.fields[name].label, form.fields[name].help_text = label, help_text
        form.fields[name].widget.attrs.pop("placeholder", None)


class SignInForm(allauth.account.forms.LoginForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _set_labels(self, login=("Username", ""), password=("Password", ""))
        self.fields["login"].widget.attrs.update(autofocus=True, autocapitalize="none")


class SignUpForm(allauth.account.forms.SignupForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _set_labels(
            self,
            username=("Username", f"It is shown next to your bots. {USERNAME_RULE}"),
            email=("E-mail address (optional)", EMAIL_HELP),
            password1=("Password", PASSWORD_RULE),
            password2=("Repeat the password", ""),
        )
        self.fields["username"].widget.attrs.update(autofocus=True, autocapitalize="none")
        if not settings.SPAR_EMAIL_URL:
            del self.fields["email"]


class ChangePasswordForm(allauth.account.forms.ChangePasswordForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _set_labels(
            self,
            oldpassword=("Current password", ""),
            password1=("New password", PASSWORD_RULE),
            password2=("Repeat the new password", ""),
        )

    def clean_oldpassword(self) -> str:
        """Skip allauth's check. The view checks the password, under the rate limit."""
        return str(self.cleaned_data["oldpassword"])


class NewPasswordForm(allauth.account.forms.ResetPasswordKeyForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _set_labels(
            self,
            password1=("New password", PASSWORD_RULE),
            password2=("Repeat the new password", ""),
        )


class ResetByEmailForm(allauth.account.forms.ResetPasswordForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _set_labels(self, email=("E-mail address", ""))


class RecoveryForm(forms.Form):
    code = forms.CharField(
        label="Recovery code",
        max_length=100,
        widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "none"}),
    )


class PasswordForm(forms.Form):
    password = forms.CharField(
        label="Your password",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )


class NewRecoveryCodeForm(StaleFormMixin, PasswordForm):
    stale_message = (
        "Your recovery code has changed since you opened this page, so no new one was created. "
        "To replace the current code, enter your password again."
    )


class EmailForm(StaleFormMixin, PasswordForm):
    field_order = ["email"]
    email = forms.EmailField(
        label="E-mail address",
        max_length=254,
        required=False,
        help_text=f"{EMAIL_HELP} You may leave it empty.",
    )


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, help_text=Token._meta.get_field("name").help_text)
