"""What the scheduler does for challenges: count their boards, and order more until it is clear."""

import msgspec
from django.conf import settings
from django.db import transaction
from django.utils import timezone

from arena.accounts.notices import send_notice
from arena.bots import checks
from arena.bots.models import Check
from arena.challenges import services
from arena.challenges.models import Challenge
from arena.games import lifecycle
from arena.games.models import Match
from arena.jobs import workers
from arena.ladders.ratings import running_totals
from arena.ladders.services.error_collector import ErrorCollector
from matches.summary import board_results
from ranking.sequential import Duel

# The fewest boards that can give a verdict are 8. Sixes go through every order round the table.
FIRST_BOARDS, BOARDS_STEP = 12, 6


def advance_challenges() -> None:
    """A challenge that only waits for the workers is read, and nothing is written."""
    with ErrorCollector() as failures:
        for challenge in Challenge.objects.filter(ended_at=None).select_related("match"):
            with failures.isolate(f"Challenge {challenge.pk}"):
                _advance(challenge)
        # A challenge keeps no totals, and its matches should not linger among those to be tallied.
        if ended := running_totals.get_untallied_matches().get(None):
            Match.objects.filter(pk__in=ended).update(tallied=True)


def _advance(challenge: Challenge) -> None:
    match = challenge.match
    if match is None:
        _start(challenge)
    elif match.state == Match.State.CANCELLED:
        services.stop_challenge(challenge, match.reason)
    elif match.boards_done == match.boards or _has_next_board(match, challenge.duel):
        _go_on(challenge.pk)


def _has_next_board(match: Match, duel: Duel) -> bool:
    """Whether the board that the duel needs next is in."""
    if duel.clear or match.boards_done <= duel.boards:
        return False
    return match.games.filter(board=duel.boards + 1).exists()


def _start(challenge: Challenge) -> None:
    rules, clock = challenge.rules, challenge.clock
    # `ensure_check` takes SQLite's write lock even if the check exists.
    trials = [
        version.checks.filter(**Check.to_field_values(rules, clock)).first()
        or checks.ensure_check(version, rules, clock)
        for version in (challenge.new, challenge.old)
    ]
    for trial in trials:
        if trial.state == Check.State.FAILED:
            services.stop_challenge(
                challenge, f"{trial.version} failed its check under these rules."
            )
    if any(trial.state != Check.State.PASSED for trial in trials):
        return
    with transaction.atomic():
        unstarted = Challenge.objects.filter(pk=challenge.pk, match=None, ended_at=None)
        if not unstarted.select_for_update().first():
            return
        match = lifecycle.create_match(
            Match.Kind.CHALLENGE,
            [challenge.new] + [challenge.old] * (len(rules.sides) - 1),
            rules,
            clock,
            min(FIRST_BOARDS, settings.SPAR_CHALLENGE_BOARDS),
            venue=None,
            account_user_id=challenge.challenger_id,
            open_ended=True,
        )
        unstarted.update(match=match)


@transaction.atomic
def _go_on(pk: int) -> None:
    challenge = Challenge.objects.select_for_update().get(pk=pk)
    match, duel = challenge.match, challenge.duel
    if match is None or challenge.ended_at:
        return
    if not duel.clear:
        games = match.games.filter(board__gt=duel.boards)
        for board in board_results(game.summary for game in games):
            # Boards count in their order, so one that is still out holds back those after it.
            if duel.clear or board.board != duel.boards + 1:
                break
            duel.add(board.ranks, board.points)
        challenge.evidence = msgspec.to_builtins(duel, str_keys=True)
        challenge.save(update_fields=["evidence"])
    if match.boards_done < match.boards:
        return

    if not duel.clear and (more := _more_boards(match)):
        lifecycle.extend_match(match, more)
        return
    lifecycle.finish_match(match)
    challenge.ending = "" if duel.clear else "It has used all the play that a challenge may have."
    challenge.ended_at = timezone.now()
    challenge.save(update_fields=["ending", "ended_at"])
    text = f"Your challenge is over. {challenge.sentences[0]}"
    send_notice([challenge.challenger], text, challenge.get_absolute_url())


def _more_boards(match: Match) -> int:
    """Batches grow with the match, so that few boards are played after the answer is clear."""
    wanted = max(match.boards // 4 // BOARDS_STEP, min(workers.count_slots(), 4), 1) * BOARDS_STEP
    seconds_left = settings.SPAR_CHALLENGE_SECONDS - match.seconds
    affordable = int(seconds_left / max(match.seconds / match.boards, 0.001))
    return max(0, min(wanted, affordable, int(settings.SPAR_CHALLENGE_BOARDS) - match.boards))
