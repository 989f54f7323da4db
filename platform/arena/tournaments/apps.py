from django.apps import AppConfig


class TournamentsConfig(AppConfig):
    name = "arena.tournaments"

    def ready(self) -> None:
        from arena.accounts.signals import pre_delete_account
        from arena.bots.signals import owner_added
        from arena.tournaments import departure, entering

        pre_delete_account.connect(departure.depart)
        owner_added.connect(entering.admit_owner)
