"""The admin's forms for users, with the checks that Django's own lack."""

from typing import Any

from django.contrib.auth.forms import AdminPasswordChangeForm, AdminUserCreationForm, UserChangeForm
from django.core.exceptions import ValidationError

from arena.accounts.administrators import are_last_administrators
from arena.accounts.models import User

LAST_ADMINISTRATOR = (
    "This is the arena's only administrator, so this must stay on. "
    "First give another user staff status and superuser status."
)


class AddUserForm(AdminUserCreationForm[User]):
    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        User.objects.require_free_name(name)
        return name


class ChangeUserForm(UserChangeForm[User]):
    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        if name != self.instance.username:
            User.objects.require_free_name(name, self.instance)
        return name

    def clean(self) -> dict[str, Any] | None:
        for field in ["is_active", "is_staff", "is_superuser"]:
            is_turned_off = field in self.changed_data and not self.cleaned_data[field]
            if is_turned_off and are_last_administrators([self.instance]):
                self.add_error(field, LAST_ADMINISTRATOR)
        return super().clean()


class SetPasswordForm(AdminPasswordChangeForm):  # type: ignore[type-arg]
    def clean_usable_password(self) -> str:
        choice: str = self.cleaned_data["usable_password"]
        if choice == "false" and are_last_administrators([self.user]):
            raise ValidationError(LAST_ADMINISTRATOR)
        return choice
