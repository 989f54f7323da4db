"""A played match whose bots wrote notes and logs."""

from types import SimpleNamespace

from spades import Rules
from tests.site.factories import (
    make_bot,
    make_match,
    make_user,
    play_match,
    reckless_strategy,
    sensible_strategy,
)


def add_note(strategy, note):
    return lambda request: (strategy(request), note)


def make_played_match(boards=1, finish=True, rules=None, **options):
    """Play a match that Ada's bot wins. Each bot puts its owner's name in its notes and log."""
    ada, bob = make_user("ada"), make_user("bob")
    bots = make_bot("steady", ada), make_bot("wild", bob)
    rules = rules or Rules(max_rounds=2)
    match = make_match(*bots, boards=boards, rules=rules, open_ended=not finish, **options)
    strategies = [
        add_note(sensible_strategy, "note of ada"),
        add_note(reckless_strategy, "note of bob"),
    ]
    play_match(match, strategies=strategies, logs=["log of ada ø\n", "log of bob\n"])
    game_url = f"/matches/{match.pk}/games/1/0/"
    return SimpleNamespace(
        ada=ada,
        bob=bob,
        bots=bots,
        match=match,
        game_url=game_url,
        game_api_url=f"/api/v1{game_url}",
    )
