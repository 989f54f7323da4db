"""Looks up ladder ratings for tournaments that seed their entrants by Elo."""

from collections.abc import Iterable

from arena.bots.models import Version
from arena.ladders.models import MAIN_RULE_SET, Entry, Ladder, get_rating_source
from spades import Rules


def get_seeding_elos(versions: Iterable[Version], rules: Rules) -> dict[int, float]:
    """Return the Elo of each version by its id, and leave out the unrated versions.

    The ratings come from the standard ladder whose rules are most similar, or from the main ladder
    if that one has rated none of the users' bots. A version that has not played on the ladder gets
    its bot's current rating. Load the versions with their bots, to avoid a query for each.
    """
    versions = list(versions)
    sources = {version: get_rating_source(version.bot.name, version.digest) for version in versions}
    for ladder in _get_seeding_ladders(rules):
        rated = ladder.players.filter(source__in=sources.values(), boards__gt=0)
        by_source = dict(rated.values_list("source", "elo"))
        entries = Entry.objects.filter(ladder=ladder, bot__versions__in=versions)
        by_bot = dict(entries.filter(player__boards__gt=0).values_list("bot", "player__elo"))
        elos = {
            version.pk: by_source[source] if source in by_source else by_bot[version.bot_id]
            for version, source in sources.items()
            if source in by_source or version.bot_id in by_bot
        }
        # House bots play on every ladder, so their ratings are no reason to choose this one.
        rates_user_bot = any(version.pk in elos and not version.bot.house for version in versions)
        if rates_user_bot or ladder.rule_set == MAIN_RULE_SET:
            return elos
    return {}


def _get_seeding_ladders(rules: Rules) -> list[Ladder]:
    """Return the most similar standard ladder with the same `table` option, then the main one."""
    options = rules.to_dict()

    def count_differences(ladder: Ladder) -> int:
        return sum(value != options[name] for name, value in ladder.rule_options.items())

    standard = list(Ladder.objects.filter(closed_at=None).exclude(rule_set=""))
    similar = [ladder for ladder in standard if ladder.rule_options["table"] == options["table"]]
    main = [ladder for ladder in standard if ladder.rule_set == MAIN_RULE_SET]
    return sorted(similar, key=count_differences)[:1] + main
