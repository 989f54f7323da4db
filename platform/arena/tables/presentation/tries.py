"""What a try tells the learner: where it began, what their choice was worth, and how it ended."""

from typing import Any

from arena.tables.models import Table
from arena.tables.presentation.comparison import summarise_round
from matches.review import THRESHOLDS
from matches.tables.game import TableGame
from matches.wording import pluralise
from spades import Round
from viewer import narration
from viewer.cards import card_name

CHOICE_NAMES = {
    "look": "to look at the cards",
    "blind_nil": "blind nil",
    "no": "not to bid nil",
    "nil": "nil",
    "keep": "to keep the card",
    "discard": "to take the next card",
}


def describe_stage(round: Round) -> str:
    if round.decision == "play":
        return f"trick {len(round.history) + 1}"
    return narration.describe_stage(round.decision)


def build_try(table: Table, game: TableGame) -> dict[str, Any]:
    """Return the keys that a try adds to `deal`. They keep the answer until the person moves."""
    assert table.deal is not None
    deal, own_moves = table.deal, game.moves[game.get_round_slice(game.round.number)]
    own_moves = own_moves[table.deal_index :]
    choices = None
    if own_moves:
        first = own_moves[0]
        # The best action is the last to be told, so that a second try is still a question.
        best = deal["values"][0]["action"] if deal["values"] and table.is_over else None
        actions = {"you": first.action, "original": deal["played"], "best": best}
        choices = {
            who: None if action is None else _describe_choice(first.type, action, deal["values"])
            for who, action in actions.items()
        }
    return {
        "index": table.deal_index,
        "stage": deal["stage"],
        "position_url": deal["position_url"],
        "earlier_tricks": deal["earlier_tricks"],
        "choices": choices,
    }


def build_try_comparison(deal: dict[str, Any], round: Round, seat: int) -> dict[str, Any]:
    you, original = summarise_round(round, seat, "Your try"), deal["original"]
    difference = you["points"] - original["points"] if original else None
    if difference is None:
        text = "A fault cut the original round short, so there is no score to compare."
    elif difference:
        amount = f"{pluralise(abs(difference), 'point')} {'more' if difference > 0 else 'less'}"
        text = f"You scored {amount} than in the original game."
    else:
        text = "You scored the same as in the original game."
    return {
        "you": you,
        "original": original,
        "difference": difference,
        "text": text,
        "has_next_round": False,
        "substitutes": [],
    }


def _describe_choice(type: str, action: int | str, values: list[dict[str, Any]]) -> dict[str, Any]:
    """Name an action, and say what it loses if the original game has a review of this decision."""
    loss, verdict, tone = None, "", ""
    if value := next((each for each in values if each["action"] == action), None):
        loss = round(max(values[0]["points"] - value["points"], 0.0), 1)
        if value["points"] == values[0]["points"]:
            verdict, tone = "the best choice", "good"
        elif loss <= max(value["error"], 1):
            verdict, tone = "not clearly worse than the best", "good"
        else:
            verdict = f"about {pluralise(round(loss), 'point')} lost"
            tone = "bad" if loss >= THRESHOLDS["inaccuracy"] else ""
    name = _name_action(type, action)
    return {"action": action, "name": name, "loss": loss, "verdict": verdict, "tone": tone}


def _name_action(type: str, action: int | str) -> str:
    match type:
        case "play" | "pass":
            return f"the {card_name(str(action))}"
        case "bid":
            return f"a bid of {action}" if action else "nil"
        case "sure" | "maybe":
            return f"“{action} {type}”"
    return CHOICE_NAMES[str(action)]
