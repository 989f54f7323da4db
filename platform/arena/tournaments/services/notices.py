"""Sending notices to a tournament's entrants and organisers."""

from arena.accounts.models import Notice, User
from arena.accounts.notices import send_notice
from arena.bots.models import Bot
from arena.tournaments.models import Entry, Tournament


def notify_entrants(tournament: Tournament, text: str, has_page: bool = True) -> None:
    """Send one text to the owners of all the bots that are still entered."""
    entries = tournament.entries.filter(state=Entry.State.ENTERED)
    owners = User.objects.filter(bots__tournament_entries__in=entries).only("is_active")
    send_notice(owners, text, tournament.get_absolute_url() if has_page else "")


def notify_organisers(tournament: Tournament, text: str) -> None:
    send_notice(tournament.venue.organisers.all(), text, tournament.get_absolute_url())


def notify_owners(texts: dict[Entry, str]) -> None:
    """Send each entry's text to its bot's owners, in two queries however many there are."""
    by_bot = {entry.bot_id: (text, entry.get_absolute_url()) for entry, text in texts.items()}
    owners = Bot.owners.through.objects.filter(bot__in=by_bot, user__is_active=True)
    Notice.objects.bulk_create(
        Notice(user_id=user, text=by_bot[bot][0], url=by_bot[bot][1])
        for bot, user in owners.values_list("bot", "user")
    )
