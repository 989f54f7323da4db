"""Limits how much the house bots play, so that an arena with no users soon becomes idle."""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from arena.bots.models import Check
from arena.games.models import Match, Participant
from arena.ladders.models import MAIN_RULE_SET, Entry, Ladder
from matches.house_bots import COSTLY_BOT
from ranking.rating import MIN_ESTABLISHED_BOARDS

# The home page shows the main ladder, so its house bots play enough to settle their ratings.
MAIN_LADDER_BOARDS = 150


def get_max_house_only_boards(ladder: Ladder, bot_name: str) -> int:
    """Return how many boards a house bot may play on a ladder that has no user's bot."""
    if ladder.rule_set == MAIN_RULE_SET:
        return MIN_ESTABLISHED_BOARDS if bot_name == COSTLY_BOT else MAIN_LADDER_BOARDS
    return 0 if bot_name == COSTLY_BOT else MIN_ESTABLISHED_BOARDS


def is_costly_bot_busy() -> bool:
    """Return whether the costly bot is being checked or has an unfinished ladder match."""
    playing = Match.objects.filter(kind=Match.Kind.LADDER, state=Match.State.PLAYING)
    return (
        Check.objects.filter(version__bot__name=COSTLY_BOT, state=Check.State.WAITING).exists()
        or Participant.objects.filter(match__in=playing, bot__name=COSTLY_BOT).exists()
    )


def may_costly_bot_play(slots: int) -> bool:
    """Return whether the costly bot has paused long enough to stay within its share of the workers.

    If no ladder has a user's bot, the costly bot delays nobody and does not have to pause.
    """
    share: float = settings.SPAR_SEARCH_SHARE
    if share <= 0 or is_costly_bot_busy():
        return False
    sides = Participant.objects.filter(bot__name=COSTLY_BOT, match__kind=Match.Kind.LADDER)
    last = sides.select_related("match").order_by("-match").first()
    if last is None or last.match.finished_at is None:
        return True
    # The match used one slot, so this pause makes seconds / (seconds + pause) = share * slots.
    pause = timedelta(seconds=last.match.seconds * (1 / (share * slots) - 1))
    user_entries = Entry.objects.user_bots().filter(ladder__closed_at=None)
    return timezone.now() >= last.match.finished_at + pause or not user_entries.exists()
