"""The figures of the report. These tests need no browser."""

from itertools import product
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matches.summary import board_results
from spades import Rules, score_side
from spar.questions import find_question
from tests.matches.games import any_rules, failing_at, play_casually, play_games
from viewer.boards import Boards
from viewer.report.causes import Causes, split_by_cause
from viewer.report.games import score_game
from viewer.report.sections import build_sections


def build_report(games, worst=5):
    boards = Boards()
    for number, game in enumerate(games):
        boards.add(game.replay, score_game(f"game-{number}", game.replay))
    sections = build_sections([[*board.values()] for board in boards.boards], worst)
    return {section.report.bot.name: section for section in sections}


def test_a_sets_cost_is_its_contract_and_the_tricks_that_earned_nothing():
    rules = Rules()
    assert split_by_cause(score_side(rules, 0, [4, 1, 3, 1], [3, 4, 3, 3])) == (60, -130, 0, 0)
    assert split_by_cause(score_side(rules, 0, [4, 1, 0, 1], [6, 4, 0, 3])) == (60, 0, -38, 100)


@pytest.mark.parametrize("nil_tricks", ["count", "bags"])
def test_the_causes_of_every_score_add_up_to_it(nil_tricks):
    rules = Rules(nil_tricks=nil_tricks)
    for bid, partner_bid, tricks, partner_tricks, blind in product(*[range(6)] * 4, [(), (0,)]):
        line = score_side(rules, 0, [bid, 1, partner_bid, 1], [tricks, 0, partner_tricks, 0], blind)
        assert sum(split_by_cause(line)) == line.worth


@settings(max_examples=15, derandomize=True, deadline=None)
@given(any_rules(), st.sampled_from([40, 500]), st.integers(0, 99))
def test_the_causes_add_up_to_the_matchs_points_per_deal(rules, target, seed):
    rules = rules.with_options([f"target={target}"])
    games = play_games(rules=rules, rounds=3, boards=range(1, 3), seed=str(seed))
    boards = board_results(game.summary for game in games)
    for name, section in build_report(games).items():
        bot, report = int(name[-1]), section.report
        lead = fmean(board.points[bot] for board in boards)
        causes = [report.causes[cause] for cause in Causes._fields]
        assert sum(cause.lead.value for cause in causes) == pytest.approx(lead)
        assert sum(cause.own - cause.others for cause in causes) == pytest.approx(lead)
        assert report.causes["total"].lead.value == pytest.approx(lead)
        assert report.own.bags == sum(game.summary.stats[bot].bags for game in games)
        assert report.wins == sum(game.summary.won_by(bot) for game in games)

        losses = []
        for board in boards:
            tables = [g.summary.deal_points for g in games if g.summary.board == board.board]
            for deal in zip(*tables, strict=False):
                totals = [*map(sum, zip(*deal, strict=True))]
                losses.append(max(totals) - totals[bot])
        expected = sorted(filter(None, losses), reverse=True)[:5]
        assert [deal.loss for deal in section.worst_deals] == expected


def bidding(bid):
    return lambda request: bid if request["type"] == "bid" else play_casually(request)


@pytest.mark.parametrize(
    ("bid", "cause", "words"),
    [
        (1, "bags", "When it bids 1, it takes 3."),
        (5, "sets", "When it bids 5, it takes 3."),
        (0, "nils", "Bid nil less often"),
    ],
)
def test_a_planted_weakness_is_what_to_fix_first(bid, cause, words):
    section = build_report(play_games(bidding(bid), bidding(3), rounds=3, boards=range(1, 6)))[
        "bot0"
    ]
    assert section.advice.cause == section.example.cause == cause
    assert words in section.advice.title + section.advice.text
    [results] = section.report.sorted_bids
    assert (results.bid, results.count) == (bid, 2 * section.report.own.deals)
    assert results.mean_tricks * results.count == pytest.approx(section.report.own.tricks)


def test_faults_come_first_and_their_boards_are_not_compared():
    games = play_games(failing_at(20), rules="three")
    section = build_report(games)["bot0"]
    _, fault = section.report.first_fault
    assert find_question(games[0].replay, fault.round, fault.step).request["id"] == 20
    assert (section.advice.cause, section.report.faults) == ("faults", {"illegal_action": 3})
    assert (section.report.causes, section.report.own.deals) == ({}, 3)


def test_without_the_other_table_a_deal_loses_what_its_sets_cost():
    [game, _] = play_games(bidding(6), rounds=1)
    section = build_report([game])["bot0"]
    [deal] = section.worst_deals
    assert (deal.rival, deal.cause) == (None, "sets")
    assert deal.loss == 120 + 10 * game.summary.stats[0].tricks
    assert "A table is missing from 1 of 1 board" in section.warning


def test_a_match_that_is_played_again_with_its_seed_gives_more_boards():
    report = build_report([*play_games(bidding(3)), *play_games(bidding(4))])["bot0"].report
    assert (report.games, len(report.boards), report.partial_boards) == (4, 2, 0)
