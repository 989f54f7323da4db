"""A challenge as one reader sees it, so that "stronger" always describes the reader's own bot."""

from collections.abc import Iterable
from dataclasses import dataclass

from arena.accounts.models import User
from arena.bots.models import Version
from arena.challenges.models import Challenge
from ranking.sequential import Duel


@dataclass(frozen=True)
class Perspective:
    challenge: Challenge
    own: Version
    other: Version
    duel: Duel

    def __str__(self) -> str:
        return f"{self.own} against {self.other}"

    @property
    def sentences(self) -> list[str]:
        return self.duel.describe(str(self.own), str(self.other))


def get_opponents_perspective(challenge: Challenge) -> Perspective:
    return Perspective(challenge, challenge.old, challenge.new, challenge.duel.mirrored())


def list_perspectives(challenges: Iterable[Challenge], user: User) -> list[Perspective]:
    """Take the opponent's side if the user owns only that bot, and else the challenger's."""
    own_bots = set(user.bots.values_list("pk", flat=True))
    return [
        get_opponents_perspective(each)
        if each.old.bot_id in own_bots and each.new.bot_id not in own_bots
        else Perspective(each, each.new, each.old, each.duel)
        for each in challenges
    ]
