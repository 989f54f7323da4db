"""Whether game reviews are right, and how long they take.

    python -m benchmarks.review [blunders] [bots] [close] [rules] [time]

With no arguments it measures them all, in about 90 minutes of one core.
"""

import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from random import Random

import numpy as np

from benchmarks.report import report
from bots.house.expert.analyst.chances import Stakes, Values
from bots.house.expert.analyst.search import Search
from matches.clock import Clock
from matches.in_process import play_in_process
from matches.replay import Replay
from matches.review import THRESHOLDS, DecisionReview
from matches.review.analysis import _list_positions, load_networks, review_game
from matches.review.verdict import judge
from matches.settings import MatchSettings
from spades import (
    ORDER,
    RULE_SETS,
    SPADES,
    SUIT,
    Action,
    Knowledge,
    Round,
    Rules,
    beats,
    winning_card,
)
from spades.batch import BatchRounds
from spades.encoding import decode_action, encode_action
from spar.training import HouseBot

SEED = "review"
CLASSIC = Rules()
PLANTED, POSITIONS, REFERENCE_DEALS = 150, 1_000_000, 600
# The closer two bots are, the more rounds it takes to order them.
ROUNDS = {"random": 30, "rulebook": 80, "counter": 140, "search": 140, "expert": 60}
CLOSE_BOARDS, CLOSE_EFFORT = 50, 0.25
OWN_DECISIONS = 600


def play_good_rounds() -> Iterator[tuple[Round, Action]]:
    """Yield each position and its action, in first rounds between copies of the expert's policy."""
    random, tables = Random(SEED), np.arange(500)
    while True:
        decks = [CLASSIC.shuffled_deck(random) for _ in tables]
        batch, steps = BatchRounds(CLASSIC, len(tables)), []
        batch.number[:] = 1
        batch.deal(tables, np.array([[ORDER[card] for card in deck] for deck in decks]))
        while batch.tricks_played[0] < CLASSIC.tricks:
            steps.append(load_networks().choose_actions(batch))
            batch.apply(steps[-1])
        for deck, indexes in zip(decks, np.transpose(steps).tolist(), strict=True):
            round = Round(CLASSIC, deck, 0)
            for action in map(decode_action, indexes):
                yield round, action
                round.apply(action)


def find_blunders(round: Round, played: Action) -> Iterator[tuple[str, str]]:
    """Yield the kinds of blunder that the last seat of a trick could make instead, and the card."""
    if len(round.trick) != CLASSIC.seats - 1 or beats(
        str(played), best := winning_card(round.trick)
    ):
        return
    request = round.request()
    seat, partner, bids, tricks = (
        request["seat"],
        (request["seat"] + 2) % 4,
        round.bids,
        round.tricks,
    )
    winners = [card for card in request["legal"] if beats(card, best)]
    if winners and bids[seat] == 0 and tricks[seat] == 0:
        yield "Breaking one's own nil", winners[0]
    trumps = [card for card in request["hand"] if SUIT[card] == SPADES]
    # Otherwise wasting a trump can be right: it covers a nil, or avoids a bag.
    needs_more = (
        bids[seat]
        and bids[partner]
        and round.contracts[request["side"]] > tricks[seat] + tricks[partner] + 1
    )
    if needs_more and best == round.trick[1] and len(trumps) == 1 and trumps[0] in winners:
        is_sure = not any(beats(card, trumps[0]) for card in Knowledge(CLASSIC, request).unseen)
        yield (
            f"Overtaking with the last trump, {'a sure' if is_sure else 'not a sure'} trick",
            trumps[0],
        )


def compute_reference_loss(round: Round, played: Action, blunder: Action) -> float:
    """Compare two actions by playing many sampled deals to the end, without the value network."""
    search = Search(load_networks(), CLASSIC, round.request(), 1)
    rows = np.array([search.find(played), search.find(blunder)])
    good, bad = search.try_actions(rows, REFERENCE_DEALS, CLASSIC.tricks)[0].mean(axis=1)
    return float(good - bad)


def measure_blunders() -> None:
    verdicts: dict[str, list[tuple[DecisionReview, float]]] = defaultdict(list)
    for round, played in islice(play_good_rounds(), POSITIONS):
        for kind, card in find_blunders(round, played):
            if len(verdicts[kind]) < PLANTED:
                verdict = judge(load_networks(), CLASSIC, round.request(), card, 0, 1.0)
                loss = compute_reference_loss(round, played, card)
                verdicts[kind] += [(verdict, loss)] if verdict else []
    rows = []
    for kind, found in sorted(verdicts.items()):
        groups = {
            "All": [each for each, _ in found],
            "20 or more": [each for each, loss in found if loss >= THRESHOLDS["mistake"]],
            "Under 8": [each for each, loss in found if loss < THRESHOLDS["inaccuracy"]],
        }
        rows += [
            (kind, cost, len(each), *count_marks(each)) for cost, each in groups.items() if each
        ]
    header = "Kind", "Cost in long playouts", "Planted", "Marked", "Mistake or blunder"
    report("Planted blunders", header, rows)


def count_marks(decisions: list[DecisionReview]) -> tuple[str, str]:
    marked = statistics.mean(each.mark is not None for each in decisions)
    serious = statistics.mean(each.mark in ("mistake", "blunder") for each in decisions)
    return f"{marked:.1%}", f"{serious:.1%}"


def play(rules: Rules, names: list[str]) -> Iterator[Replay]:
    """Yield one game for each board."""
    bots = [(name, HouseBot(f"house:{name}", rules, seed)) for seed, name in enumerate(names)]
    for board in range(1, 1000):
        games = play_in_process(MatchSettings(rules, Clock(), SEED), bots, range(board, board + 1))
        yield next(iter(games)).replay


def compute_real_loss(replay: Replay, decision: DecisionReview) -> float:
    """Play both actions to the end of the real deal, by the expert's policy, and compare them."""
    round = _list_positions(replay, decision.round)[decision.index].round
    rounds = BatchRounds.from_round(round).take(np.zeros(2, np.int64))
    stakes, choose = Stakes(rounds), load_networks().choose_actions
    rounds.apply(np.array([encode_action(decision.best), encode_action(decision.played)]))
    while rounds.tricks_played[0] < CLASSIC.tricks:
        rounds.apply(choose(rounds))
    best, played = stakes.score(rounds)[0, CLASSIC.side_of(decision.seat)]
    return float(best - played)


def measure_bot(name: str) -> tuple[object, ...]:
    rounds: dict[tuple[int, int], list[DecisionReview]] = defaultdict(list)
    real_losses = []
    for replay in play(CLASSIC, [name, "counter"]):
        seats = [seat for seat, bot in enumerate(replay.seating) if bot == 0]
        for each in review_game(replay, seats).decisions:
            rounds[replay.board, each.round].append(each)
            real_losses += [compute_real_loss(replay, each)] if each.mark else []
        if len(rounds) >= ROUNDS[name]:
            break
    decisions = [each for round in rounds.values() for each in round]
    loss = statistics.mean(each.loss for each in decisions)
    # The decisions of one round are not independent, so the interval is taken over rounds.
    residuals = [sum(each.loss - loss for each in round) for round in rounds.values()]
    margin = 1.96 * statistics.stdev(residuals) * len(rounds) ** 0.5 / len(decisions)
    claimed = statistics.mean(each.loss for each in decisions if each.mark)
    real_margin = 1.96 * statistics.stdev(real_losses) / len(real_losses) ** 0.5
    marked = f"{claimed:.0f}", f"{statistics.mean(real_losses):.0f} ± {real_margin:.0f}"
    return name, len(decisions), f"{loss:.2f} ± {margin:.2f}", *count_marks(decisions), *marked


def measure_bots() -> None:
    header = "Bot", "Decisions", "Loss per decision", "Marked", "Mistake or blunder"
    header += "Mean marked loss", "With the real cards"
    report("The house bots, each against counter", header, map(measure_bot, ROUNDS))


def measure_close_bots() -> None:
    """These two lose so nearly the same that it takes many games, and the same deals, to tell."""
    names, boards = ("counter", "search"), range(1, CLOSE_BOARDS + 1)
    bots = [(name, HouseBot(f"house:{name}")) for name in names]
    losses, decisions, points, rounds, wins = np.zeros((5, len(names), len(boards)))
    for game in play_in_process(MatchSettings(CLASSIC, Clock(), f"{SEED}-close"), bots, boards):
        replay, board = game.replay, game.replay.board - 1
        for each in review_game(replay, effort=CLOSE_EFFORT).decisions:
            losses[replay.seating[each.seat], board] += each.loss
            decisions[replay.seating[each.seat], board] += 1
        for side, bot in enumerate(replay.seating[: len(names)]):
            points[bot, board] += replay.result.scores[side]
            rounds[bot, board] += len(replay.rounds)
            wins[bot, board] += replay.result.ranks[side] == 1
    rows = [
        ("Decisions", *map(round, decisions.sum(axis=1)), ""),
        ("Loss per decision", *compare_rates(losses, decisions)),
        ("Points per round", *compare_rates(points, rounds)),
        ("Games won", *map(round, wins.sum(axis=1)), ""),
    ]
    report("Two close bots, in the same games", ("", *names, "Difference"), rows)


def compare_rates(totals: Values, counts: Values) -> tuple[str, str, str]:
    """Return two bots' rates and their difference, from arrays by bot and by board."""
    rates = totals.sum(axis=1) / counts.sum(axis=1)
    residuals = (totals - rates[:, None] * counts) / counts.mean(axis=1, keepdims=True)
    margin = 1.96 * np.std(residuals[0] - residuals[1], ddof=1) / totals.shape[1] ** 0.5
    return f"{rates[0]:.2f}", f"{rates[1]:.2f}", f"{rates[0] - rates[1]:.2f} ± {margin:.2f}"


def measure_other_rules() -> None:
    rows = []
    for name, rules in {**RULE_SETS, "blind_nil=always": Rules(blind_nil="always")}.items():
        decisions: list[DecisionReview] = []
        games = play(rules, ["expert"] * len(rules.sides))
        while len(decisions) < OWN_DECISIONS:
            decisions += review_game(next(games)).decisions
        rows.append((name, len(decisions), *count_marks(decisions)))
    header = "Rules", "Decisions", "Marked", "Mistake or blunder"
    report("The expert's own decisions, against itself", header, rows)


def time_review(rules: Rules, name: str) -> str:
    rules = rules.with_options(["target=5000", "max_rounds=10"])
    replay = next(play(rules, [name] * len(rules.sides)))
    started = time.process_time()
    review_game(replay)
    return f"{time.process_time() - started:.0f}"


def measure_time() -> None:
    """Random play is usually the slowest, since more of its decisions may deserve a mark."""
    rule_sets = {
        **RULE_SETS,
        "jokers, blind nil": Rules(jokers=True, blind_nil="always"),
        "jokers, blind nil, team bid": Rules(jokers=True, blind_nil="always", team_bidding=True),
    }
    bots = "rulebook", "random"
    rows = [(name, *(time_review(rules, bot) for bot in bots)) for name, rules in rule_sets.items()]
    report("CPU seconds for a review of 10 rounds", ("Rules", *bots), rows)


def main() -> None:
    parts = {
        "blunders": measure_blunders,
        "bots": measure_bots,
        "close": measure_close_bots,
        "rules": measure_other_rules,
        "time": measure_time,
    }
    if not set(sys.argv[1:]) <= set(parts):
        sys.exit(__doc__)
    for name in sys.argv[1:] or parts:
        parts[name]()


if __name__ == "__main__":
    main()
