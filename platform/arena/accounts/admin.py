from collections.abc import Sequence
from typing import Any

from allauth.account.admin import EmailAddressAdmin
from allauth.account.models import EmailAddress
from django.contrib import admin, messages
from django.contrib.auth.admin import GroupAdmin, UserAdmin
from django.contrib.auth.models import Group
from django.db import transaction
from django.db.models import QuerySet
from django.forms import ModelForm
from django.http import HttpRequest, HttpResponse

from arena.accounts import admin_forms, invitations, passwords
from arena.accounts.deletion import delete_account, delete_accounts
from arena.accounts.models import Invitation, Token, User
from arena.common.admin import StaleAdminMixin
from arena.common.request_info import get_site_url

admin.site.site_header = admin.site.site_title = "Spar administration"
# The libraries' own pages are registered again below, so that they too refuse stale edits.
admin.site.unregister([Group, EmailAddress])


@admin.register(Group)
class SparGroupAdmin(StaleAdminMixin[Group], GroupAdmin):
    pass


@admin.register(EmailAddress)
class SparEmailAddressAdmin(StaleAdminMixin[Any], EmailAddressAdmin):
    pass


@admin.register(User)
class AccountAdmin(StaleAdminMixin[User], UserAdmin[User]):
    list_display = ["username", "email", "is_active", "is_staff", "date_joined", "last_login"]
    search_fields = ["username_key", "first_name", "last_name", "email"]
    fieldsets = [*(UserAdmin.fieldsets or ()), ("Rosters", {"fields": ["can_invite"]})]
    # Otherwise each sign-in would make an open page stale.
    readonly_fields = ["last_login"]
    actions = ["make_reset_links"]
    add_form = admin_forms.AddUserForm
    form = admin_forms.ChangeUserForm
    change_password_form = admin_forms.SetPasswordForm

    def has_change_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        # A form that was opened before the deletion would bring the name and the address back.
        return not (obj and obj.is_deleted) and super().has_change_permission(request, obj)

    @transaction.atomic
    def response_action(self, *args: Any, **kwargs: Any) -> HttpResponse | None:
        # Django logs a bulk deletion before it tries it, so a refusal must undo the log too.
        return super().response_action(*args, **kwargs)

    @admin.action(description="Create a password reset link", permissions=["change"])
    def make_reset_links(self, request: HttpRequest, users: QuerySet[User]) -> None:
        for user in users.filter(is_active=True):
            link = get_site_url(request) + passwords.make_reset_path(user)
            self.message_user(
                request, f"Give {user} this link. It works once and expires in 3 days: {link}"
            )

    def save_model(
        self, request: HttpRequest, user: User, form: ModelForm[User], change: bool
    ) -> None:
        super().save_model(request, user, form, change)
        passwords.set_email(user, user.email)

    def get_deleted_objects(
        self, users: Sequence[User] | QuerySet[User], request: HttpRequest
    ) -> tuple[list[str], dict[str, int], set[str], list[str]]:
        # Nothing cascades: the account is anonymised, as when its own user deletes it.
        return [str(user) for user in users], {"accounts": len(users)}, set(), []

    def delete_model(self, request: HttpRequest, user: User) -> None:
        delete_account(user)

    def delete_queryset(self, request: HttpRequest, users: QuerySet[User]) -> None:
        delete_accounts(list(users))


@admin.register(Token)
class TokenAdmin(StaleAdminMixin[Token]):
    list_display = ["name", "user", "created_at", "used_at"]
    list_select_related = ["user"]
    readonly_fields = ["user", "created_at", "used_at"]
    search_fields = ["user__username_key", "name"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False


@admin.register(Invitation)
class InvitationAdmin(StaleAdminMixin[Invitation]):
    list_display = ["__str__", "places", "expires_at"]

    def save_model(
        self,
        request: HttpRequest,
        invitation: Invitation,
        form: ModelForm[Invitation],
        change: bool,
    ) -> None:
        if change:
            invitation.save()
        else:
            link = get_site_url(request) + invitations.issue(invitation)
            messages.warning(request, f"Copy this link now, because it is shown only once: {link}")
