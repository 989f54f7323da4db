from random import Random

import pytest

from spades import Game, IllegalAction, Outcome, Rules, outcome_of
from tests.spades.positions import CLASSIC, act, build_deck

SOLO = Rules(table="solo")
ALL_SPADES_TO_THE_FIRST_SEAT = build_deck("23456789TJQKAS")


def play_round(game, bids):
    round = game.deal(ALL_SPADES_TO_THE_FIRST_SEAT)
    act(game, bids)
    while not round.is_over:
        game.apply(round.legal_actions()[0])
    return round


def test_the_deal_moves_clockwise_and_scores_and_bags_carry_over():
    game = Game(CLASSIC, first_dealer=3)
    rounds = [play_round(game, "6 1 1 1") for _ in range(3)]
    assert [(round.number, round.dealer) for round in rounds] == [(1, 3), (2, 0), (3, 1)]
    assert (rounds[2].scores, rounds[2].bags) == ((56, 56), (6, 6))
    assert (game.scores, game.bags) == ((32, 36), (2, 6))
    assert [line.points for line in game.sheet[2]] == [-24, -20]
    assert rounds[2].final_view()["scores"] == [32, 36]


def test_the_first_side_to_reach_the_target_wins():
    game = Game(Rules(target=130), first_dealer=3)
    play_round(game, "12 1 1 1")
    assert game.outcome() == Outcome((130, -20), (1, 2), "target")
    for refused in (lambda: game.deal(CLASSIC.deck), lambda: game.forfeit(0)):
        with pytest.raises(IllegalAction, match="The game is over"):
            refused()


def test_scores_are_compared_after_penalties():
    game = Game(Rules(target=30), first_dealer=3)
    play_round(game, "1 1 1 1")
    assert (game.scores, game.outcome()) == ((-69, -20), None)


@pytest.mark.parametrize(
    ("scores", "rounds", "faulted", "ending"),
    [
        ([499, 0, 0, 0], 9, [], None),
        ([510, 540, 0, 0], 9, [], ((2, 1, 3, 3), "target")),
        ([520, 520, 510, 0], 9, [], None),
        ([520, 520, 510, 0], 50, [], ((1, 1, 3, 4), "max_rounds")),
        ([10, 500, -30, 20], 50, [], ((3, 1, 4, 2), "target")),
        ([0, 0, 0, 0], 1, [2, 0], None),
        ([90, 50, 400, -10], 5, [2, 0, 1], ((3, 2, 4, 1), "fault")),
        ([90, 500, 400, -10], 5, [1], ((2, 4, 1, 3), "target")),
    ],
)
def test_a_game_ends_and_is_ranked_by_the_rules(scores, rounds, faulted, ending):
    outcome = outcome_of(SOLO, scores, rounds, faulted)
    assert (outcome and (outcome.ranks, outcome.reason)) == ending


def test_a_partners_fault_loses_the_game_at_once_even_before_the_deal():
    game = Game(CLASSIC)
    game.forfeit(2)
    assert game.outcome() == Outcome((0, 0), (2, 1), "fault")


def test_with_more_sides_the_game_goes_on_after_a_fault():
    game = Game(SOLO)
    game.forfeit(1)
    play_round(game, "3 3 3 3")
    assert (game.outcome(), game.forfeited) == (None, (1,))
    with pytest.raises(IllegalAction, match="already forfeited"):
        game.forfeit(1)
    with pytest.raises(IllegalAction, match="from 0 to 3, not 4"):
        game.forfeit(4)


def test_a_round_must_be_dealt_before_an_action_and_finished_before_the_next_deal():
    game = Game(CLASSIC)
    with pytest.raises(IllegalAction, match="No round has been dealt"):
        game.apply(3)
    game.deal(CLASSIC.deck)
    with pytest.raises(IllegalAction, match="must be finished before the next"):
        game.deal(CLASSIC.deck)


def test_a_round_played_through_its_own_apply_still_counts_in_its_game():
    game = Game(Rules(max_rounds=1))
    round = game.deal(CLASSIC.shuffled_deck(Random(1)))
    while not round.is_over:
        round.apply(round.legal_actions()[-1])
    assert game.outcome() == Outcome((-260, -260), (1, 1), "max_rounds")


def test_a_copy_of_a_game_is_independent():
    game = Game(CLASSIC)
    game.deal(CLASSIC.deck)
    copied = game.copy()
    while not copied.round.is_over:
        copied.apply(copied.round.legal_actions()[-1])
    assert copied.scores == (-260, -260)
    assert (game.scores, game.sheet, game.round.bids) == ((0, 0), (), [None] * 4)
