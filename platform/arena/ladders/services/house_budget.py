"""Limits how much the house bots play, so that an arena with no users soon becomes idle."""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from arena.bots.models import Check
from arena.games.models import Match, Participant
from arena.ladders.models import MAIN_RULE_SET, Entry, Ladder
from arena.ladders.services.worker_capacity import get_worker_groups
from matches.house_bots import COSTLY_BOTS
from ranking.rating import MIN_ESTABLISHED_BOARDS

# The home page shows the main ladder, so its house bots play enough to settle their ratings.
MAIN_LADDER_BOARDS = 150
# The expert thinks for longer if the clock allows it. This is several times its usual game.
VERY_COSTLY_GAME_SECONDS = 40


def get_max_house_only_boards(ladder: Ladder, bot_name: str) -> int:
    """Return how many boards a house bot may play on a ladder that has no user's bot."""
    if ladder.rule_set == MAIN_RULE_SET:
        return MIN_ESTABLISHED_BOARDS if bot_name in COSTLY_BOTS else MAIN_LADDER_BOARDS
    return 0 if bot_name in COSTLY_BOTS else MIN_ESTABLISHED_BOARDS


def is_very_costly(bot_name: str, game_seconds: float) -> bool:
    """Return whether a bot is so slow on a ladder that it plays there only to get its rating."""
    return bot_name in COSTLY_BOTS and game_seconds > VERY_COSTLY_GAME_SECONDS


def is_costly_bot_busy() -> bool:
    """Return whether a costly bot is being checked or has an unfinished ladder match.

    One that waits for its build, or for a worker that can run it, does not hold up the other.
    """
    checks = Check.objects.filter(version__bot__name__in=COSTLY_BOTS, state=Check.State.WAITING)
    playing = Match.objects.filter(kind=Match.Kind.LADDER, state=Match.State.PLAYING)
    sides = Participant.objects.filter(match__in=playing, bot__name__in=COSTLY_BOTS)
    needs = {
        *checks.exclude(version__package="").values_list("version__needs", flat=True),
        *sides.values_list("version__needs", flat=True),
    }
    if not (needs and (groups := get_worker_groups())):
        return bool(needs)
    return any(group.can_run(each, house_only=True) for group in groups for each in needs)


def may_costly_bot_play(slots: int) -> bool:
    """Return whether the costly bots have paused long enough to stay within their joint share.

    If no ladder has a user's bot, they delay nobody and do not have to pause.
    """
    share: float = settings.SPAR_SEARCH_SHARE
    if share <= 0 or is_costly_bot_busy():
        return False
    sides = Participant.objects.filter(match__kind=Match.Kind.LADDER).select_related("match")
    # Each bot's last match counts, since the newer one may wait for a worker that can run it.
    last_sides = (sides.filter(bot__name=name).order_by("-match").first() for name in COSTLY_BOTS)
    if all(_has_paused_after(last.match, share * slots) for last in last_sides if last):
        return True
    return not Entry.objects.user_bots().filter(ladder__closed_at=None).exists()


def _has_paused_after(match: Match, allowed_slots: float) -> bool:
    # The match used one slot, so this pause makes seconds / (seconds + pause) = allowed_slots.
    pause = timedelta(seconds=match.seconds * (1 / allowed_slots - 1))
    return match.finished_at is None or timezone.now() >= match.finished_at + pause
