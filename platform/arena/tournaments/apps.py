from django.apps import AppConfig


class TournamentsConfig(AppConfig):
    name = "arena.tournaments"

    def ready(self) -> None:
        from arena.accounts.signals import pre_delete_account
        from arena.bots.signals import find_competitions, find_version_use, owner_added
        from arena.tournaments.services import account_deletion, entries, entry_checks, extensions

        pre_delete_account.connect(account_deletion.remove_deleted_organiser)
        pre_delete_account.connect(extensions.remove_deleted_user)
        owner_added.connect(entries.let_new_owner_watch)
        find_version_use.connect(entry_checks.describe_version_use)
        find_competitions.connect(entry_checks.find_tournaments)
