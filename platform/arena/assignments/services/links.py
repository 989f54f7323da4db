"""Personal links. Each joins one account to one person on a roster, and may create that account."""

import base64
import re
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db.models import Q
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac

from arena.accounts.models import User
from arena.assignments.models import RosterMember
from arena.assignments.services.roster import reload_member, revoke_access
from arena.common.exceptions import UserError
from arena.tournaments.services.invitations import accept_invitation
from arena.tournaments.services.store import lock_tournament

CODE = re.compile(r"([0-9]{1,15})-[a-z2-7]{16}", re.IGNORECASE | re.ASCII)
# If a sign-up fails after it has taken the link, the link is free again after this time.
SIGN_UP_TIME = timedelta(minutes=1)
USED_MESSAGE = (
    "This link has been used by another account. If that was you, sign in with that account. "
    "Otherwise ask an organiser for a new link."
)


def get_code(member: RosterMember) -> str:
    """Derive 80 bits from the site's secret key, so that the database holds no working link.

    Base 32 has no case, and no 0 or 1, so the code can be typed from paper.
    """
    mac = salted_hmac("personal link", f"{member.pk} {member.link_salt}", algorithm="sha256")
    return f"{member.pk}-{base64.b32encode(mac.digest()[:10]).decode().lower()}"


def get_link_path(member: RosterMember) -> str:
    return reverse("assignments:join", args=[get_code(member)])


def get_member_by_code(code: str) -> RosterMember:
    member = _find_member(code)
    if member is None:
        raise UserError(
            "This link is not valid. Check that it is complete, or ask an organiser for a new one.",
            status=404,
        )
    return member


def can_create_account(member: RosterMember) -> bool:
    """Go by who added the person: any user can be made a co-organiser without being asked."""
    is_allowed = settings.SPAR_SIGN_UP == "open" or member.invited_by.may_invite
    return member.user_id is None and is_allowed


def get_blocked_reason(member: RosterMember, user: User) -> str:
    """Say why this user cannot join with this person's link, or return "" if they can."""
    if member.user_id:
        return "" if member.user_id == user.pk else USED_MESSAGE
    if member.tournament.is_organised_by(user):
        return (
            "You organise this tournament, so you cannot use an entrant's link. It is still unused."
        )
    if member.tournament.roster.filter(user=user).exists():
        return "You have already joined this tournament with another link. This one is not yours."
    return ""


def join(member: RosterMember, user: User) -> None:
    tournament, salt = member.tournament, member.link_salt
    with lock_tournament(tournament):
        reload_member(member)
        if member.link_salt != salt:
            raise UserError("This link has been replaced. Ask an organiser for it.", status=404)
        if reason := get_blocked_reason(member, user):
            raise UserError(reason, status=409)
        member.user = user
        member.save(update_fields=["user"])
        accept_invitation(tournament, user)


def renew_link(member: RosterMember, organiser: User) -> None:
    """Replace the link, and take the person's place away from the account that used the old one."""
    with lock_tournament(member.tournament):
        reload_member(member)
        revoke_access(member.tournament, [member.user_id] if member.user_id else [])
        member.user = None
        member.replace_link(organiser)
        member.save()


def check_sign_up_link(request: HttpRequest, redeem: bool, **kwargs: object) -> bool:
    member = _find_member_signing_up(request)
    if member is None or not can_create_account(member):
        return False
    now = timezone.now()
    is_free = Q(sign_up_started_at=None) | Q(sign_up_started_at__lt=now - SIGN_UP_TIME)
    unused = RosterMember.objects.filter(is_free, pk=member.pk, user=None)
    if redeem and not unused.update(sign_up_started_at=now):
        raise UserError("Someone is signing up with this link. Try again in a minute.")
    return True


def join_after_sign_up(request: HttpRequest, user: User, **kwargs: object) -> None:
    if member := _find_member_signing_up(request):
        # The link's own page comes next, and explains a refusal.
        with suppress(UserError):
            join(member, user)


def _find_member_signing_up(request: HttpRequest) -> RosterMember | None:
    """Find the link in `next`. A session would pass it to the next user of a shared computer."""
    found = CODE.search(request.POST.get("next") or request.GET.get("next", ""))
    return _find_member(found[0]) if found else None


def _find_member(code: str) -> RosterMember | None:
    found = CODE.fullmatch(code)
    member = RosterMember.objects.filter(pk=found[1]).first() if found else None
    return member if member and constant_time_compare(code.lower(), get_code(member)) else None
