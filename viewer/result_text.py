"""Says who won a game and why, in a sentence or two."""

from msgspec.structs import replace

from matches.faults import FAULT_PHRASES
from matches.replay import Replay
from matches.summary import Stats, summarise_game
from matches.wording import pluralise
from spades import Game, NilResult, ScoreLine
from spades.scoring import BAG_PENALTY
from viewer import formatting


def describe_result(replay: Replay) -> str:
    """Return a sentence such as "mybot won, 512 to 340."."""
    result, names = replay.result, formatting.get_side_names(replay)
    ranked_sides = _rank_sides(replay)
    winners = [names[side] for side in ranked_sides if result.ranks[side] == 1]
    best, *others = (formatting.use_minus_sign(result.scores[side]) for side in ranked_sides)
    if len(winners) > 1:
        return f"{formatting.join_with_and(winners)} tied with a score of {best}."
    if result.reason == "fault":
        return f"{winners[0]} won because of a fault."
    return f"{winners[0]} won, {best} to {formatting.join_with_and(others)}."


def explain_result(replay: Replay, game: Game) -> str:
    """Describe any faults, and the winner's main advantages over the runner-up."""
    names = formatting.get_side_names(replay)
    faults = (
        f"{formatting.get_seat_names(replay)[fault.seat]} {FAULT_PHRASES[fault.kind]}"
        + (f" in round {fault.round}." if fault.round else ".")
        for fault in replay.result.faults
    )
    sentences = list(dict.fromkeys(faults))
    if replay.result.reason == "max_rounds":
        sentences.append(f"The game reached its limit of {pluralise(len(game.sheet), 'round')}.")
    winner, second, *_ = _rank_sides(replay)
    if replay.result.reason != "fault" and replay.result.ranks[second] > 1:
        # A summary has statistics for each bot, so each side is presented to it as one bot.
        seats = [
            replace(seat, bot=game.rules.side_of(index)) for index, seat in enumerate(replay.seats)
        ]
        stats = summarise_game(replace(replay, seats=seats), game).stats
        sentences += describe_advantages(names[winner], stats[winner], names[second], stats[second])
    return " ".join(sentences)


def describe_advantages(
    winner: str, winner_stats: Stats, loser: str, loser_stats: Stats
) -> list[str]:
    """Describe the winner's largest advantage, and the next if it is worth over half as much."""
    winner_points, loser_points = _estimate_points(winner_stats), _estimate_points(loser_stats)
    gains = {cause: points - loser_points[cause] for cause, points in winner_points.items()}
    winner_sets, loser_sets = _count_sets(winner_stats), _count_sets(loser_stats)
    if loser_sets <= winner_sets:
        gains["sets"] = 0
    sentences = {
        "bids": f"{winner} bid {winner_stats.bid:,} tricks in all, "
        f"and {loser} bid {loser_stats.bid:,}.",
        "sets": f"{loser} was {_describe_sets(loser_sets)}, "
        f"and {winner} was {_describe_sets(winner_sets)}.",
        "nils": _describe_nils(winner, winner_stats, loser, loser_stats),
        "bags": f"{loser} took {loser_stats.bags:,} bags, and {winner} took {winner_stats.bags:,}.",
    }
    causes = sorted(gains, key=gains.__getitem__, reverse=True)[:2]
    threshold = max(0, gains[causes[0]] / 2)
    return [sentences[cause] for cause in causes if gains[cause] > threshold]


def _estimate_points(stats: Stats) -> dict[str, float]:
    """Estimate the points from each cause, by having the engine score the totals as one round.

    Statistics hold only counts, so this is rough. It is used only to choose the sentences.
    """
    all_made = _make_score_line(contract=stats.bid, tricks=stats.bid).contract_points
    all_set = _make_score_line(contract=stats.bid, tricks=0).contract_points
    fraction_set = _count_sets(stats) / stats.contracts if stats.contracts else 0
    made_nil, failed_nil = (NilResult(seat=0, blind=False, tricks=tricks) for tricks in (0, 1))
    return {
        "bids": all_made,
        "sets": (all_set - all_made) * fraction_set,
        "nils": stats.nils_made * made_nil.points + _count_failed_nils(stats) * failed_nil.points,
        "bags": -_make_score_line(contract=0, tricks=stats.bags).penalties * BAG_PENALTY,
    }


def _make_score_line(contract: int, tricks: int) -> ScoreLine:
    return ScoreLine(contract, tricks, counted=tricks, nils=(), bags_before=0)


def _rank_sides(replay: Replay) -> list[int]:
    return sorted(range(len(replay.sides)), key=replay.result.ranks.__getitem__)


def _count_sets(stats: Stats) -> int:
    return stats.contracts - stats.contracts_made


def _count_failed_nils(stats: Stats) -> int:
    return stats.nils - stats.nils_made


def _describe_sets(count: int) -> str:
    return {0: "never set", 1: "set once", 2: "set twice"}.get(count, f"set {count:,} times")


def _describe_nils(winner: str, winner_stats: Stats, loser: str, loser_stats: Stats) -> str:
    """Compare the made nils or the failed nils, whichever differ more."""
    winner_made, loser_made = winner_stats.nils_made, loser_stats.nils_made
    winner_failed, loser_failed = _count_failed_nils(winner_stats), _count_failed_nils(loser_stats)
    if winner_made - loser_made >= loser_failed - winner_failed:
        made = pluralise(winner_made, "nil")
        return f"{winner} made {made}, and {loser} made {loser_made or 'none'}."
    failed = pluralise(loser_failed, "nil")
    return f"{loser} failed {failed}, and {winner} failed {winner_failed or 'none'}."
