"""Sends people their personal links through the arena's mail server."""

import logging
import time
from dataclasses import dataclass, field
from smtplib import SMTPRecipientsRefused

from django.conf import settings
from django.core import mail
from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.utils import timezone

from arena.accounts.models import User
from arena.assignments.models import MAX_MEMBERS, RosterMember
from arena.assignments.services.links import get_link_path
from arena.common.exceptions import UserError
from arena.common.rate_limits import RateLimit, hit
from arena.tournaments.models import Tournament

log = logging.getLogger(__name__)

EMAIL_LIMIT = RateLimit("e-mails with personal links", 2 * MAX_MEMBERS, 24 * 3600)
# A slow mail server must not hold the request until a proxy gives up on it.
TIME_LIMIT_SECONDS = 20


@dataclass
class MailingResult:
    sent: int = 0
    refused: list[str] = field(default_factory=list)
    remaining: int = 0


def get_blocked_reason(organiser: User) -> str:
    if not settings.SPAR_EMAIL_URL:
        return "This arena cannot send e-mail."
    if not organiser.may_invite:
        return "The arena sends e-mail only for organisers whom its operator allows to invite."
    return ""


def get_recipients(tournament: Tournament) -> QuerySet[RosterMember]:
    return tournament.roster.filter(user=None, emailed_at=None).exclude(email="")


def send_links(tournament: Tournament, organiser: User, site_url: str) -> MailingResult:
    """Send each link that is unused and has not been sent."""
    if reason := get_blocked_reason(organiser):
        raise UserError(reason, status=403)
    result, deadline = MailingResult(), time.monotonic() + TIME_LIMIT_SECONDS
    try:
        with mail.get_connection() as connection:
            for member in get_recipients(tournament):
                if time.monotonic() > deadline:
                    break
                message = _build_message(member, organiser, site_url)
                message.connection = connection
                try:
                    result.sent += _send_once(member, organiser, message)
                except SMTPRecipientsRefused:
                    result.refused.append(member.email)
    except OSError as error:
        log.error("An e-mail could not be sent. Check SPAR_EMAIL_URL: %s", error)
        raise UserError(
            f"The arena's mail server stopped responding after {result.sent} of the e-mails. "
            "Try again later to send the rest.",
            status=503,
        ) from error
    result.remaining = get_recipients(tournament).exclude(email__in=result.refused).count()
    return result


def _send_once(member: RosterMember, organiser: User, message: mail.EmailMessage) -> int:
    """Mark the link as sent first, so that two organisers at once do not both send it."""
    hit(EMAIL_LIMIT, organiser)
    row = RosterMember.objects.filter(pk=member.pk)
    if not row.filter(emailed_at=None).update(emailed_at=timezone.now(), invited_by=organiser):
        return 0
    try:
        return message.send()
    except Exception:
        row.update(emailed_at=None)
        raise


def _build_message(member: RosterMember, organiser: User, site_url: str) -> mail.EmailMessage:
    tournament = member.tournament
    context = {
        "member": member,
        "organiser": organiser,
        "tournament": tournament,
        "link": site_url + get_link_path(member),
    }
    subject = " ".join(f"[Spar] Your link to {tournament.name}".split())
    body = render_to_string("assignments/link_email.txt", context)
    return mail.EmailMessage(subject, body, to=[member.email])
