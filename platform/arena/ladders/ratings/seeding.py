"""Ratings for those who seed by them."""

from collections.abc import Iterable

from arena.bots.models import Version
from arena.ladders.models import Entry, Ladder, get_rating_source
from spades import Rules


def get_seeding_elos(versions: Iterable[Version], rules: Rules) -> dict[int, float]:
    """Elo by version id, from the standard ladder for these rules, or else the classic one.

    A version that has not played there takes its bot's present rating. Unrated ones are left out.
    Load the versions with their bots.
    """
    versions = list(versions)
    for ladder in _nearest_ladders(rules):
        sources = {
            version: get_rating_source(version.bot.name, version.digest) for version in versions
        }
        rated = ladder.players.filter(source__in=sources.values(), boards__gt=0)
        by_source = dict(rated.values_list("source", "elo"))
        entered = Entry.objects.filter(ladder=ladder, bot__versions__in=versions)
        by_bot = dict(entered.filter(player__boards__gt=0).values_list("bot", "player__elo"))
        found = {
            version.pk: by_source[source] if source in by_source else by_bot[version.bot_id]
            for version, source in sources.items()
            if source in by_source or version.bot_id in by_bot
        }
        # House bots are on every ladder, and do not make it the one that knows these entrants.
        if any(version.pk in found and not version.bot.house for version in versions):
            return found
        if ladder.rule_set == "classic":
            return found
    return {}


def _nearest_ladders(rules: Rules) -> list[Ladder]:
    """Those for the same table, most alike first, and the classic one last."""
    options = rules.to_dict()

    def differences(ladder: Ladder) -> int:
        return sum(value != options[name] for name, value in ladder.rule_options.items())

    standard = list(Ladder.objects.filter(closed_at=None).exclude(rule_set=""))
    alike = [ladder for ladder in standard if ladder.rule_options["table"] == options["table"]]
    classic = [ladder for ladder in standard if ladder.rule_set == "classic"]
    return sorted(alike, key=differences)[:1] + classic
