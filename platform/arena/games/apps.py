from django.apps import AppConfig


class GamesConfig(AppConfig):
    name = "arena.games"

    def ready(self) -> None:
        from arena.games.intake import PlayJob
        from arena.jobs.kinds import register

        register(PlayJob())
