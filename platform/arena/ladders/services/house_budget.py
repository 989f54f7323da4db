"""How much play the house bots get, so that an arena which nobody uses soon comes to rest."""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from arena.bots.models import Check
from arena.games.models import Match, Participant
from arena.ladders.models import MAIN_RULE_SET, Entry, Ladder
from matches.house_bots import COSTLY_BOT
from ranking.rating import MIN_ESTABLISHED_BOARDS

MAIN_LADDER_BOARDS = 150


def house_only_boards(ladder: Ladder, bot_name: str) -> int:
    """The boards that a house bot gets on a ladder while no person's bot plays there."""
    if ladder.rule_set == MAIN_RULE_SET:
        return MIN_ESTABLISHED_BOARDS if bot_name == COSTLY_BOT else MAIN_LADDER_BOARDS
    return 0 if bot_name == COSTLY_BOT else MIN_ESTABLISHED_BOARDS


def costly_bot_is_busy() -> bool:
    """Whether the costly bot has a check or a ladder match under way. It gets one at a time."""
    playing = Match.objects.filter(kind=Match.Kind.LADDER, state=Match.State.PLAYING)
    return (
        Check.objects.filter(version__bot__name=COSTLY_BOT, state=Check.State.WAITING).exists()
        or Participant.objects.filter(match__in=playing, bot__name=COSTLY_BOT).exists()
    )


def costly_bot_may_play(slots: int) -> bool:
    """Whether the costly bot has rested long enough to keep within its share of the workers' time.

    While the ladders have only house bots, it keeps nobody waiting and needs no rest.
    """
    share: float = settings.SPAR_SEARCH_SHARE
    if share <= 0 or costly_bot_is_busy():
        return False
    own = Participant.objects.filter(bot__name=COSTLY_BOT, match__kind=Match.Kind.LADDER)
    last = own.select_related("match").order_by("-match").first()
    if last is None or last.match.finished_at is None:
        return True
    rest = timedelta(seconds=last.match.seconds * (1 / (share * slots) - 1))
    users = Entry.objects.of_users().filter(ladder__closed_at=None)
    return timezone.now() >= last.match.finished_at + rest or not users.exists()
