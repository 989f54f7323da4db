from django.apps import AppConfig


class GamesConfig(AppConfig):
    name = "arena.games"

    def ready(self) -> None:
        from arena.games.job_handlers import PlayJobHandler
        from arena.jobs.handlers import register_handler

        register_handler(PlayJobHandler())
