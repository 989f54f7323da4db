"""Reading all of a ladder's counted matches, a few at a time."""

from collections.abc import Iterator
from typing import NamedTuple

from django.contrib.auth.models import AnonymousUser

from arena.games.models import Game, Match, Participant
from arena.ladders.models import Ladder, get_rating_source
from matches.house_bots import ANCHOR_BOT

MATCHES_AT_ONCE = 100


class Side(NamedTuple):
    bot: str
    version: int
    player: int
    anchor: bool


class Result(NamedTuple):
    match: Match
    sides: list[Side]
    games: list[Game]


def iter_counted_matches(ladder: Ladder, after: int = 0) -> Iterator[Result]:
    """Oldest first. No query stays open between matches, however slowly they are read."""
    public = Match.objects.visible_to(AnonymousUser())
    counted = public.filter(venue=ladder.venue_id, state=Match.State.FINISHED, tallied=True)
    while matches := list(counted.filter(pk__gt=after).order_by("pk")[:MATCHES_AT_ONCE]):
        results = {match.pk: Result(match, [], []) for match in matches}
        sides = Participant.objects.filter(match__in=matches).values_list(
            "match", "bot__name", "version__number", "version__digest"
        )
        sources = {get_rating_source(name, digest) for _, name, _, digest in sides}
        players = dict(ladder.players.filter(source__in=sources).values_list("source", "pk"))
        for match, name, number, digest in sides:
            player = players[get_rating_source(name, digest)]
            results[match].sides.append(Side(name, number, player, name == ANCHOR_BOT))
        for game in Game.objects.filter(match__in=matches):
            results[game.match_id].games.append(game)
        yield from results.values()
        after = matches[-1].pk
