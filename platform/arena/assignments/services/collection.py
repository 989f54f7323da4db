"""The versions that a tournament collects: its organisers may read them, and they are kept."""

from datetime import timedelta

from django.contrib.auth.models import AnonymousUser
from django.db.models import F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from arena.accounts.models import User
from arena.bots.models import Bot, Check, Version
from arena.common.exceptions import UserError
from arena.common.storage import delete_file
from arena.games.models import Match
from arena.tournaments.models import Entry, Tournament, TournamentState

# Marking and appeals come after the tournament has finished.
KEEP_FOR = timedelta(days=180)


def require_collecting(tournament: Tournament) -> None:
    if not tournament.collect_sources:
        raise UserError(
            "This tournament does not collect sources, so only a bot's owners can read its code. "
            "The setting must be turned on before anyone enters.",
            status=403,
        )


def get_entered_version_ids(entries: QuerySet[Entry]) -> dict[int, int]:
    """Return the version that each entry has handed in, by the entry's id.

    It is the version that plays. If none works, it is the newest upload that came in time, since a
    bot that does not run may still earn marks.
    """
    failed = Version.objects.filter(bot=OuterRef("bot"), number=OuterRef("failed_version_number"))
    entered = Coalesce(F("version"), Subquery(failed.values("pk")), F("latest_check__version"))
    return {pk: version for pk, version in entries.values_list("pk", entered) if version}


def get_collected_version(tournament: Tournament, bot_name: str) -> Version:
    require_collecting(tournament)
    entries = tournament.entries.filter(bot__name=bot_name, bot__house=False)
    version = Version.objects.filter(pk__in=get_entered_version_ids(entries).values()).first()
    if version is None:
        raise UserError("Nobody has handed in a bot with this name.", status=404)
    return version


def get_check(tournament: Tournament, version: Version) -> Check | None:
    """Return the version's finished check for this tournament, or else its initial one."""
    own_settings = tournament.field_values
    checks = version.checks.filter(Q(**own_settings) | Q(is_initial=True), report__isnull=False)
    return checks.order_by("is_initial").first()


def may_read_source(version: Version, user: User | AnonymousUser, **kwargs: object) -> bool:
    entries = _get_readable_entries(user).filter(bot=version.bot_id)
    return version.pk in get_entered_version_ids(entries).values()


def find_readable_positions(match: Match, user: User, **kwargs: object) -> list[int]:
    """Organisers read the logs of their own tournament's matches, and not a ladder's."""
    if match.kind != Match.Kind.TOURNAMENT or match.venue_id is None:
        return []
    entries = _get_readable_entries(user).filter(tournament__venue=match.venue_id)
    entered = match.participants.filter(version__in=entries.values("version"))
    return list(entered.values_list("position", flat=True))


def describe_version_use(version: Version, **kwargs: object) -> str:
    entries = _get_kept_entries().filter(bot=version.bot_id)
    for pk, version_id in get_entered_version_ids(entries).items():
        if version_id == version.pk:
            return (
                f"It was handed in to {entries.get(pk=pk).tournament.name}, which keeps its "
                f"entrants' source code until {KEEP_FOR.days} days after it has finished."
            )
    return ""


def find_kept_sources(bot: Bot, **kwargs: object) -> list[int]:
    return list(get_entered_version_ids(_get_kept_entries().filter(bot=bot)).values())


def delete_released_sources() -> None:
    """Delete what outlived its owner's account only because a tournament had collected it."""
    ownerless = Version.objects.filter(bot__house=False, bot__retired=True, bot__owners=None)
    stored = ownerless.exclude(source="").exclude(state=Version.State.BUILDING)
    kept = get_entered_version_ids(_get_kept_entries().filter(bot__in=stored.values("bot")))
    for pk, name in stored.exclude(pk__in=kept.values()).values_list("pk", "source"):
        delete_file(name)
        Version.objects.filter(pk=pk).update(source="")


def _get_collected_entries() -> QuerySet[Entry]:
    return Entry.objects.filter(tournament__collect_sources=True, bot__house=False)


def _get_readable_entries(user: User | AnonymousUser) -> QuerySet[Entry]:
    entries = _get_collected_entries()
    if not user.is_authenticated:
        return entries.none()
    return entries if user.is_superuser else entries.filter(tournament__venue__organisers=user)


def _get_kept_entries() -> QuerySet[Entry]:
    is_recent = Q(tournament__finished_at=None)
    is_recent |= Q(tournament__finished_at__gt=timezone.now() - KEEP_FOR)
    entries = _get_collected_entries().filter(is_recent)
    return entries.exclude(tournament__state=TournamentState.CANCELLED)
