"""The admin can edit bots and versions, but cannot add or delete them. Uploads create them."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest

from arena.bots.models import Bot, Check, Version
from arena.bots.names import NAME_TAKEN_MESSAGE, RESERVED_NAMES, fold_name, normalise_name
from arena.common.admin import ReadOnlyAdmin, StaleAdminMixin
from arena.common.forms import RULE_SET_CHOICES


class EditOnlyAdmin(StaleAdminMixin[Any], ReadOnlyAdmin[Any]):
    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return admin.ModelAdmin.has_change_permission(self, request, obj)

    def save_model(
        self, request: HttpRequest, obj: Any, form: forms.ModelForm[Any], change: bool
    ) -> None:
        # Save only the edited fields, since a worker's result may be changing the others.
        columns = {field.name for field in obj._meta.concrete_fields}
        obj.save(update_fields=columns.intersection(form.changed_data))


class BotAdminForm(forms.ModelForm[Bot]):
    rule_set = forms.ChoiceField(choices=RULE_SET_CHOICES)

    def clean_name(self) -> str:
        name = normalise_name(self.cleaned_data["name"])
        others = Bot.objects.exclude(pk=self.instance.pk)
        if "name" in self.changed_data and (fold_name(name) in RESERVED_NAMES or others.find(name)):
            raise forms.ValidationError(NAME_TAKEN_MESSAGE)
        return name


@admin.register(Bot)
class BotAdmin(EditOnlyAdmin):
    form = BotAdminForm
    list_display = ["name", "live_version", "rule_set", "retired", "published", "created_at"]
    list_filter = ["retired", "published", "house", "rule_set"]
    list_select_related = ["live_version__bot"]
    search_fields = ["name", "owners__username_key"]
    autocomplete_fields = ["owners", "invited"]
    readonly_fields = ["house", "live_version", "created_at"]

    def get_readonly_fields(self, request: HttpRequest, obj: Bot | None = None) -> list[str]:
        # An operator may rename an offensive bot, but house bots are found by their names.
        return [*self.readonly_fields, *(["name"] if obj and obj.house else [])]

    def save_model(
        self, request: HttpRequest, obj: Bot, form: forms.ModelForm[Bot], change: bool
    ) -> None:
        super().save_model(request, obj, form, change)
        if "name" in form.changed_data:
            Bot.objects.filter(pk=obj.pk).update(name_key=fold_name(obj.name))


@admin.register(Version)
class VersionAdmin(EditOnlyAdmin):
    list_display = ["__str__", "state", "language", "size", "uploader", "created_at"]
    list_filter = ["state", "language"]
    list_select_related = ["bot", "uploader"]
    search_fields = ["bot__name", "digest"]
    readonly_fields = ["bot", "number", "state", "language", "uploader", "digest", "build_log"]
    fields = [*readonly_fields, "notes"]


@admin.register(Check)
class CheckAdmin(ReadOnlyAdmin[Check]):
    list_display = ["__str__", "state", "is_initial", "seconds_per_game", "created_at"]
    list_filter = ["state"]
    list_select_related = ["version__bot"]
    search_fields = ["version__bot__name"]
