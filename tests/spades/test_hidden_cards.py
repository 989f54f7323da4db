"""A seat is sent the same bytes when the cards that it may not see are changed."""

import json
from random import Random

from spades import Round, sorted_cards
from tests.spades.positions import deal_random_round, describe_changes, for_every_variant


def shuffle_hidden_cards(round, seat, shown, random):
    """Return a copy in which the cards that the seat has not been shown are shuffled."""
    hidden = [card for card in round.rules.deck if card not in shown]
    swap = dict(zip(hidden, random.sample(hidden, len(hidden)), strict=True))

    def changed(pile):
        return tuple(swap.get(card, card) for card in pile)

    copied = round.copy()
    copied.hands = [sorted_cards(changed(hand)) for hand in round.hands]
    copied.stock = changed(round.stock)
    copied.discards = [changed(pile) for pile in round.discards]
    for other in range(round.rules.seats):
        if other not in round.rules.sides[round.rules.side_of(seat)]:
            copied.passed[other] = tuple(random.sample(round.rules.deck, len(round.passed[other])))
    return copied


@for_every_variant
def test_a_view_does_not_depend_on_cards_that_the_seat_was_not_shown(rules):
    random = Random(describe_changes(rules))
    round = deal_random_round(rules, random)
    # What each seat has been shown is tracked here from the actions, not taken from the engine.
    shown = [set() for _ in range(rules.seats)]
    face_down = {
        seat
        for seat in range(rules.seats)
        if rules.blind_nil == "always"
        or (
            rules.blind_nil == "behind"
            and max(round.scores) - round.scores[rules.side_of(seat)] >= 100
        )
    }
    while not round.is_over:
        due, decision = round.due, round.decision
        if decision == "draw":
            shown[due].add(round.stock[0])
        for seat in range(rules.seats):
            if seat not in face_down:
                shown[seat].update(round.hands[seat], round.discards[seat])
            copied = shuffle_hidden_cards(round, seat, shown[seat], random)
            assert json.dumps(copied.view(seat)) == json.dumps(round.view(seat))
        action = random.choice(round.legal_actions())
        round.apply(action)
        if decision == "blind":
            face_down -= {due, rules.partner_of(due)} if action == "blind_nil" else {due}
        if decision == "play":
            for cards in shown:
                cards.add(action)


@for_every_variant
def test_whole_requests_stay_the_same_when_the_others_are_dealt_other_cards(rules):
    """This includes `legal`, and goes up to the first card that another seat plays or passes."""

    def sent_to_first_seat(deck):
        round, sent = Round(rules, deck, rules.seats - 1), []
        while not round.trick:
            if round.due == 0:
                sent.append(json.dumps(round.request()))
            round.apply(round.legal_actions()[0])
        return sent

    random = Random(1)
    deck = rules.shuffled_deck(random)
    own = [i % 4 < 2 if rules.has_draw else i % rules.seats == 0 for i in range(len(deck))]
    own[-1] = False
    others = [card for card, is_own in zip(deck, own, strict=True) if not is_own]
    random.shuffle(others)
    other_deck = [card if is_own else others.pop() for card, is_own in zip(deck, own, strict=True)]
    assert other_deck != deck
    assert sent_to_first_seat(other_deck) == sent_to_first_seat(deck)
