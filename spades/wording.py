"""A rule set in plain words."""

from spades.bidding import BLIND_NIL_DEFICIT
from spades.rules import Rules

TABLES = {
    "partners": "Four players in two partnerships, with {cards} cards each.",
    "solo": "Four players, each for themselves, with {cards} cards each.",
    "three": "Three players, each for themselves, with {cards} cards each and one set aside.",
    "two": "Two players, who draw and choose their {cards} cards from the deck.",
}
BLIND_BIDDERS = {
    "behind": f"A side that is {BLIND_NIL_DEFICIT} points or more behind",
    "always": "Any side",
}


def describe(rules: Rules) -> list[str]:
    lines = [TABLES[rules.table].format(cards=rules.tricks)]
    if rules.jokers:
        lines.append("Two jokers are the top trumps, in place of the twos of clubs and hearts.")
    if rules.team_bidding:
        lines.append("Partners talk of sure tricks and maybe-tricks, then make one joint bid.")
    if rules.blind_nil != "off":
        lines.append(f"{BLIND_BIDDERS[rules.blind_nil]} may bid blind nil.")
    if rules.has_exchange:
        lines.append("Whoever bids blind nil exchanges two cards with their partner.")
    if rules.nil_tricks == "bags":
        lines.append("The tricks of a failed nil are bags, and do not help the contract.")
    lines.append(
        f"The first side to reach {_counted(rules.target, 'point')} wins, "
        f"or the leader after {_counted(rules.max_rounds, 'round')}."
    )
    return lines


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
