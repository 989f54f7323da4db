"""Starting and stopping challenges."""

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone

from arena.accounts.models import User
from arena.bots.models import Bot, Version
from arena.challenges.models import Challenge
from arena.common import rate_limits
from arena.common.exceptions import UserError
from arena.games import lifecycle
from arena.ladders.models import Ladder

AT_ONCE = 2


def create_challenge(
    user: User,
    bot: str,
    version: int | None,
    opponent: str,
    opponent_version: int | None,
    ladder: str | None,
) -> Challenge:
    """A version that is not given is the live one. `ladder` lends its rules and clock."""
    new = _find(user, bot, version, "bot")
    if not new.bot.is_owned_by(user):
        raise UserError(f"{bot} is not your bot. Challenge with one of your own.", field="bot")
    old = _find(user, opponent, opponent_version, "opponent")
    if new.digest == old.digest:
        raise UserError(f"{new} and {old} have the same source. Choose another.", field="opponent")
    terms = Ladder.objects.filter(slug=ladder or new.bot.rule_set).first()
    if terms is None:
        raise UserError(f"There is no ladder at {ladder or new.bot.rule_set}.", field="ladder")

    with transaction.atomic():
        # The lock makes two requests of one user count each other.
        User.objects.select_for_update(no_key=True).get(pk=user.pk)
        if Challenge.objects.filter(challenger=user, ended_at=None).count() >= AT_ONCE:
            wait = f"You have {AT_ONCE} challenges under way. Wait for one to end, or stop it."
            raise UserError(wait, status=429)
        rate_limits.hit(
            rate_limits.RateLimit("challenges", settings.SPAR_CHALLENGES_PER_HOUR, 3600), user
        )
        return Challenge.objects.create(
            challenger=user, new=new, old=old, **Challenge.to_field_values(terms.rules, terms.clock)
        )


def stop_own_challenge(user: User, pk: int) -> Challenge:
    challenge = get_object_or_404(Challenge.objects.visible_to(user), pk=pk)
    if challenge.challenger != user and not user.is_superuser:
        raise PermissionDenied("Only the challenger may stop a challenge.")
    stop_challenge(challenge, "It was stopped before its end.")
    return challenge


@transaction.atomic
def stop_challenge(challenge: Challenge, why: str) -> None:
    """What it has shown so far stays valid."""
    going = Challenge.objects.filter(pk=challenge.pk, ended_at=None)
    stopped = going.update(ended_at=timezone.now(), ending=why)
    challenge.refresh_from_db()
    if stopped and challenge.match:
        lifecycle.cancel_match(challenge.match, why)


def _find(user: User, name: str, number: int | None, field: str) -> Version:
    bot = Bot.objects.filter(name=name).first()
    if bot is None:
        raise UserError(f"There is no bot called {name}.", field=field)
    version = bot.live_version if number is None else bot.versions.filter(number=number).first()
    if not bot.is_owned_by(user) and (bot.retired or version != bot.live_version):
        raise UserError(
            "Of other people's bots, only live versions can be challenged.", field=field
        )
    if version is None or version.state != Version.State.READY:
        which = "no version" if number is None else f"no version {number}"
        raise UserError(f"{name} has {which} that has passed its check.", field=field)
    return version
