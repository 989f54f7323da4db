from django.apps import AppConfig


class GamesConfig(AppConfig):
    name = "arena.games"

    def ready(self) -> None:
        from arena.bots.signals import find_version_use
        from arena.games import lifecycle
        from arena.games.job_handlers import PlayJobHandler
        from arena.jobs.handlers import register_handler

        register_handler(PlayJobHandler())
        find_version_use.connect(lifecycle.describe_version_use)
