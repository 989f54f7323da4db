"""Who won, and why, in a sentence or two."""

from msgspec.structs import replace

from matches.faults import FAULT_PHRASES
from matches.replay import Replay
from matches.summary import Stats, summarise_game
from matches.wording import pluralise
from spades import Game
from spades.scoring import BAG_LIMIT, BAG_PENALTY, NIL_POINTS, POINTS_PER_TRICK
from viewer import formatting


def describe_result(replay: Replay) -> str:
    """Such as "mybot won, 512 to 340."."""
    outcome, names = replay.result, formatting.side_names(replay)
    order = _by_rank(replay)
    first = [names[side] for side in order if outcome.ranks[side] == 1]
    scores = [formatting.use_minus_sign(outcome.scores[side]) for side in order]
    if len(first) > 1:
        return f"{formatting.join_with_and(first)} finished level on {scores[0]}."
    if outcome.reason == "fault":
        return f"{first[0]} won by a fault."
    return f"{first[0]} won, {scores[0]} to {formatting.join_with_and(scores[1:])}."


def explain_result(replay: Replay, game: Game) -> str:
    names = formatting.side_names(replay)
    faults = (
        f"{formatting.seat_names(replay)[fault.seat]} {FAULT_PHRASES[fault.kind]}"
        + (f" in round {fault.round}." if fault.round else ".")
        for fault in replay.result.faults
    )
    sentences = list(dict.fromkeys(faults))
    if replay.result.reason == "max_rounds":
        sentences.append(f"The game reached its limit of {pluralise(len(game.sheet), 'round')}.")
    winner, second, *_ = _by_rank(replay)
    if replay.result.reason != "fault" and replay.result.ranks[second] > 1:
        # With each side taken for one bot, the summary's figures are the sides'.
        seats = [replace(seat, bot=game.rules.side_of(at)) for at, seat in enumerate(replay.seats)]
        stats = summarise_game(replace(replay, seats=seats), game).stats
        sentences += describe_advantages(names[winner], stats[winner], names[second], stats[second])
    return " ".join(sentences)


def describe_advantages(winner: str, ours: Stats, loser: str, theirs: Stats) -> list[str]:
    """The one or two ways in which the winner gained most, the greater first.

    Stats hold counts and not points, so their worth is estimated. It only chooses the sentences.
    """
    sets = [stats.contracts - stats.contracts_made for stats in (ours, theirs)]
    sentences = [
        f"{winner} bid more: {ours.bid:,} tricks against {theirs.bid:,}.",
        f"{loser} was set {_times(sets[1])}, {winner} {_times(sets[0])}.",
        _nils(winner, ours, loser, theirs),
        f"{loser} took {theirs.bags:,} bags against {ours.bags:,}.",
    ]
    gains = [a - b for a, b in zip(_worth(ours), _worth(theirs), strict=True)]
    if sets[1] <= sets[0]:
        gains[1] = 0
    best = sorted(zip(gains, sentences, strict=True), reverse=True)[:2]
    return [sentence for gain, sentence in best if gain > max(0, best[0][0] / 2)]


def _worth(stats: Stats) -> list[float]:
    """The points from bidding, from sets, from nils and from bag penalties."""
    bidding = stats.bid * POINTS_PER_TRICK
    share_set = 1 - stats.contracts_made / stats.contracts if stats.contracts else 0
    nils = (2 * stats.nils_made - stats.nils) * NIL_POINTS
    # A set costs its contract twice: the points are not won, and are lost besides.
    return [bidding, -2 * bidding * share_set, nils, -(stats.bags // BAG_LIMIT) * BAG_PENALTY]


def _by_rank(replay: Replay) -> list[int]:
    return sorted(range(len(replay.sides)), key=replay.result.ranks.__getitem__)


def _times(count: int) -> str:
    return {0: "never", 1: "once", 2: "twice"}.get(count, f"{count:,} times")


def _nils(winner: str, ours: Stats, loser: str, theirs: Stats) -> str:
    """The winner's made nils or the loser's failed ones, whichever did more."""
    failed = [stats.nils - stats.nils_made for stats in (ours, theirs)]
    if ours.nils_made - theirs.nils_made >= failed[1] - failed[0]:
        made = pluralise(ours.nils_made, "nil")
        return f"{winner} made {made}, {loser} {theirs.nils_made or 'none'}."
    return f"{loser} failed {pluralise(failed[1], 'nil')}, {winner} {failed[0] or 'none'}."
