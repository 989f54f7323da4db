from django.apps import AppConfig


class BotsConfig(AppConfig):
    name = "arena.bots"

    def ready(self) -> None:
        from arena.accounts.signals import delete_account_data
        from arena.bots import ownership
        from arena.bots.intake import BuildJob, CheckJob
        from arena.jobs.kinds import register

        register(BuildJob())
        register(CheckJob())
        delete_account_data.connect(ownership.depart)
