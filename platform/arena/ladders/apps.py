from django.apps import AppConfig


class LaddersConfig(AppConfig):
    name = "arena.ladders"

    def ready(self) -> None:
        from arena.bots.signals import find_competitions, find_version_use
        from arena.ladders.services import entries

        find_version_use.connect(entries.describe_version_use)
        find_competitions.connect(entries.find_ladders)
