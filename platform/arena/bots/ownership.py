"""Inviting and removing the owners of a bot, and changing its settings."""

from functools import partial
from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.urls import reverse

from arena.accounts.models import User
from arena.accounts.notices import send_notice
from arena.bots import quota
from arena.bots.models import Bot, Check, EnvironmentFailure, Version
from arena.bots.signals import find_kept_sources, owner_added
from arena.bots.uploads import enforce_bot_limit
from arena.common.exceptions import UserError
from arena.common.rate_limits import RateLimit, hit

MAX_OWNERS = 10
INVITATION_LIMIT = RateLimit("invitations", 50, 3600)


def get_owners(bot: Bot) -> list[User]:
    """Return the bot's owners in the order in which they joined."""
    rows = Bot.owners.through.objects.filter(bot=bot).select_related("user").order_by("pk")
    return [row.user for row in rows]


@transaction.atomic
def invite_owner(bot: Bot, username: str, by: User) -> None:
    Bot.lock(bot.pk)
    invitee = User.objects.named(username).filter(is_active=True).first()
    if invitee is None:
        raise UserError(
            "No account has that name. Check the spelling, or ask them to sign up first.",
            "username",
        )
    owners_and_invitees = [*bot.owners.all(), *bot.invited.all()]
    if invitee in owners_and_invitees:
        raise UserError(f"{invitee} is already an owner, or has been invited.", "username")
    if len(owners_and_invitees) >= MAX_OWNERS:
        raise UserError(
            f"A bot can have at most {MAX_OWNERS} owners, counting invitations.", "username"
        )
    hit(INVITATION_LIMIT, by)
    bot.invited.add(invitee)
    send_notice([invitee], f"{by} invites you to share the bot {bot}.", reverse("bots:mine"))


@transaction.atomic
def accept_invitation(bot: Bot, user: User) -> None:
    Bot.lock(bot.pk)
    if not bot.invited.contains(user):
        raise UserError(
            f"You are not invited to share {bot}. Ask one of its owners to invite you.", status=403
        )
    if not bot.retired:
        enforce_bot_limit(user)
    # An owner who leaves passes their versions on, which must not be a way around the limit.
    quota.require_room(user, 0)
    send_notice(bot.owners.all(), f"{user} now shares {bot} with you.", bot.get_absolute_url())
    bot.invited.remove(user)
    bot.owners.add(user)
    owner_added.send(Bot, bot=bot, user=user)


@transaction.atomic
def remove_owner(bot: Bot, username: str, by: User) -> None:
    """Remove an owner or an invitation.

    Users may remove themselves. An owner may also remove invited users and owners who joined later.
    """
    Bot.lock(bot.pk)
    owners = get_owners(bot)
    named = User.objects.named(username).first()
    user = named if named in [*owners, *bot.invited.all()] else None
    if by not in owners and by != user:
        raise UserError(f"Only the owners of {bot} may do this.", status=403)
    if user is None:
        raise UserError("No owner or invited user has that name.", status=404)
    if owners == [user]:
        raise UserError(
            "The only owner cannot leave. Retire the bot, or add another owner first.",
            status=409,
        )
    if user in owners and owners.index(user) < owners.index(by):
        raise UserError(f"{user} was an owner before you, so you cannot remove them.", status=403)
    if user in owners and user != by:
        send_notice([user], f"{by} removed you from the owners of {bot}.", bot.get_absolute_url())
    bot.owners.remove(user)
    bot.invited.remove(user)


def update_bot(bot: Bot, user: User, **changes: object) -> None:
    """Change any of the bot's `description`, `published`, `rule_set` and `retired`."""
    if bot.retired and changes.get("retired") is False:
        enforce_bot_limit(user)
    # Write only these columns, since a check may be changing the live version at this moment.
    Bot.objects.filter(pk=bot.pk).update(**changes)
    bot.refresh_from_db()


def delete_user_data(user: User, **kwargs: object) -> None:
    """Remove a deleted account from its bots, and retire those that have no other owner.

    Their source code, notes and reports are deleted. Whatever results and running matches need is
    kept.
    """
    user.bot_invitations.clear()
    for bot in user.bots.order_by("pk"):
        Bot.lock(bot.pk)
        bot.owners.remove(user)
        if bot.owners.exists():
            continue
        bot.invited.clear()
        update_bot(bot, user, retired=True, published=False, description="")
        Check.objects.filter(version__bot=bot).update(report=None)
        EnvironmentFailure.objects.filter(version__bot=bot).delete()
        Bot.objects.filter(pk=bot.pk).update(chosen_entry="", rejected_entry="")
        bot.versions.update(notes="", build_log="", entry="", upload_notes=[], pins=[])
        built = bot.versions.exclude(state=Version.State.BUILDING).exclude(source="")
        answers: list[Any] = find_kept_sources.send(Bot, bot=bot)
        for _, kept in answers:
            built = built.exclude(pk__in=kept)
        for source in built.values_list("source", flat=True):
            transaction.on_commit(partial(default_storage.delete, source))
        built.update(source="")
