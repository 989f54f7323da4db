from django.apps import AppConfig


class BotsConfig(AppConfig):
    name = "arena.bots"

    def ready(self) -> None:
        from arena.bots.intake import BuildJob, CheckJob
        from arena.jobs.kinds import register

        register(BuildJob())
        register(CheckJob())
