"""Positions written as text, and rounds played by lot."""

import itertools
from random import Random

from hypothesis import strategies

from spades import OPTIONS, Round, Rules, RulesError

CLASSIC = Rules()


def _every_mixture():
    choices = {name: o.values for name, o in OPTIONS.items() if not isinstance(o.values, range)}
    for values in itertools.product(*choices.values()):
        try:
            yield Rules(**dict(zip(choices, values, strict=True)))
        except RulesError:
            continue


MIXTURES = list(_every_mixture())
mixtures = strategies.sampled_from(MIXTURES)
seeds = strategies.integers(0, 2**32)


def label(rules):
    changed = [f"{k}={v}" for k, v in rules.to_dict().items() if v != getattr(CLASSIC, k)]
    return ",".join(changed) or "classic"


def cards(text):
    """Cards, where a run of ranks shares its suit: "AKH 2S" is AH, KH and 2S."""
    return [rank + word[-1] for word in text.split() for rank in word[:-1]]


def deck_for(*hands, rules=CLASSIC):
    """A deck that the last seat deals as these hands, filled up with the lowest cards left."""
    named = [cards(hand) for hand in hands] + [[]] * (rules.seats - len(hands))
    spare = (card for card in rules.deck if not any(card in hand for hand in named))
    full = [hand + list(itertools.islice(spare, rules.tricks - len(hand))) for hand in named]
    return [*itertools.chain(*zip(*full, strict=True)), *spare]


def dealt(*hands, rules=CLASSIC, **standing):
    """A round in which seat 0 is first to bid and to lead."""
    return Round(rules, deck_for(*hands, rules=rules), rules.seats - 1, **standing)


def act(round, text):
    for word in text.split():
        round.apply(int(word) if word.isdigit() else word)
    return round


def in_play(*hands, rules=CLASSIC):
    return act(dealt(*hands, rules=rules), "3 " * rules.seats)


def asked(round, text):
    """Give these answers, and tell who was asked what: "0:sure 0:maybe"."""
    questions = []
    for word in text.split():
        questions.append(f"{round.due}:{round.decision}")
        act(round, word)
    return " ".join(questions)


def random_round(rules, random):
    sides = range(len(rules.sides))
    return Round(
        rules,
        rules.shuffled_deck(random),
        random.randrange(rules.seats),
        number=random.randint(1, 9),
        scores=[random.randint(-100, 200) for _ in sides],
        bags=[random.randrange(10) for _ in sides],
    )


def moments(rules, seed):
    """One round played by lot, seen before each of its actions."""
    random = Random(seed)
    round = random_round(rules, random)
    while not round.is_over:
        yield round
        round.apply(random.choice(round.legal_actions()))


def finished(rules, seed):
    *_, round = moments(rules, seed)
    return round
