"""The engine alone, compared with OpenSpiel's C++ driven from Python."""

import time
from collections.abc import Callable
from random import Random

import pyspiel

from benchmarks.report import report
from spades import Knowledge, Round, Rules

RULES = Rules()
OPEN_SPIEL = pyspiel.load_game("spades")
random = Random(1)


def play_spar_round() -> None:
    round = Round(RULES, RULES.shuffled_deck(random))
    while not round.is_over:
        round.apply(random.choice(round.legal_actions()))
    round.score_lines()


def play_open_spiel_round() -> None:
    state = OPEN_SPIEL.new_initial_state()
    # Dealing a shuffled deck is quicker than asking for each chance node's outcomes.
    for card in random.sample(range(52), 52):
        state.apply_action(card)
    while not state.is_terminal():
        state.apply_action(random.choice(state.legal_actions()))
    state.returns()


def rate(work: Callable[[], object], times: int) -> float:
    """Calls per CPU second, in the best of five runs."""
    seconds = []
    for _ in range(5):
        started = time.process_time()
        for _ in range(times):
            work()
        seconds.append(time.process_time() - started)
    return times / min(seconds)


def main() -> None:
    round = Round(RULES, RULES.shuffled_deck(random))
    while len(round.history) < 6:
        round.apply(random.choice(round.legal_actions()))
    request = round.request()
    knowledge = Knowledge(RULES, request)

    def rebuild() -> None:
        Round.from_request(RULES, request, knowledge.guess(random))

    spar_rate, open_spiel_rate = rate(play_spar_round, 1000), rate(play_open_spiel_round, 1000)
    rows = [
        (
            "Random classic rounds",
            f"{spar_rate:,.0f}",
            f"{open_spiel_rate:,.0f}",
            f"{spar_rate / open_spiel_rate:.2f}",
        ),
        ("Copies, after six tricks", f"{rate(round.copy, 10_000):,.0f}", "", ""),
        ("Guesses made and rebuilt, after six tricks", f"{rate(rebuild, 500):,.0f}", "", ""),
    ]
    report("The engine, per CPU second", ("Work", "spades", "OpenSpiel", "Ratio"), rows)


if __name__ == "__main__":
    main()
