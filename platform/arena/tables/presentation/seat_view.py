"""What one seat, or a spectator, sees of a round. All cards come from `Round.view`."""

from typing import Any

from matches.replay import Action
from matches.tables.game import TableGame
from spades import IllegalAction, Round
from viewer import narration

# The fields of a seat's view that are the same for every seat. A spectator gets no others.
PUBLIC_FIELDS = frozenset(
    [
        "round",
        "dealer",
        "bids",
        "nils",
        "blind",
        "contracts",
        "tricks",
        "leader",
        "trick",
        "spades_broken",
        "scores",
        "bags",
        "talk",
    ]
)
# A page that is further behind draws the table as it is now.
MAX_MOVES_BEHIND = 120


def build_view(round: Round, seat: int | None) -> dict[str, Any]:
    view = round.view(seat or 0)
    history = view.pop("history")
    if seat is None:
        view = {name: value for name, value in view.items() if name in PUBLIC_FIELDS}
    return view | {
        "due": round.due,
        "decision": round.decision,
        "last_trick": history[-1] if history else None,
        "hand_sizes": [len(hand) for hand in round.hands],
        "stock": len(round.stock),
        "bubbles": [
            narration.format_speech_bubble(round, each) for each in range(len(round.hands))
        ],
    }


def build_frames(game: TableGame, seat: int | None, since: int) -> list[dict[str, Any]]:
    """Return each step after the position `since`, so that a page can show them one by one."""
    if not 0 < game.position - since <= MAX_MOVES_BEHIND:
        return []
    return [
        {"position": position, "view": build_view(round, seat)}
        | (_describe_move(move, game, round, seat) if move else _describe_deal(round))
        for position, move, round in game.replay_from(since)
    ]


def explain_illegal_cards(round: Round, hand: list[str]) -> dict[str, str]:
    """Return the rule that forbids each card that the seat which is due may not play."""
    reasons = {}
    for card in hand if round.decision == "play" else ():
        if card not in round.legal_actions():
            try:
                round.copy().apply(card)
            except IllegalAction as error:
                reasons[card] = str(error)
    return reasons


def _describe_move(move: Action, game: TableGame, round: Round, seat: int | None) -> dict[str, Any]:
    is_hidden = move.type in narration.PUBLIC_PHRASES and move.seat != seat
    return {
        "type": move.type,
        "seat": move.seat,
        "action": None if is_hidden else move.action,
        "text": narration.PUBLIC_PHRASES[move.type]
        if is_hidden
        else narration.describe_action(move, round, game.get_deck(round.number)),
        "trick_ended": move.type == "play" and not round.trick,
        "round_ended": round.is_over,
    }


def _describe_deal(round: Round) -> dict[str, Any]:
    return {
        "type": "deal",
        "seat": None,
        "action": None,
        "text": f"Round {round.number} is dealt.",
        "trick_ended": False,
        "round_ended": False,
    }
