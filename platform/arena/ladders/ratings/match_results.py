"""Reads all the matches that count towards a ladder's ratings, in batches."""

from collections.abc import Iterator
from typing import NamedTuple

from django.contrib.auth.models import AnonymousUser

from arena.games.models import Game, Match, Participant
from arena.ladders.models import Ladder, get_rating_source
from matches.house_bots import ANCHOR_BOT

BATCH_SIZE = 100


class RatedSide(NamedTuple):
    bot_name: str
    version_number: int
    player_id: int
    is_anchor: bool


class RatedMatch(NamedTuple):
    match: Match
    sides: list[RatedSide]
    games: list[Game]


def iter_counted_matches(ladder: Ladder, after: int = 0) -> Iterator[RatedMatch]:
    """Yield the counted matches whose id is greater than `after`, oldest first.

    No database cursor stays open between matches, so the caller can read as slowly as it likes.
    """
    public = Match.objects.visible_to(AnonymousUser())
    counted = public.filter(venue=ladder.venue_id, state=Match.State.FINISHED, tallied=True)
    while matches := list(counted.filter(pk__gt=after).order_by("pk")[:BATCH_SIZE]):
        results = {match.pk: RatedMatch(match, [], []) for match in matches}
        sides = Participant.objects.filter(match__in=matches).values_list(
            "match", "bot__name", "version__number", "version__digest"
        )
        sources = {get_rating_source(name, digest) for _, name, _, digest in sides}
        player_ids = dict(ladder.players.filter(source__in=sources).values_list("source", "pk"))
        for match_id, name, number, digest in sides:
            player_id = player_ids[get_rating_source(name, digest)]
            results[match_id].sides.append(RatedSide(name, number, player_id, name == ANCHOR_BOT))
        for game in Game.objects.filter(match__in=matches):
            results[game.match_id].games.append(game)
        yield from results.values()
        after = matches[-1].pk
