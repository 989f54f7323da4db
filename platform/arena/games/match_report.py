"""The text and tables on a match's page. They come from stored results, never from replays."""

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
from viewer import formatting
from viewer.advantages import describe_advantages

# Reading all the games of a long match is too slow to repeat for every view of its page.
SWINGS_CACHE_SECONDS = 3600


def get_bot_names(match: Match) -> list[str]:
    """Return the participants' names. A bot that plays itself is named with its version."""
    participants = match.participants.all()
    bots = [each.bot.name for each in participants]
    return [
        f"{bot} v{each.version.number}" if bots.count(bot) > 1 else bot
        for bot, each in zip(bots, participants, strict=True)
    ]


def describe_outcome(match: Match) -> tuple[str, str] | None:
    """Return who won and why, or None if the match is still being played or was cancelled."""
    participants = match.participants.all()
    if match.state not in (Match.State.FINISHED, Match.State.VOID) or any(
        each.rank is None for each in participants
    ):
        return None
    names = get_bot_names(match)
    if match.state == Match.State.FINISHED and match.reason:
        # The tournament awarded this match, so its games do not explain its ranks.
        winners = [names[each.position] for each in participants if each.rank == 1]
        return (
            f"The match is awarded to {formatting.join_with_and(winners or ['nobody'])}.",
            match.reason,
        )
    ranked = sorted(participants, key=lambda each: each.rank or 0)
    first, second = ranked[:2]
    winner, loser = names[first.position], names[second.position]
    won_on = find_deciding_total([MatchTotals(p.wins, p.faults, p.points) for p in participants])
    if won_on is None:
        tied = formatting.join_with_and(
            names[each.position] for each in participants if each.rank == 1
        )
        return f"{tied} drew the match.", "They have the same number of wins, faults and points."

    reasons = [
        f"{names[each.position]} {FAULT_PHRASES[kind]} in {pluralise(times, 'game')}."
        for each in ranked
        for kind, times in each.stats.faults.items()
    ]
    # Describe the play, unless the runner-up's faults are enough to explain the result.
    if second.faults <= first.faults or second.faults < first.wins - second.wins:
        reasons += describe_advantages(winner, first.stats, loser, second.stats)
    if won_on == WonOn.GAMES:
        others = formatting.join_with_and(str(each.wins) for each in ranked[1:])
        margin = f"by {pluralise(first.wins, 'game')} to {others}"
    elif won_on == WonOn.FAULTS:
        margin = "with fewer faults"
    else:
        margin = f"by {pluralise(first.points - second.points, 'point')}"
    if won_on != WonOn.GAMES:
        reasons.insert(0, f"{winner} and {loser} won the same number of games.")
    return f"{winner} won {margin}.", " ".join(reasons)


def _divide(numerator: float, denominator: float) -> float:
    return numerator / denominator if denominator else 0


def _format_number(value: float, digits: int = 0) -> tuple[float, str]:
    return value, formatting.use_minus_sign(f"{value:,.{digits}f}")


def _format_made(made: int, bid: int) -> tuple[float, str]:
    return _divide(made, bid), f"{made:,} of {bid:,}" if bid else "none bid"


def _format_decision_time(stats: Stats) -> tuple[float, str]:
    ms = _divide(stats.ms, stats.decisions)
    return ms, f"{ms:.1f} ms" if ms >= 1 else "< 1 ms"


# Each function returns the value that sizes the bar, and the text to show.
MEASURES: dict[str, Callable[[Stats], tuple[float, str]]] = {
    "Points per round": lambda stats: _format_number(_divide(stats.points, stats.rounds), 1),
    "Contracts made": lambda stats: _format_made(stats.contracts_made, stats.contracts),
    "Average bid": lambda stats: _format_number(_divide(stats.bid, stats.rounds), 1),
    "Tricks per round": lambda stats: _format_number(_divide(stats.tricks, stats.rounds), 1),
    "Bags per round": lambda stats: _format_number(_divide(stats.bags, stats.rounds), 1),
    "Nils made": lambda stats: _format_made(stats.nils_made, stats.nils),
    "Faults": lambda stats: _format_number(sum(stats.faults.values())),
    "Time per decision": _format_decision_time,
}


def build_stats_rows(participants: Sequence[Participant]) -> list[dict[str, Any]]:
    """Return a row for each measure. A cell's `bar` is a percentage of the row's largest value."""
    stats = [each.stats for each in participants]
    rows = []
    for label, measure in MEASURES.items():
        measured = [measure(each) for each in stats]
        largest = max(value for value, _ in measured)
        cells = [
            {"text": text, "bar": round(100 * _divide(value, largest)) if value > 0 else 0}
            for value, text in measured
        ]
        rows.append({"label": label, "cells": cells})
    return rows


def build_game_row(game: Game, names: Sequence[str]) -> dict[str, Any]:
    summary = game.summary
    return {
        "game": game,
        "scores": [
            {"name": name, "score": formatting.use_minus_sign(score), "won": summary.won_by(bot)}
            for bot, (name, score) in enumerate(zip(names, summary.scores, strict=True))
        ],
        "faults": list(
            dict.fromkeys(f"{names[bot]} {FAULT_PHRASES[kind]}" for bot, kind in summary.faults)
        ),
    }


def build_board_rows(games: Sequence[Game], names: Sequence[str]) -> list[list[dict[str, Any]]]:
    by_board = groupby(games, lambda game: game.board)
    return [[build_game_row(game, names) for game in tables] for _, tables in by_board]


def build_swing_rows(match: Match) -> list[dict[str, Any]]:
    """Return the deals with the largest swings. The match must be over, since this is cached."""
    key = f"swings:{match.seed_hash}"
    largest: list[swings.Swing] | None = cache.get(key)
    if largest is None:
        results = match.games.values_list("result", flat=True)
        largest = swings.find_largest_swings(
            msgspec.convert(result, GameSummary) for result in results
        )
        cache.set(key, largest, SWINGS_CACHE_SECONDS)
    return [_build_swing_row(match, swing) for swing in largest]


def _build_swing_row(match: Match, swing: swings.Swing) -> dict[str, Any]:
    names, rules = get_bot_names(match), match.rules
    seat_names = formatting.get_seat_directions(rules)
    better_table, worse_table = swing.holdings[0].tables
    return {
        "swing": swing,
        "best": names[swing.best],
        "beaten": names[swing.beaten],
        "holdings": [
            (
                "–".join(seat_names[seat] for seat in rules.sides[rules.side_of(holding.seat)]),
                *holding.points,
            )
            for holding in swing.holdings
        ],
        "url": reverse("games:game", args=[match.pk, swing.board, worse_table])
        + f"#round={swing.round}&step=parting&beside={better_table}",
    }
