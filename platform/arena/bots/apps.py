from django.apps import AppConfig


class BotsConfig(AppConfig):
    name = "arena.bots"

    def ready(self) -> None:
        from arena.accounts.signals import delete_account_data
        from arena.bots import ownership
        from arena.bots.job_handlers import BuildJobHandler, CheckJobHandler
        from arena.jobs.handlers import register_handler

        register_handler(BuildJobHandler())
        register_handler(CheckJobHandler())
        delete_account_data.connect(ownership.delete_user_data)
