"""`house:search` costs far more than the other house bots, so ladders ration it."""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from arena.bots.models import Check
from arena.games.models import Match, Participant

COSTLY_BOT = "house:search"


def is_busy() -> bool:
    """Whether it has a check or a ladder match under way. It gets one at a time."""
    playing = Match.objects.filter(kind=Match.Kind.LADDER, state=Match.State.PLAYING)
    return (
        Check.objects.filter(version__bot__name=COSTLY_BOT, state=Check.State.WAITING).exists()
        or Participant.objects.filter(match__in=playing, bot__name=COSTLY_BOT).exists()
    )


def may_play(slots: int) -> bool:
    """Whether it has rested long enough to keep within its share of the workers' time."""
    share: float = settings.SPAR_SEARCH_SHARE
    if share <= 0 or is_busy():
        return False
    own = Participant.objects.filter(bot__name=COSTLY_BOT, match__kind=Match.Kind.LADDER)
    last = own.select_related("match").order_by("-match").first()
    if last is None or last.match.finished_at is None:
        return True
    rest = last.match.seconds * (1 / (share * slots) - 1)
    return timezone.now() >= last.match.finished_at + timedelta(seconds=rest)
