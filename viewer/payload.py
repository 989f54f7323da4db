"""Builds the payload: the JSON document that the viewer's JavaScript draws.

The site serves it, so its keys cannot be renamed. Those that need explaining are:

    places     Each seat's compass direction.
    rules_name The rule set and any changed options, as a position gives them.
    draw       Whether the hands are drawn from the deck, as with two players, and not dealt.
    move_ms    The time that a decision may take before the bot's time bank is used.
    tables     The numbers of the board's other tables.
    elsewhere  The URL of the payload of each table that is not in `games`.
    opening    In a round, the last step before the first lead.
    declined   In a round, `RoundFrames.declined_cards`.
    review     In a game that has one, its review, as `matches.review.Review`.

The keys of a frame are explained in `frames.py`.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from matches.replay import Replay
from matches.review import Review, ReviewError, game_digest
from viewer import formatting, result_text
from viewer.cards import build_sprite, card_name
from viewer.frames import RoundFrames, build_frames
from viewer.key_moments import find_key_moments

Logs = Mapping[int, str]  # By seat.
Reviews = Mapping[int, Review]  # By table.


def build_payload(
    replays: Sequence[Replay],
    logs: Logs | None = None,
    table_urls: Mapping[int, str] | None = None,
    reviews: Reviews | None = None,
) -> bytes:
    """Encode a game and the other tables of its board as JSON. `logs` belong to the first game.

    `table_urls` gives the URLs of further tables' payloads, which the browser fetches on demand.
    Everything that is passed in is sent to the browser, so remove private notes and logs first.
    """
    fields = build_fields(replays, logs, table_urls, reviews)
    return msgspec.json.encode({"sprite": build_sprite()} | fields)


def build_fields(
    replays: Sequence[Replay],
    logs: Logs | None = None,
    table_urls: Mapping[int, str] | None = None,
    reviews: Reviews | None = None,
) -> dict[str, Any]:
    """Return the payload without the drawings of the cards, which are the same for every game."""
    rules = replays[0].rules
    return {
        "board": replays[0].board,
        "rules_name": formatting.format_rules(rules),
        "card_names": {card: card_name(card) for card in rules.deck},
        "rules": rules.describe(),
        "target": rules.target,
        "draw": rules.has_draw,
        "move_ms": replays[0].clock.move_ms,
        "places": formatting.get_seat_directions(rules),
        "sides": rules.sides,
        "games": [_build_game(replay, (reviews or {}).get(replay.table)) for replay in replays],
        "tables": sorted([*(replay.table for replay in replays[1:]), *(table_urls or {})]),
        "elsewhere": table_urls or {},
        "logs": [{"seat": seat, "text": text} for seat, text in (logs or {}).items()],
    }


def _build_game(replay: Replay, review: Review | None) -> dict[str, Any]:
    if review and review.game != game_digest(replay):
        raise ReviewError("This review belongs to another game. Review this game again.")
    rounds, game = build_frames(replay)
    return {
        "table": replay.table,
        "seats": formatting.get_seat_names(replay),
        "sides": formatting.get_side_names(replay),
        "colours": _assign_colours(replay),
        "result": result_text.describe_result(replay),
        "reason": result_text.explain_result(replay, game),
        "rounds": [_build_round(round_frames) for round_frames in rounds],
        "moments": [moment._asdict() for moment in find_key_moments(replay, rounds)],
    } | ({"review": review} if review else {})


def _assign_colours(replay: Replay) -> list[int]:
    """Return each side's colour number, so that a bot has the same colour at every table."""
    bots = [(min(replay.seating[seat] for seat in side), side) for side in replay.sides]
    return [sorted(bots).index(bot) for bot in bots]


def _build_round(round_frames: RoundFrames) -> dict[str, Any]:
    round = round_frames.round
    sheet = None
    if round.is_over:
        sheet = [
            {
                "points": line.points,
                "score": score_before + line.points,
                "arithmetic": formatting.use_minus_sign(line),
            }
            for line, score_before in zip(round.score_lines(), round.scores, strict=True)
        ]
    return {
        "number": round.number,
        "dealer": round.dealer,
        "deck": round_frames.deck,
        "tricks": [{"cards": trick.cards, "winner": trick.winner} for trick in round.history],
        "opening": round_frames.last_step_before_play,
        "declined": round_frames.declined_cards,
        "sheet": sheet,
        "frames": round_frames.frames,
    }
