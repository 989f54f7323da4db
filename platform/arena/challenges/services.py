"""Creates and stops challenges. The scheduler plays them, in `tasks`."""

import msgspec
from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from arena.accounts.models import User
from arena.accounts.notices import send_notice
from arena.bots.file_deletion import require_files
from arena.bots.models import Bot, Version
from arena.challenges.models import Challenge
from arena.challenges.perspective import get_opponents_perspective
from arena.common import rate_limits
from arena.common.exceptions import UserError
from arena.games import lifecycle
from arena.ladders.models import Ladder
from ranking.sequential import Duel, Measure

MAX_RUNNING_PER_USER = 2


def create_challenge(
    user: User,
    bot: str,
    version: int | None,
    opponent: str,
    opponent_version: int | None,
    ladder: str | None,
    by: Measure = "wins",
) -> Challenge:
    """Create a challenge between two bots, which are given by name.

    A version of None means the bot's live version. `ladder` is the slug of the ladder whose
    settings are used. None means the standard ladder for the rule set of the user's bot.
    `by` is the measure that the verdict rests on.
    """
    new = _get_version(user, bot, version, field="bot")
    if not new.bot.is_owned_by(user):
        raise UserError(f"{bot} is not your bot. Choose one of your own bots.", field="bot")
    old = _get_version(user, opponent, opponent_version, field="opponent")
    if new.digest == old.digest:
        raise UserError(
            f"{new} and {old} have the same source code. Choose a different opponent.",
            field="opponent",
        )
    slug = ladder or new.bot.rule_set
    chosen_ladder = Ladder.objects.filter(slug=slug).first()
    if chosen_ladder is None:
        raise UserError(f"There is no ladder called {slug}. Choose another ladder.", field="ladder")
    match_settings = chosen_ladder.field_values
    evidence = msgspec.to_builtins(Duel.for_rules(chosen_ladder.rules, by), str_keys=True)

    with transaction.atomic():
        # Locking the user stops two simultaneous requests from both passing the limit.
        User.objects.select_for_update(no_key=True).get(pk=user.pk)
        if Challenge.objects.filter(challenger=user, ended_at=None).count() >= MAX_RUNNING_PER_USER:
            raise UserError(
                f"You already have {MAX_RUNNING_PER_USER} challenges running. "
                "Wait for one to end, or stop one.",
                status=429,
            )
        limit = rate_limits.RateLimit("challenges", settings.SPAR_CHALLENGES_PER_HOUR, 3600)
        rate_limits.hit(limit, user)
        challenge = Challenge.objects.create(
            challenger=user, new=new, old=old, evidence=evidence, **match_settings
        )
        text = f"{user} has challenged your bot {old} with {new}. This changes no rating."
        send_notice(_get_challenged_owners(challenge), text, challenge.get_absolute_url())
    return challenge


def announce_result(challenge: Challenge) -> None:
    """Tell the challenger and the challenged owners the verdict, each from their own side."""
    url = challenge.get_absolute_url()
    send_notice([challenge.challenger], f"Your challenge has ended. {challenge.sentences[0]}", url)
    verdict = get_opponents_perspective(challenge).sentences[0]
    text = f"The challenge from {challenge.challenger} has ended. {verdict}"
    send_notice(_get_challenged_owners(challenge), text, url)


def _get_challenged_owners(challenge: Challenge) -> QuerySet[User]:
    """Return the opponent's owners, except those who are also on the challenger's side."""
    owners = challenge.old.bot.owners
    return owners.exclude(pk=challenge.challenger_id).exclude(bots=challenge.new.bot)


def stop_own_challenge(user: User, pk: int) -> Challenge:
    """Stop a challenge, if the user started it or is a superuser."""
    challenge = get_object_or_404(Challenge.objects.visible_to(user), pk=pk)
    if challenge.challenger != user and not user.is_superuser:
        raise PermissionDenied("Only the user who started a challenge can stop it.")
    stop_challenge(challenge, "The challenge was stopped early.")
    return challenge


@transaction.atomic
def stop_challenge(challenge: Challenge, reason: str) -> None:
    """End a challenge early and cancel its match. Its results so far remain valid."""
    running = Challenge.objects.filter(pk=challenge.pk, ended_at=None)
    stopped = running.update(ended_at=timezone.now(), ending=reason)
    challenge.refresh_from_db()
    if stopped and challenge.match:
        lifecycle.cancel_match(challenge.match, reason)


def describe_version_use(version: Version, **kwargs: object) -> str:
    if Challenge.objects.filter(Q(new=version) | Q(old=version), ended_at=None).exists():
        return "It is in a challenge. Try again when that has ended."
    return ""


def _get_version(user: User, bot_name: str, number: int | None, *, field: str) -> Version:
    """Return a version that the user may put in a challenge, or raise an error for `field`."""
    bot = Bot.objects.find(bot_name)
    if bot is None:
        raise UserError(f"There is no bot called {bot_name}. Check the spelling.", field=field)
    version = bot.live_version if number is None else bot.versions.filter(number=number).first()
    if not bot.is_owned_by(user) and (bot.retired or version != bot.live_version):
        raise UserError(
            "You can challenge only the live version of another user's bot, "
            "and only if that bot is not retired.",
            field=field,
        )
    if version is None or version.state != Version.State.READY:
        missing = "no version" if number is None else f"no version {number}"
        raise UserError(f"{bot_name} has {missing} that has passed its check.", field=field)
    require_files(version)
    return version
