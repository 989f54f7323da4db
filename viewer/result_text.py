"""Says who won a game and why, in a sentence or two."""

from msgspec.structs import replace

from matches.faults import FAULT_PHRASES
from matches.replay import Replay
from matches.summary import summarise_game
from matches.wording import pluralise
from spades import Game
from viewer import formatting
from viewer.advantages import describe_advantages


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


def _rank_sides(replay: Replay) -> list[int]:
    return sorted(range(len(replay.sides)), key=replay.result.ranks.__getitem__)
