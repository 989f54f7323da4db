"""Lets operators disqualify a bot or void a match. Both are written to the public audit log."""

from django.db import transaction

from arena.accounts.models import User
from arena.common.exceptions import UserError
from arena.games import lifecycle
from arena.games.models import Match
from arena.ladders.models import Entry, Ladder
from arena.ladders.services import entries
from matches.house_bots import ANCHOR_BOT


@transaction.atomic
def disqualify_bot(operator: User, ladder: Ladder, bot_name: str, reason: str) -> None:
    """Remove a bot from the ladder permanently, and void all its matches there."""
    ladder = Ladder.lock(ladder.pk)
    entry = ladder.entries.filter(bot__name=bot_name).first()
    if entry is None:
        raise UserError(
            f"No bot called {bot_name} has entered this ladder. Check the spelling.", field="bot"
        )
    if bot_name == ANCHOR_BOT:
        raise UserError(
            f"{bot_name} cannot be disqualified, because all ratings are measured from it.",
            field="bot",
        )
    if entry.state == Entry.State.DISQUALIFIED:
        raise UserError(f"{bot_name} has already been disqualified.", field="bot")
    entries.set_state(entry, Entry.State.DISQUALIFIED, reason)
    matches = ladder.venue.matches.filter(pk__in=entry.bot.participations.values("match"))
    match_reason = f"{bot_name} was disqualified: {reason}"
    lifecycle.cancel_matches(matches, match_reason)
    matches.filter(state=Match.State.FINISHED).update(
        state=Match.State.VOID, reason=match_reason, tallied=False
    )
    ladder.audit_log.create(operator=operator, what=f"Disqualified {bot_name}", reason=reason)
    entry.notify_owners(
        f"{bot_name} was disqualified from {ladder}. Its page on that ladder gives the reason."
    )


@transaction.atomic
def void_match(operator: User, ladder: Ladder, match_id: int, reason: str) -> None:
    """Remove a finished match from the ratings, or cancel it if it is still being played."""
    Ladder.lock(ladder.pk)
    match = ladder.venue.matches.filter(pk=match_id).first()
    if match is None:
        raise UserError(f"This ladder has no match {match_id}. Check the number.", field="match")
    if not (lifecycle.cancel_match(match, reason) or lifecycle.void_match(match, reason)):
        ended = "cancelled" if match.state == Match.State.CANCELLED else "voided"
        raise UserError(f"Match {match_id} has already been {ended}.", field="match")
    ladder.audit_log.create(operator=operator, what=f"Voided match {match_id}", reason=reason)
