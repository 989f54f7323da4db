"""Judges one decision from its request alone, so hidden cards cannot change the verdict."""

import math
import zlib
from typing import Any

import msgspec
import numpy as np

from bots.house.expert.analyst.chances import Values
from bots.house.expert.analyst.networks import Networks
from bots.house.expert.analyst.search import Search
from matches.review.schema import THRESHOLDS, ActionValue, DecisionReview, Mark
from spades import Action, Rules

# The tricks that are played on after a card and after a bid, before the value network judges the
# rest. With fewer, its errors cause false marks. With more, the sampling error hides true ones.
TRICKS_AFTER_CARD, TRICKS_AFTER_BID = 4, 2
# How often a network is run for one batch of deals. A decision that may be marked gets the most.
STEPS_PER_BATCH, MIN_BATCHES, MAX_BATCHES = 3000, 2, 7
# A batch has at least the first number of deals at full effort, and the second at any effort.
# With fewer, the normal distribution would give too narrow an interval.
FULL_EFFORT_DEALS, MIN_DEALS = 32, 16
# An action gets no more deals once it is clearly this many points below another.
HOPELESS = 5
# An action gives up points "for the score" if the chance gained is worth this share of them.
MIN_RETURN = 1 / 8
_Z_95 = 1.96


def judge(
    networks: Networks,
    rules: Rules,
    request: dict[str, Any],
    played: Action,
    index: int,
    effort: float,
) -> DecisionReview | None:
    """Return the verdict on the round's action at `index`, or None if there was no real choice."""
    search = Search(networks, rules, request, zlib.crc32(msgspec.json.encode(request)))
    if len(search.actions) == 1:
        return None
    own = search.find(played)
    tricks, share = _choose_depth(rules, request), _choose_batch_share(rules, request)
    points, gains = _sample_results(search, own, tricks, effort, share)
    means = _get_means(points, own)
    best = own if means[own] == means.max() else int(means.argmax())
    # Points do not decide a game's last rounds. A safe bid or a gamble may be right there.
    gain = gains[own] - gains[best]
    for_score = bool(np.nanmean(gain) - _get_error(gain) > MIN_RETURN * (means[best] - means[own]))
    best = own if for_score else best
    errors = _get_error(points[best] - points)
    chances = (
        search.stakes.chances[request["side"], 0] + _get_means(gains, own) / search.stakes.scale[0]
    )

    def to_value(action: Action) -> ActionValue:
        row = search.find(action)
        chance = float(np.clip(chances[row], 0, 1))
        return ActionValue(action, _round(means[row]), _round(errors[row]), round(chance, 3))

    def get_order(action: Action) -> tuple[bool, float, bool]:
        row = search.find(action)
        return row != best, -means[row], action != played

    values = [to_value(action) for action in sorted(request["legal"], key=get_order)]
    loss, error = _round(values[0].points - _round(means[own])), _round(errors[own])
    return DecisionReview(
        round=request["round"],
        index=index,
        seat=request["seat"],
        type=request["type"],
        played=played,
        best=values[0].action,
        loss=loss,
        error=error,
        mark=choose_mark(loss, error),
        values=values,
        deals=points.shape[1],
        for_score=for_score,
    )


def choose_mark(loss: float, error: float) -> Mark | None:
    """Return the mark for a loss, or None if it is small or may be only sampling error."""
    reached = [mark for mark, least in THRESHOLDS.items() if loss >= least]
    return reached[-1] if reached and loss > error else None


def _choose_depth(rules: Rules, request: dict[str, Any]) -> int:
    """Return how many tricks are played on in each sampled deal."""
    if request["type"] == "play":
        return TRICKS_AFTER_CARD
    # The value network has seen few games reach their limit of rounds, where gambles can be right.
    if request["round"] == rules.max_rounds:
        return rules.tricks
    # The talk matters only through the bids, so playing on after those adds nothing but time.
    return 0 if request["type"] in ("sure", "maybe") else TRICKS_AFTER_BID


def _choose_batch_share(rules: Rules, request: dict[str, Any]) -> float:
    """Return the share of the usual batches. Talk or a blind nil nearly doubles a round's work."""
    has_blind_nil = request["type"] == "blind" or request["blind"]
    return 0.5 if rules.team_bidding or has_blind_nil else 1


def _sample_results(search: Search, own: int, tricks: int, effort: float, share: float) -> Values:
    """Return the results by kind, action and deal, with NaN where an action was not tried."""
    results = np.empty((2, len(search.actions), 0))
    is_open = np.ones(len(search.actions), np.bool_)
    done = 0.0
    while done < share * MAX_BATCHES:
        steps = is_open.sum() * search.count_steps(tricks)
        wanted = effort * max(STEPS_PER_BATCH / steps, FULL_EFFORT_DEALS)
        deals = max(math.ceil(wanted), MIN_DEALS)
        # At a low effort, the smallest batch counts as several.
        done += deals / wanted
        batch = np.full((2, len(is_open), deals), np.nan)
        batch[:, is_open] = search.try_actions(np.flatnonzero(is_open), deals, tricks)
        results = np.concatenate([results, batch], axis=2)
        points, means = results[0], _get_means(results[0], own)
        most_lost = (means - means[own] + _get_error(points - points[own])).max()
        if done >= share * MIN_BATCHES and most_lost < THRESHOLDS["inaccuracy"]:
            break
        is_open &= means + _get_error(points - points[means.argmax()]) > means.max() - HOPELESS
        is_open[own] = True
    return results


def _get_means(samples: Values, own: int) -> Values:
    """Return each action's mean. Comparing it with `own` in the same deals removes their luck."""
    return np.asarray(samples[own].mean() + np.nanmean(samples - samples[own], axis=1))


def _get_error(samples: Values) -> Values:
    """Return half the width of the 95% interval of the mean over the last axis."""
    count = np.isfinite(samples).sum(axis=-1)
    return np.asarray(_Z_95 * np.nanstd(samples, axis=-1, ddof=1) / np.sqrt(count))


def _round(points: float) -> float:
    # Adding zero turns -0.0 into 0.0.
    return round(float(points), 1) + 0.0
