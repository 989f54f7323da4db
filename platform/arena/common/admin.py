from typing import Any, TypeVar

from django.contrib import admin
from django.db.models import Model
from django.forms import ModelForm
from django.http import HttpRequest

from arena.common.stale_forms import StaleFormMixin

M = TypeVar("M", bound=Model)


class StaleAdminMixin(admin.ModelAdmin[M]):
    """Refuses an edit if the row has changed since its page was opened."""

    change_form_template = "common/admin_change_form.html"

    def get_form(
        self, request: HttpRequest, obj: M | None = None, change: bool = False, **kwargs: Any
    ) -> type[ModelForm[M]]:
        form = super().get_form(request, obj, change=change, **kwargs)
        return type(form.__name__, (StaleFormMixin, form), {}) if change else form


class ReadOnlyAdmin(admin.ModelAdmin[M]):
    """Shows rows that only Spar's own code may change, because other rows depend on them."""

    show_full_result_count = False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return False
