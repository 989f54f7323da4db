"""The scheduler's task for challenges: count their boards, and add more until a verdict."""

import math

import msgspec
from django.conf import settings
from django.db import transaction
from django.utils import timezone

from arena.bots import checks
from arena.bots.models import Check
from arena.challenges.models import Challenge
from arena.challenges.services import announce_result, stop_challenge
from arena.games import game_times, lifecycle, start_times
from arena.games.models import Match
from arena.jobs import workers
from arena.ladders.ratings import running_totals
from arena.ladders.services.error_collector import ErrorCollector
from matches.summary import board_results
from ranking.sequential import Duel

# Boards are added in multiples of six, which covers every order of four bots around the table.
BOARDS_STEP = 6
# A verdict takes at least eight boards, and this is the next multiple of six.
INITIAL_BOARDS = 12
LIMIT_REACHED = "The challenge reached its limit on boards or time before the result was clear."


def advance_challenges() -> None:
    """Advance each running challenge. Nothing is written for one that is waiting for workers."""
    with ErrorCollector() as errors:
        for challenge in Challenge.objects.filter(ended_at=None).select_related("match"):
            with errors.collect(f"Challenge {challenge.pk}"):
                _advance_challenge(challenge)
        # A challenge's match has no venue and no totals to add to. Marking it as tallied keeps the
        # index of untallied matches small.
        if match_ids := running_totals.get_untallied_matches().get(None):
            Match.objects.filter(pk__in=match_ids).update(tallied=True)


def _advance_challenge(challenge: Challenge) -> None:
    match = challenge.match
    if match is None:
        _start_when_checked(challenge)
    elif match.state == Match.State.CANCELLED:
        stop_challenge(challenge, match.reason)
    elif match.boards_done == match.boards or _is_next_board_ready(match, challenge.duel):
        _process_results(challenge.pk)


def _is_next_board_ready(match: Match, duel: Duel) -> bool:
    if duel.is_conclusive or match.boards_done <= duel.boards:
        return False
    return match.games.filter(board=duel.boards + 1).exists()


def _start_when_checked(challenge: Challenge) -> None:
    """Create the match once both versions have passed a check under the challenge's rules."""
    rules, clock, limits = challenge.rules, challenge.clock, challenge.limits
    # The check is looked up first, because `ensure_check` always takes SQLite's write lock.
    version_checks = [
        version.checks.filter(**challenge.field_values).first()
        or checks.ensure_check(version, rules, clock, limits)
        for version in (challenge.new, challenge.old)
    ]
    for check in version_checks:
        if check.state == Check.State.FAILED:
            stop_challenge(challenge, f"{check.version} failed its check under these rules.")
    if any(check.state != Check.State.PASSED for check in version_checks):
        return
    versions = [challenge.new] + [challenge.old] * (len(rules.sides) - 1)
    # With a long clock, even the first boards could take more time than the challenge may use.
    board_seconds = game_times.estimate_match_board_seconds(versions, rules, clock, limits)
    boards_in_time = max(1, int(settings.SPAR_CHALLENGE_SECONDS / board_seconds))
    with transaction.atomic():
        unstarted = Challenge.objects.filter(pk=challenge.pk, match=None, ended_at=None)
        if not unstarted.select_for_update().first():
            return
        match = lifecycle.create_match(
            Match.Kind.CHALLENGE,
            versions,
            rules,
            clock,
            min(INITIAL_BOARDS, settings.SPAR_CHALLENGE_BOARDS, boards_in_time),
            venue=None,
            account_user_id=challenge.challenger_id,
            open_ended=True,
            limits=limits,
        )
        unstarted.update(match=match)


@transaction.atomic
def _process_results(challenge_id: int) -> None:
    """Count the new boards. If all boards have been played, add more or end the challenge."""
    challenge = Challenge.objects.select_for_update().get(pk=challenge_id)
    match, duel = challenge.match, challenge.duel
    if match is None or challenge.ended_at:
        return
    if not duel.is_conclusive:
        games = match.games.filter(board__gt=duel.boards)
        for result in board_results(game.summary for game in games):
            # Boards must be counted in order, because those that finish first are a biased sample.
            if duel.is_conclusive or result.board != duel.boards + 1:
                break
            duel.add(result.ranks, result.points, result.faulted)
        challenge.evidence = msgspec.to_builtins(duel, str_keys=True)
        challenge.save(update_fields=["evidence"])
    if match.boards_done < match.boards:
        return

    if not duel.is_conclusive and (extra_boards := _count_extra_boards(match)):
        lifecycle.extend_match(match, extra_boards)
        return
    lifecycle.finish_match(match)
    challenge.ending = "" if duel.is_conclusive else LIMIT_REACHED
    challenge.ended_at = timezone.now()
    challenge.save(update_fields=["ending", "ended_at"])
    announce_result(challenge)


def _count_extra_boards(match: Match) -> int:
    """Return how many boards to add, or 0 if the challenge has reached one of its limits.

    The match grows by about a quarter, so that few boards are played after the result is clear. It
    grows by at least one step for each worker slot, up to four slots, and by enough to be worth the
    time that its bots take to start.
    """
    wanted = max(match.boards // 4 // BOARDS_STEP, min(workers.count_slots(), 4), 1) * BOARDS_STEP
    versions = [each.version for each in match.participants.select_related("version")]
    board_seconds = game_times.estimate_match_board_seconds(
        versions, match.rules, match.clock, match.limits
    )
    start_seconds = start_times.estimate_match_job_start(versions, match.rules)
    min_boards = start_times.get_min_boards(start_seconds, board_seconds)
    wanted = max(wanted, math.ceil(min_boards / BOARDS_STEP) * BOARDS_STEP)
    seconds_left = settings.SPAR_CHALLENGE_SECONDS - match.seconds
    boards_in_time = int(seconds_left / max(match.seconds / match.boards, 0.001))
    return max(0, min(wanted, boards_in_time, int(settings.SPAR_CHALLENGE_BOARDS) - match.boards))
