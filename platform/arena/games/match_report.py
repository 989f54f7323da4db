"""A match as its pages tell it, from stored figures. Nothing here reads a replay."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

import msgspec
from django.core.cache import cache
from django.urls import reverse

from arena.games import swings
from arena.games.models import Game, Match, Participant
from matches.faults import FAULT_PHRASES
from matches.summary import GameSummary, Stats
from matches.wording import pluralise
from spades.match_scoring import MatchTotals, WonOn, find_deciding_total
from viewer import formatting, result_text

# A long duel's summaries take too long to read for every view of its page.
SWINGS_KEPT_SECONDS = 3600


def get_bot_names(match: Match) -> list[str]:
    """Each participant's, with its version where a bot plays another version of itself."""
    parts = match.participants.all()
    bots = [part.bot.name for part in parts]
    return [
        f"{bot} v{part.version.number}" if bots.count(bot) > 1 else bot
        for bot, part in zip(bots, parts, strict=True)
    ]


def describe_outcome(match: Match) -> tuple[str, str] | None:
    """Who won, and why. None until all its boards are in, and for a cancelled match."""
    parts = match.participants.all()
    if match.state not in (Match.State.FINISHED, Match.State.VOID) or any(
        part.rank is None for part in parts
    ):
        return None
    called = get_bot_names(match)
    if match.state == Match.State.FINISHED and match.reason:
        # Its tournament has ruled on it, so its games do not explain its ranks.
        firsts = [called[part.position] for part in parts if part.rank == 1]
        return (
            f"The match is awarded to {formatting.join_with_and(firsts or ['nobody'])}.",
            match.reason,
        )
    ranked = sorted(parts, key=lambda part: part.rank or 0)
    first, second = ranked[:2]
    winner, loser = called[first.position], called[second.position]
    won_on = find_deciding_total([MatchTotals(p.wins, p.faults, p.points) for p in parts])
    if won_on is None:
        level = formatting.join_with_and(called[part.position] for part in parts if part.rank == 1)
        return f"{level} finished level.", "They are equal in games, in faults and in points."

    reasons = [
        f"{called[part.position]} {FAULT_PHRASES[kind]} in {pluralise(times, 'game')}."
        for part in ranked
        for kind, times in part.stats.faults.items()
    ]
    if second.faults <= first.faults or second.faults < first.wins - second.wins:
        reasons += result_text.describe_advantages(winner, first.stats, loser, second.stats)
    if won_on == WonOn.GAMES:
        others = formatting.join_with_and(str(part.wins) for part in ranked[1:])
        how = f"by {pluralise(first.wins, 'game')} to {others}"
    elif won_on == WonOn.FAULTS:
        how = "with fewer faults, level on games"
    else:
        how = f"by {pluralise(first.points - second.points, 'point')}, level on games"
    return f"{winner} won {how}.", " ".join(reasons)


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0


def _number(value: float, digits: int = 0) -> tuple[float, str]:
    return value, formatting.use_minus_sign(f"{value:,.{digits}f}")


def _share(part: int, whole: int) -> tuple[float, str]:
    return _ratio(part, whole), f"{part:,} of {whole:,}" if whole else "none bid"


def _pace(stats: Stats) -> tuple[float, str]:
    ms = _ratio(stats.ms, stats.decisions)
    return ms, f"{ms:.1f} ms" if ms >= 1 else "< 1 ms"


MEASURES: dict[str, Callable[[Stats], tuple[float, str]]] = {
    "Points a round": lambda stats: _number(_ratio(stats.points, stats.rounds), 1),
    "Contracts made": lambda stats: _share(stats.contracts_made, stats.contracts),
    "Bid a round": lambda stats: _number(_ratio(stats.bid, stats.rounds), 1),
    "Tricks a round": lambda stats: _number(_ratio(stats.tricks, stats.rounds), 1),
    "Bags a round": lambda stats: _number(_ratio(stats.bags, stats.rounds), 1),
    "Nils made": lambda stats: _share(stats.nils_made, stats.nils),
    "Faults": lambda stats: _number(sum(stats.faults.values())),
    "Time a decision": _pace,
}


def build_stats_rows(parts: Sequence[Participant]) -> list[dict[str, Any]]:
    """A row for each measure. A cell's `bar` is its value as a percentage of the row's greatest."""
    stats = [part.stats for part in parts]
    rows = []
    for label, measure in MEASURES.items():
        measured = [measure(each) for each in stats]
        most = max(value for value, _ in measured)
        cells = [
            {"text": text, "bar": round(100 * _ratio(value, most)) if value > 0 else 0}
            for value, text in measured
        ]
        rows.append({"label": label, "cells": cells})
    return rows


def build_game_row(game: Game, called: Sequence[str]) -> dict[str, Any]:
    summary = game.summary
    return {
        "game": game,
        "scores": [
            {"name": name, "score": formatting.use_minus_sign(score), "won": summary.won_by(bot)}
            for bot, (name, score) in enumerate(zip(called, summary.scores, strict=True))
        ],
        "faults": list(
            dict.fromkeys(f"{called[bot]} {FAULT_PHRASES[kind]}" for bot, kind in summary.faults)
        ),
    }


def build_board_rows(games: Sequence[Game], called: Sequence[str]) -> list[list[dict[str, Any]]]:
    by_board = groupby(games, lambda game: game.board)
    return [[build_game_row(game, called) for game in tables] for _, tables in by_board]


def build_swing_rows(match: Match) -> list[dict[str, Any]]:
    """For a match that is over."""
    key = f"swings:{match.seed_hash}"
    found: list[swings.Swing] | None = cache.get(key)
    if found is None:
        results = match.games.values_list("result", flat=True)
        found = swings.find_largest_swings(
            msgspec.convert(result, GameSummary) for result in results
        )
        cache.set(key, found, SWINGS_KEPT_SECONDS)
    return [_swing_row(match, swing) for swing in found]


def _swing_row(match: Match, swing: swings.Swing) -> dict[str, Any]:
    called, rules = get_bot_names(match), match.rules
    places = formatting.get_seat_directions(rules)
    better, worse = swing.holdings[0].tables
    return {
        "swing": swing,
        "best": called[swing.best],
        "worst": called[swing.worst],
        "holdings": [
            ("–".join(places[seat] for seat in rules.sides[rules.side_of(held.seat)]), *held.points)
            for held in swing.holdings
        ],
        "url": reverse("games:game", args=[match.pk, swing.board, worse])
        + f"#round={swing.round}&step=parting&beside={better}",
    }
