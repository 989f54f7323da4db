"""Prints reviews, for people and as JSON."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import asdict
from rich.table import Table
from rich.text import Text

from matches.replay import Replay
from matches.review import THRESHOLDS, DecisionReview, Review
from matches.review.schema import VERSION
from matches.wording import pluralise
from spades import Action
from spar.output import escape, join_command, make_console, make_table
from viewer.formatting import format_rules, get_seat_directions, get_seat_names, use_minus_sign
from viewer.report.decisions import (
    BotDecisions,
    DecisionTotals,
    Losses,
    PlacedDecision,
    find_worst,
    place_decisions,
)
from viewer.report.sections import format_points
from viewer.report.situations import (
    HABIT_PHRASES,
    SITUATION_TITLES,
    describe_position,
    name_action,
)
from viewer.result_text import describe_result

FORMAT = "spar-reviews"
VALUES_SHOWN = 4
MARK_STYLES = {"inaccuracy": "yellow", "mistake": "red", "blunder": "bold red"}
_COLUMNS = (">Luck", ">Bidding", ">Play", ">Inaccuracies", ">Mistakes", ">Blunders")


class ReviewedGame(NamedTuple):
    file: str
    replay: Replay
    review: Review


def print_reviews(games: Iterable[ReviewedGame], worst_count: int, paths: Sequence[Path]) -> None:
    """Print the worst decisions, and then the totals of one game's seats or of many games' bots."""
    console, totals = make_console(), DecisionTotals(worst_count)
    count, last = 0, None
    for game in games:
        if game.review.rounds:
            totals.add(*game)
            count, last = count + 1, game
    if not last or not totals.bots:
        print("No decision has been reviewed.")
        return
    worst = find_worst([each for bot in totals.bots.values() for each in bot.worst], worst_count)
    if worst:
        console.print("Worst decisions\n", style="bold")
    elif worst_count:
        print(f"No decision clearly lost {THRESHOLDS['inaccuracy']} points or more.\n")
    for decision in worst:
        _print_decision(decision, names_file=count > 1)
    if count == 1:
        print(escape(f"{last.file}: {describe_result(last.replay)}"))
        if not last.review.is_finished:
            rounds = pluralise(last.review.round_count, "round")
            print(f"This covers only {len(last.review.rounds)} of its {rounds}.")
    else:
        print(f"In {pluralise(count, 'game')}, with luck, bidding and play in points per hand:")
    console.line()
    console.print(_make_seat_table(last) if count == 1 else _make_bot_table(totals))
    console.print(
        "\nLuck is what the side's cards were worth when they were dealt. Bidding and play are "
        "the points lost against the best actions. Each ± is a 95% interval."
    )
    if count == 1 and _is_file(last.file):
        print(escape(f"To see every verdict, run: {join_command(['spar', 'view', last.file])}"))
    else:
        shown = join_command(paths) if len(paths) <= 3 else "REPLAY..."
        command = f"spar report {shown} --output report.html"
        print(escape(f"To see what to improve, and watch the worst decisions, run: {command}"))
    if not all(_is_file(each.file) for each in worst):
        print("To use spar ask on a game in an archive, unpack the archive first.")


def _is_file(name: str) -> bool:
    """Whether a replay has its own file, and is not in an archive."""
    return os.path.isfile(name)  # noqa: PTH113 - Path.is_file raises for a name that is too long.


def _print_decision(decision: PlacedDecision, names_file: bool) -> None:
    review, rules = decision.review, decision.bot.rules
    player = f"{get_seat_directions(rules)[review.seat]} ({escape(decision.bot.label)})"
    make_console().print(
        Text.assemble(
            (str(review.mark).capitalize(), MARK_STYLES[str(review.mark)]),
            f" in round {review.round}: {player} {describe_choice(review)}",
        )
    )
    rows = {"Game": decision.file} if names_file else {}
    rows |= describe_position(rules, decision.request) | {"Values": _format_values(review)}
    if _is_file(decision.file):
        place = join_command([decision.file, "--round", review.round, "--step", decision.step])
        rows.pop("Game", None)
        rows |= {"Watch": f"spar view {place}", "Ask": f"spar ask BOT {place}"}
    for name, text in rows.items():
        print(escape(f"  {name:<7}{text}"))
    print()


def describe_choice(review: DecisionReview) -> str:
    played, best = (name_action(review.type, each) for each in (review.played, review.best))
    return f"chose {played} over {best}, and lost {review.loss:.0f} ± {review.error:.0f} points."


def _format_values(review: DecisionReview) -> str:
    """List the best actions and the one played, each with its distance from the best."""
    groups: dict[float, list[Action]] = {}
    for value in review.values:
        groups.setdefault(value.points - review.values[0].points, []).append(value.action)
    return ", ".join(
        "/".join(name_action(review.type, action) for action in actions)
        + f" ({format_points(points) if place else 'best'})"
        for place, (points, actions) in enumerate(groups.items())
        if place < VALUES_SHOWN or review.played in actions
    )


def _make_seat_table(game: ReviewedGame) -> Table:
    table = make_table("Seat", "Player", *_COLUMNS)
    directions, names = get_seat_directions(game.replay.rules), get_seat_names(game.replay)
    for each in game.review.players:
        table.add_row(
            directions[each.seat],
            escape(names[each.seat]),
            *map(format_points, (each.luck, -each.bidding, -each.play)),
            *map(str, (each.inaccuracies, each.mistakes, each.blunders)),
        )
    return table


def _make_bot_table(totals: DecisionTotals) -> Table:
    """Rank the bots within each set of rules, since losses under different rules do not compare."""
    rules = {bot.rules: format_rules(bot.rules) for bot in totals.bots}
    is_mixed = len(rules) > 1
    table = make_table("Player", *(["Rules"] if is_mixed else []), ">Games", *_COLUMNS)
    for bot, each in sorted(
        totals.bots.items(), key=lambda item: (rules[item[0].rules], item[1].overall.mean)
    ):
        table.add_row(
            escape(bot.label),
            *([rules[bot.rules]] if is_mixed else []),
            f"{each.games:,}",
            *(
                format_points(total / each.hands)
                for total in (each.luck, -each.bidding, -each.play)
            ),
            *(f"{each.overall.marks[mark]:,}" for mark in THRESHOLDS),
        )
    return table


def print_bot_decisions(decisions: BotDecisions, warnings: Sequence[str]) -> None:
    """Print the review's part of a bot's section in `spar report`."""
    console = make_console()
    console.print("\nWhat its decisions cost", style="bold")
    console.print(" ".join(filter(None, [decisions.summary, decisions.advice])))
    for warning in warnings:
        console.print(warning, style="yellow")
    table = make_table("Situation", ">Decisions", ">Loss each", ">Share", "Costliest habit")
    for name, losses in decisions.situations:
        table.add_row(
            SITUATION_TITLES[name],
            f"{losses.count:,}",
            losses.format_mean(),
            f"{decisions.get_share(losses):.0%}",
            HABIT_PHRASES.get(losses.habit or ""),
        )
    console.line()
    console.print(table)
    if decisions.worst:
        console.print("\nWorst decisions", style="bold")
    for each in decisions.worst:
        review, direction = each.review, get_seat_directions(each.bot.rules)[each.review.seat]
        place = f"{each.file}, round {review.round}, step {each.step}"
        print(escape(f"{use_minus_sign(-round(review.loss)):>5}  {place}"))
        print(f"{'':7}{SITUATION_TITLES[each.situation]}: {direction} {describe_choice(review)}")


def build_json(games: Iterable[ReviewedGame]) -> dict[str, Any]:
    """Return one form for any number of games: flat lists, whose rows name their `replay`."""
    lists: dict[str, list[Any]] = {"games": [], "players": [], "rounds": [], "decisions": []}
    for file, replay, review in games:
        name = {"replay": file}
        about = {"game": review.game, "round_count": review.round_count}
        lists["games"].append(name | about | {"finished": review.is_finished})
        lists["players"] += (name | asdict(each) for each in review.players)
        lists["rounds"] += (name | asdict(each) for each in review.rounds)
        lists["decisions"] += map(describe_decision, place_decisions(file, replay, review))
    return {"format": FORMAT, "version": VERSION} | lists


def describe_decision(decision: PlacedDecision) -> dict[str, Any]:
    return asdict(decision.review) | {
        "replay": decision.file,
        "step": decision.step,
        "fragment": decision.fragment,
        "bot": decision.bot.name,
        "situation": decision.situation,
    }


def describe_bot_decisions(decisions: BotDecisions, warnings: Sequence[str]) -> dict[str, Any]:
    return {
        "games": decisions.games,
        "hands": decisions.hands,
        **_describe_losses(decisions.overall),
        "situations": {name: _describe_losses(each) for name, each in decisions.situations},
        "worst_decisions": [*map(describe_decision, decisions.worst)],
        "warnings": warnings,
    }


def _describe_losses(losses: Losses) -> dict[str, Any]:
    return {
        "decisions": losses.count,
        "loss": losses.mean,
        "error": losses.error,
        "marks": {mark: losses.marks[mark] for mark in THRESHOLDS},
        "habit": losses.habit,
    }
