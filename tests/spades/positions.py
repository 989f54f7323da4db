"""Helpers that set up positions from text, and play rounds at random."""

import itertools
from random import Random

import pytest
from hypothesis import strategies

from spades import OPTIONS, RULE_SETS, Round, Rules, RulesError

CLASSIC = Rules()


def _generate_variants():
    """Yield every valid combination of the options that are not numbers."""
    choices = {name: o.values for name, o in OPTIONS.items() if not isinstance(o.values, range)}
    for values in itertools.product(*choices.values()):
        try:
            yield Rules(**dict(zip(choices, values, strict=True)))
        except RulesError:
            continue


ALL_VARIANTS = list(_generate_variants())
variants = strategies.sampled_from(ALL_VARIANTS)
seeds = strategies.integers(0, 2**32)


def describe_changes(rules):
    changed = [f"{k}={v}" for k, v in rules.to_dict().items() if v != getattr(CLASSIC, k)]
    return ",".join(changed) or "classic"


# These use every value of every option at least once. The other combinations are marked slow.
QUICK_VARIANTS = [
    *RULE_SETS.values(),
    Rules(blind_nil="always", team_bidding=True, jokers=True, nil_tricks="bags"),
    Rules(blind_nil="always", blind_nil_pass=False),
    Rules(table="three", blind_nil="always"),
]
for_every_variant = pytest.mark.parametrize(
    "rules",
    [
        pytest.param(rules, marks=() if rules in QUICK_VARIANTS else pytest.mark.slow)
        for rules in ALL_VARIANTS
    ],
    ids=describe_changes,
)


def parse_cards(text):
    """Parse cards. Several ranks may share one suit: "AKH 2S" is AH, KH and 2S."""
    return [rank + word[-1] for word in text.split() for rank in word[:-1]]


def build_deck(*hands, rules=CLASSIC):
    """Return a deck from which the last seat deals these hands, filled up with spare cards."""
    named = [parse_cards(hand) for hand in hands] + [[]] * (rules.seats - len(hands))
    spare = (card for card in rules.deck if not any(card in hand for hand in named))
    full = [hand + list(itertools.islice(spare, rules.tricks - len(hand))) for hand in named]
    return [*itertools.chain(*zip(*full, strict=True)), *spare]


def deal(*hands, rules=CLASSIC, **round_options):
    """Return a round in which seat 0 is first to bid and to lead."""
    return Round(rules, build_deck(*hands, rules=rules), rules.seats - 1, **round_options)


def act(round, text):
    """Apply the actions, which are separated by spaces, and return the round."""
    for word in text.split():
        round.apply(int(word) if word.isdigit() else word)
    return round


def deal_and_bid(*hands, rules=CLASSIC):
    return act(deal(*hands, rules=rules), "3 " * rules.seats)


def trace_decisions(round, text):
    """Apply the actions, and return who was asked what, such as "0:sure 0:maybe"."""
    questions = []
    for word in text.split():
        questions.append(f"{round.due}:{round.decision}")
        act(round, word)
    return " ".join(questions)


def deal_random_round(rules, random):
    sides = range(len(rules.sides))
    return Round(
        rules,
        rules.shuffled_deck(random),
        random.randrange(rules.seats),
        number=random.randint(1, 9),
        scores=[random.randint(-100, 200) for _ in sides],
        bags=[random.randrange(10) for _ in sides],
    )


def play_randomly(rules, seed):
    """Play one round at random, and yield it before each action."""
    random = Random(seed)
    round = deal_random_round(rules, random)
    while not round.is_over:
        yield round
        round.apply(random.choice(round.legal_actions()))


def play_random_round(rules, seed):
    *_, round = play_randomly(rules, seed)
    return round
