from django.apps import AppConfig


class ChallengesConfig(AppConfig):
    name = "arena.challenges"

    def ready(self) -> None:
        from arena.bots.signals import find_version_use
        from arena.challenges import services

        find_version_use.connect(services.describe_version_use)
