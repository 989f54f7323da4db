from typing import Any

from allauth.account import forms as allauth
from django import forms
from django.conf import settings

from arena.accounts.adapter import USERNAME_RULE
from arena.accounts.models import Token

PASSWORD_RULE = "At least 8 characters, not only digits, and not a common password."
EMAIL_USE = "Used only to reset your password, and shown to nobody."


def _word(form: forms.Form, **fields: tuple[str, str]) -> None:
    """Give allauth's fields the site's labels and help."""
    for name, (label, help_text) in fields.items():
        form.fields[name].label, form.fields[name].help_text = label, help_text
        form.fields[name].widget.attrs.pop("placeholder", None)


class SignInForm(allauth.LoginForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _word(self, login=("Name", ""), password=("Password", ""))
        self.fields["login"].widget.attrs.update(autofocus=True, autocapitalize="none")


class SignUpForm(allauth.SignupForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _word(
            self,
            username=("Name", f"Shown beside your bots. {USERNAME_RULE}"),
            email=("E-mail (optional)", EMAIL_USE),
            password1=("Password", PASSWORD_RULE),
            password2=("Password again", ""),
        )
        self.fields["username"].widget.attrs.update(autofocus=True, autocapitalize="none")
        if not settings.SPAR_EMAIL_URL:
            del self.fields["email"]


class ChangePasswordForm(allauth.ChangePasswordForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _word(
            self,
            oldpassword=("Current password", ""),
            password1=("New password", PASSWORD_RULE),
            password2=("New password again", ""),
        )

    def clean_oldpassword(self) -> str:
        """The view checks it, within the limit on wrong passwords."""
        return str(self.cleaned_data["oldpassword"])


class NewPasswordForm(allauth.ResetPasswordKeyForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _word(self, password1=("New password", PASSWORD_RULE), password2=("New password again", ""))


class ResetByMailForm(allauth.ResetPasswordForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _word(self, email=("E-mail", ""))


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


class EmailForm(PasswordForm):
    field_order = ["email"]
    email = forms.EmailField(
        label="E-mail", max_length=254, required=False, help_text=f"{EMAIL_USE} May be empty."
    )


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, help_text=Token._meta.get_field("name").help_text)
