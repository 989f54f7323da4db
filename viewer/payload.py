"""The one document that the viewer's JavaScript reads. It is no public format."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from matches.replay import Replay
from viewer import formatting, result_text
from viewer.cards import card_name, sprite
from viewer.frames import RoundFrames, build_frames
from viewer.key_moments import find_key_moments

Logs = Mapping[int, str]  # By seat.


def build_payload(
    replays: Sequence[Replay], logs: Logs | None = None, elsewhere: Mapping[int, str] | None = None
) -> bytes:
    """A game and the other tables of its board, as JSON. `logs` are the first game's.

    `elsewhere` gives, by table, the addresses of stories to fetch only when they are wanted.
    Whatever is given is shown, so redact first.
    """
    rules = replays[0].rules
    return msgspec.json.encode(
        {
            "sprite": sprite(),
            "card_names": {card: card_name(card) for card in rules.deck},
            "rules": rules.describe(),
            "target": rules.target,
            "draw": rules.has_draw,
            "move_ms": replays[0].clock.move_ms,
            "places": formatting.get_seat_directions(rules),
            "sides": rules.sides,
            "games": [_game(replay) for replay in replays],
            "tables": sorted([*(replay.table for replay in replays[1:]), *(elsewhere or {})]),
            "elsewhere": elsewhere or {},
            "logs": [{"seat": seat, "text": text} for seat, text in (logs or {}).items()],
        }
    )


def _game(replay: Replay) -> dict[str, Any]:
    reels, game = build_frames(replay)
    return {
        "table": replay.table,
        "seats": formatting.get_seat_names(replay),
        "sides": formatting.get_side_names(replay),
        "colours": _colours(replay),
        "result": result_text.describe_result(replay),
        "reason": result_text.explain_result(replay, game),
        "rounds": [_round(reel) for reel in reels],
        "moments": [moment._asdict() for moment in find_key_moments(replay, reels)],
    }


def _colours(replay: Replay) -> list[int]:
    """Each side's colour. It follows the bot from table to table."""
    bots = [(min(replay.seating[seat] for seat in side), side) for side in replay.sides]
    return [sorted(bots).index(bot) for bot in bots]


def _round(reel: RoundFrames) -> dict[str, Any]:
    round = reel.round
    sheet = None
    if round.is_over:
        sheet = [
            {
                "points": line.points,
                "score": before + line.points,
                "arithmetic": formatting.use_minus_sign(line),
            }
            for line, before in zip(round.score_lines(), round.scores, strict=True)
        ]
    return {
        "number": round.number,
        "dealer": round.dealer,
        "deck": reel.deck,
        "tricks": [{"cards": trick.cards, "winner": trick.winner} for trick in round.history],
        "opening": reel.opening,
        "sheet": sheet,
        "frames": reel.frames,
    }
