from django.apps import AppConfig


class TablesConfig(AppConfig):
    name = "arena.tables"

    def ready(self) -> None:
        from django.contrib.auth.signals import user_logged_in

        from arena.accounts.signals import delete_account_data
        from arena.jobs.handlers import register_handler
        from arena.tables import players
        from arena.tables.job_handlers import TableJobHandler
        from arena.tables.services import seating

        register_handler(TableJobHandler())
        user_logged_in.connect(players.adopt_guest_seats)
        delete_account_data.connect(seating.remove_user)
