"""Choosing a gauntlet's opponents and their pass marks."""

from collections.abc import Mapping, Sequence

from django.db.models import Q, QuerySet

from arena.accounts.models import User
from arena.bots.models import Bot, Version
from arena.bots.names import fold_name
from arena.common.exceptions import UserError
from arena.tournaments.models import BEFORE_START, Opponent, Tournament
from arena.tournaments.services import entry_checks, practice, store
from arena.tournaments.services.audit_log import log_action
from arena.tournaments.services.notices import notify_entrants
from arena.tournaments.services.permissions import require_organiser, require_state
from arena.tournaments.services.revisions import new_revision
from ranking.tournaments.gauntlet import MAX_OPPONENTS


def get_choices(user: User | None, tournament: Tournament | None) -> QuerySet[Bot]:
    """Return the house bots, the user's own bots, and the opponents that the tournament has."""
    allowed = Q(house=True, retired=False)
    if user:
        allowed |= Q(pk__in=user.bots.filter(retired=False).values("pk"))
    if tournament:
        allowed |= Q(pk__in=[opponent.version.bot_id for opponent in tournament.opponents])
    return Bot.objects.filter(allowed).order_by("-house", "name")


def set_opponents(tournament: Tournament, names: Sequence[str], choices: QuerySet[Bot]) -> None:
    """Replace the opponents. Those that stay keep their versions and their pass marks."""
    if names and not tournament.is_gauntlet:
        raise UserError("Only a gauntlet has opponents.", "opponents")
    if tournament.is_gauntlet and not 1 <= len(names) <= MAX_OPPONENTS:
        raise UserError(
            f"A gauntlet needs from 1 to {MAX_OPPONENTS} opponents, such as house:counter.",
            "opponents",
        )
    old = {opponent.version.bot_id: opponent for opponent in tournament.opponent_set.all()}
    chosen: dict[int, Opponent] = {}
    for position, name in enumerate(names, 1):
        bot = _find_bot(name, choices)
        if bot.pk in chosen:
            raise UserError(f"{bot} is listed more than once. List each bot once.", "opponents")
        opponent = old.get(bot.pk) or Opponent(tournament=tournament, version=_get_version(bot))
        opponent.position = position
        chosen[bot.pk] = opponent
    if list(chosen) == list(old):
        return
    practice.discard_practice(tournament.entries.all())
    for opponent in chosen.values():
        opponent.save()
    tournament.opponent_set.exclude(version__bot__in=chosen).delete()
    store.clear_cached_properties(tournament)


def set_pass_marks(tournament: Tournament, pass_marks: Mapping[str, float]) -> None:
    """Replace all the pass marks, which are given by opponent's name."""
    by_name = {fold_name(opponent.name): opponent for opponent in tournament.opponents}
    for opponent in by_name.values():
        opponent.pass_mark = None
    for name, pass_mark in pass_marks.items():
        if fold_name(name) not in by_name:
            raise UserError(f"{name} has a pass mark, but is not an opponent.", "pass_marks")
        if not 0 <= pass_mark <= 1:
            raise UserError("A pass mark is a win share from 0 to 1, such as 0.4.", "pass_marks")
        by_name[fold_name(name)].pass_mark = pass_mark
    Opponent.objects.bulk_update(by_name.values(), ["pass_mark"])


def request_checks(tournament: Tournament) -> None:
    """Check each opponent under the tournament's rules, to warn of one that cannot play them."""
    for opponent in tournament.opponents:
        opponent.latest_check = entry_checks.request_check(tournament, opponent.version)
    Opponent.objects.bulk_update(tournament.opponents, ["latest_check"])


def update_versions(tournament: Tournament, user: User) -> None:
    """Move the opponents to their bots' live versions. Nothing else changes their versions."""
    require_organiser(tournament, user)
    with new_revision(tournament):
        require_state(tournament, "change its opponents", *BEFORE_START)
        outdated = [opponent for opponent in tournament.opponents if opponent.is_outdated]
        if not outdated:
            return
        for opponent in outdated:
            opponent.version = _get_version(opponent.version.bot)
            opponent.save(update_fields=["version"])
            log_action(tournament, user, f"changed an opponent to {opponent.version}")
        request_checks(tournament)
        practice.discard_practice(tournament.entries.all())
        notify_changed(tournament)


def notify_changed(tournament: Tournament) -> None:
    notify_entrants(tournament, f"The opponents in {tournament.name} have changed.")


def get_unplayable_reason(tournament: Tournament) -> str:
    """Say why an opponent will never be able to play, or return ""."""
    for opponent in tournament.opponents:
        version = opponent.version
        if version.files_deleted_at:
            return (
                f"The files of the opponent {version} have been deleted. "
                "Its owners can restore them by uploading the same source code again."
            )
        if not version.package and not version.is_pending:
            return f"The opponent {version} could not be built."
    return ""


def _find_bot(name: str, choices: QuerySet[Bot]) -> Bot:
    bot = Bot.objects.find(name)
    if bot is None or not choices.filter(pk=bot.pk).exists():
        raise UserError(
            f"{name} cannot be an opponent. Choose a house bot, such as house:counter, or one of "
            "your own bots.",
            "opponents",
        )
    return bot


def _get_version(bot: Bot) -> Version:
    # On a new arena, even the house bots are still being built.
    unfailed = bot.versions.with_files().exclude(state=Version.State.FAILED)
    version = bot.live_version or unfailed.order_by("number").last()
    if version is None:
        raise UserError(f"{bot} has no working version, so it cannot be an opponent.", "opponents")
    return version
