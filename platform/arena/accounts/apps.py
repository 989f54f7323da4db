from importlib import import_module

from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "arena.accounts"

    def ready(self) -> None:
        # Defining the class is what tells the OpenAPI description of our tokens.
        import_module("arena.accounts.schema")
