"""Invitation links, and whether a visitor may sign up."""

from django.conf import settings
from django.db.models import F, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from arena.accounts import tokens
from arena.accounts.models import Invitation
from arena.accounts.signals import check_sign_up_link
from arena.common.exceptions import UserError

SESSION_KEY = "invitation"
UNUSABLE_MESSAGE = "This invitation has expired or has been used up. Ask for a new one."


def issue(invitation: Invitation) -> str:
    """Save the invitation with a new secret, and return the path of its link."""
    secret = tokens.new_secret("join")
    invitation.digest = tokens.hash_secret(secret)
    invitation.save()
    return reverse("accounts:invitation", args=[secret])


def store_in_session(request: HttpRequest, secret: str) -> None:
    """Remember that this visitor came with an invitation."""
    if not _filter_usable(tokens.hash_secret(secret)).exists():
        raise UserError(UNUSABLE_MESSAGE, status=404)
    request.session[SESSION_KEY] = tokens.hash_secret(secret)


def may_sign_up(request: HttpRequest) -> bool:
    if settings.SPAR_SIGN_UP == "open" or _has_other_link(request, redeem=False):
        return True
    return _get_session_invitation(request).exists()


def redeem(request: HttpRequest) -> None:
    """Count one use of the visitor's invitation, if signing up needs one."""
    if settings.SPAR_SIGN_UP == "open" or _has_other_link(request, redeem=True):
        return
    if not _get_session_invitation(request).update(places=F("places") - 1):
        raise UserError(UNUSABLE_MESSAGE)


def _has_other_link(request: HttpRequest, redeem: bool) -> bool:
    answers = check_sign_up_link.send(Invitation, request=request, redeem=redeem)
    return any(answer for _, answer in answers)


def _get_session_invitation(request: HttpRequest) -> QuerySet[Invitation]:
    if settings.SPAR_SIGN_UP != "invitation":
        return Invitation.objects.none()
    return _filter_usable(request.session.get(SESSION_KEY, ""))


def _filter_usable(digest: str) -> QuerySet[Invitation]:
    return Invitation.objects.filter(digest=digest, places__gt=0, expires_at__gt=timezone.now())
