"""Who owns a bot, and what owners decide about it."""

from functools import partial

from django.core.files.storage import default_storage
from django.db import transaction
from django.urls import reverse

from arena.accounts.models import User
from arena.accounts.notices import send_notice
from arena.bots.models import Bot, Check, Version
from arena.bots.signals import owner_added
from arena.bots.uploads import enforce_bot_limit
from arena.common.exceptions import UserError
from arena.common.rate_limits import RateLimit, hit

MAX_OWNERS = 10
INVITATION_LIMIT = RateLimit("invitations", 50, 3600)


def get_owners(bot: Bot) -> list[User]:
    """In the order in which they joined."""
    rows = Bot.owners.through.objects.filter(bot=bot).select_related("user").order_by("pk")
    return [row.user for row in rows]


@transaction.atomic
def invite_owner(bot: Bot, username: str, by: User) -> None:
    Bot.lock(bot.pk)
    guest = User.objects.filter(username__iexact=username, is_active=True).first()
    if guest is None:
        raise UserError("No account has that name. They need to sign up first.", "username")
    everyone = [*bot.owners.all(), *bot.invited.all()]
    if guest in everyone:
        raise UserError(f"{guest} is an owner already, or has been invited.", "username")
    if len(everyone) >= MAX_OWNERS:
        raise UserError(f"A bot may have {MAX_OWNERS} owners at most.", "username")
    hit(INVITATION_LIMIT, by)
    bot.invited.add(guest)
    send_notice([guest], f"{by} invites you to share the bot {bot}.", reverse("bots:mine"))


@transaction.atomic
def accept_invitation(bot: Bot, user: User) -> None:
    Bot.lock(bot.pk)
    if not bot.invited.contains(user):
        raise UserError(f"You have no invitation to {bot}. An owner can send one.", status=403)
    if not bot.retired:
        enforce_bot_limit(user)
    send_notice(bot.owners.all(), f"{user} now shares {bot} with you.", bot.get_absolute_url())
    bot.invited.remove(user)
    bot.owners.add(user)
    owner_added.send(Bot, bot=bot, user=user)


@transaction.atomic
def remove_owner(bot: Bot, username: str, by: User) -> None:
    """Leave, decline, withdraw an invitation, or remove an owner who joined later than you."""
    Bot.lock(bot.pk)
    owners = get_owners(bot)
    user = next((it for it in [*owners, *bot.invited.all()] if it.username == username), None)
    if by not in owners and by != user:
        raise UserError(f"Only the owners of {bot} may do this.", status=403)
    if user is None:
        raise UserError("Nobody of that name owns this bot or is invited to.", status=404)
    if owners == [user]:
        raise UserError("You are its only owner. Retire it, or invite another first.", status=409)
    if user in owners and owners.index(user) < owners.index(by):
        raise UserError(f"{user} was an owner before you, so you cannot remove them.", status=403)
    if user in owners and user != by:
        send_notice([user], f"{by} removed you from the owners of {bot}.", bot.get_absolute_url())
    bot.owners.remove(user)
    bot.invited.remove(user)


def update_bot(bot: Bot, user: User, **changes: object) -> None:
    """Set some of description, published, rule_set and retired."""
    if bot.retired and changes.get("retired") is False:
        enforce_bot_limit(user)
    # Only these columns, since a check may be changing the live version at this moment.
    Bot.objects.filter(pk=bot.pk).update(**changes)
    bot.refresh_from_db()


def delete_user_data(user: User, **kwargs: object) -> None:
    """The user's account is being deleted. What results and running matches need is kept."""
    user.bot_invitations.clear()
    for bot in user.bots.order_by("pk"):
        Bot.lock(bot.pk)
        bot.owners.remove(user)
        if bot.owners.exists():
            continue
        bot.invited.clear()
        update_bot(bot, user, retired=True, published=False, description="")
        Check.objects.filter(version__bot=bot).update(report=None)
        bot.versions.update(notes="", build_log="")
        built = bot.versions.exclude(state=Version.State.BUILDING).exclude(source="")
        for source in built.values_list("source", flat=True):
            transaction.on_commit(partial(default_storage.delete, source))
        built.update(source="")
