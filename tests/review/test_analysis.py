"""What a review covers, and whether its verdicts are right."""

from random import Random

import pytest
from msgspec.structs import replace

from matches.replay import Action, GameResult, Playback, RoundRecord
from matches.review import THRESHOLDS, ReviewError
from matches.review.analysis import load_networks, review_game, review_round
from matches.review.verdict import choose_mark, judge
from spades import Game, Knowledge, Rules
from spades.determinization import Determinization
from tests.matches.games import failing_at, play_games
from tests.spades.positions import QUICK_VARIANTS, act, deal, describe_changes

QUICK = 0.01
for_each_rule_option = pytest.mark.parametrize("rules", QUICK_VARIANTS, ids=describe_changes)


def judge_action(round, action):
    return judge(load_networks(), round.rules, round.request(), action, 0, 1.0)


def list_requests(replay):
    playback = Playback(replay)
    return [playback.game.round.request() for event in playback if isinstance(event, Action)]


def deal_again(replay, request, random):
    """Return a game of one round that reaches this request, but with other hidden cards."""
    rules, game = replay.rules, Game(replay.rules, request["dealer"])
    past = Determinization(rules, request, Knowledge(rules, request).guess(random))
    round, actions = game.deal(deck := past.build_deck()), []
    while not round.is_over:
        action = past.pop_action(round.due, round.decision)
        action = round.legal_actions()[-1] if action is None else action
        actions.append(Action(round.due, round.decision, action))
        game.apply(action)
    record = RoundRecord(request["dealer"], deck, actions, list(game.scores), list(game.bags))
    result = GameResult(list(game.scores), list(game.outcome().ranks), game.outcome().reason, [])
    return replace(replay, rounds=[record], result=result)


@for_each_rule_option
def test_every_real_choice_gets_a_value_for_each_legal_action(rules):
    replay = play_games(rules=rules, rounds=1)[0].replay
    review, requests = review_game(replay, effort=QUICK), list_requests(replay)
    reviewed = {each.index for each in review.decisions}
    for index, request in enumerate(requests):
        suits = {str(action)[-1] for action in request["legal"]}
        assert (index in reviewed) == (len(suits) > 1) or len(request["legal"]) > len(suits) == 1
    for each in review.decisions:
        action, points = (
            replay.rounds[0].actions[each.index],
            {v.action: v.points for v in each.values},
        )
        assert (each.seat, each.type, each.played) == (action.seat, action.type, action.action)
        assert set(points) == set(requests[each.index]["legal"])
        assert each.loss == pytest.approx(points[each.best] - points[each.played])
        assert points[each.best] == max(points.values()) or each.for_score
    chances = review.rounds[0].chances
    assert len(chances) == len(requests) + 1
    assert all(sum(row) == pytest.approx(1, abs=0.003) for row in chances)
    assert [chance > 0 for chance in chances[-1]] == [rank == 1 for rank in replay.result.ranks]
    assert sum(review.rounds[0].luck) == pytest.approx(0, abs=0.3)


@for_each_rule_option
def test_cards_that_a_seat_could_not_see_do_not_change_its_verdicts(rules):
    replay, random = play_games(rules=rules, rounds=1)[0].replay, Random(1)
    index = len(replay.rounds[0].actions) - 7 * rules.seats
    request = list_requests(replay)[index]
    games = [deal_again(replay, request, random) for _ in range(2)]
    assert games[0].rounds[0].deck != games[1].rounds[0].deck
    one, other = (review_round(game, 1, [request["seat"]], effort=QUICK) for game in games)
    earlier = [each for each in one.decisions if each.index <= index]
    assert len(earlier) > 2
    assert earlier == other.decisions[: len(earlier)]
    assert one.outlook != other.outlook


def test_the_rules_with_the_most_decisions_take_little_more_work_than_classic(monkeypatch):
    def count_positions(rules):
        counts.clear()
        review_round(play_games(rules=rules, rounds=2)[0].replay, 1)
        return sum(counts)

    def count_and_run(name, inputs):
        counts.append(len(inputs))
        return run(name, inputs)

    run, counts = load_networks()._run, []
    monkeypatch.setattr(load_networks(), "_run", count_and_run)
    longest = Rules(blind_nil="always", team_bidding=True, jokers=True)
    assert count_positions(longest) < 1.5 * count_positions(Rules())


def test_a_seats_verdicts_do_not_depend_on_who_else_is_reviewed():
    replay = play_games(rounds=2)[0].replay
    whole, one_seat = (review_round(replay, 2, seats, effort=QUICK) for seats in (None, [1]))
    assert one_seat.decisions == [each for each in whole.decisions if each.seat == 1] != []
    assert one_seat.outlook == whole.outlook
    with pytest.raises(ReviewError, match="no round 3"):
        review_round(replay, 3)


@pytest.mark.parametrize("rules", ["classic", "three"])
@pytest.mark.parametrize("request_id", [2, 6])
def test_a_faulted_seat_is_not_blamed_for_the_referees_actions(rules, request_id):
    replay = play_games(failing_at(request_id), rules=rules, rounds=1)[0].replay
    review, fault = review_game(replay, effort=QUICK), replay.result.faults[0]
    assert review.is_finished
    own = [each for each in review.decisions if each.seat == fault.seat]
    assert all((each.round, each.index) < (fault.round, fault.action) for each in own)
    for outlook, record in zip(review.rounds, replay.rounds, strict=True):
        assert len(outlook.chances) == len(record.actions) + 1
        assert outlook.chances[-1][replay.rules.side_of(fault.seat)] == 0


def test_breaking_ones_own_nil_needlessly_is_a_blunder():
    hands = "89TJC 78TD 46TH 79QS", "QKC 9JQD 25JH 36TJKS", "5AC KAD 389KAH 458AS"
    round = act(deal(*hands), "3 4 5 0  TH 2H 3H")
    verdict = judge_action(round, "QH")
    assert (verdict.mark, verdict.best) == ("blunder", "7H")
    assert judge_action(round, "7H").mark is None


def test_overtaking_a_partners_winner_with_the_last_trump_is_marked():
    hands = "89C 2456KD 89H 234JS", "TQC 789AD TKH 567QKS", "JKC 3TJQD JQAH 89TS"
    round = act(deal(*hands), "2 4 3 3  2D AD 3D")
    assert judge_action(round, "AS").mark in ("mistake", "blunder")
    assert judge_action(round, "2H").mark is None


@pytest.mark.parametrize(("max_rounds", "scores"), [(1, [0, 40]), (50, [420, 460])])
def test_a_gamble_that_the_score_calls_for_is_not_marked(max_rounds, scores):
    hand = "237QC 235KD 24KH 9QS"
    assert judge_action(deal(hand), 0).mark is not None
    verdict = judge_action(deal(hand, rules=Rules(max_rounds=max_rounds), scores=scores), 0)
    assert (verdict.mark, verdict.best, verdict.for_score) == (None, 0, True)


def test_a_better_hand_is_luckier():
    replay = play_games(rounds=1)[0].replay

    def get_mean_luck(hand):
        games = [deal_again(replay, deal(hand).request(), Random(seed)) for seed in range(8)]
        return sum(review_round(game, 1, []).outlook.luck[0] for game in games) / len(games)

    # The second hand has few tricks, and is too high for a nil.
    assert get_mean_luck("5KAC 4AD 7KAH 48QKAS") > 20 > -10 > get_mean_luck("89TQC 9TJD 9TJQH JTS")


def test_a_loss_is_marked_only_beyond_the_sampling_error():
    for mark, least in THRESHOLDS.items():
        assert choose_mark(least, least - 1) == mark != choose_mark(least - 0.1, 0)
        assert choose_mark(least, least) is None
