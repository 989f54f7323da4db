from importlib import import_module

from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "arena.accounts"

    def ready(self) -> None:
        # Importing the module registers the token scheme with the OpenAPI generator.
        import_module("arena.accounts.schema")
